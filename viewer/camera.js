// A camera that orbits a point, with z up.

import { add, clamp, cross, dot, length, matrix, normalize, row, scale, sub } from "./vector.js";

/** @import { Ball, Ray } from "./types.js" */

/** The tangent of half the vertical field of view. */
const SPREAD = Math.tan((15 * Math.PI) / 180);
/** The share of the picture that a fitted scene fills. */
const FILL = 0.82;

export class Camera {
  target = [0, 0, 0];
  distance = 3;
  /** Of the eye about z from the x axis, and above the horizon. */
  azimuth = -1.0;
  elevation = 0.45;
  /** The width of the picture over its height. */
  aspect = 1;

  get forward() {
    const level = Math.cos(this.elevation);
    const [x, y] = [Math.cos(this.azimuth), Math.sin(this.azimuth)];
    return [-level * x, -level * y, -Math.sin(this.elevation)];
  }

  get right() {
    return [-Math.sin(this.azimuth), Math.cos(this.azimuth), 0];
  }

  get up() {
    return cross(this.right, this.forward);
  }

  get eye() {
    return sub(this.target, scale(this.forward, this.distance));
  }

  /** @param {number[]} direction */
  look(direction) {
    const [x, y, z] = normalize(direction);
    this.azimuth = x || y ? Math.atan2(-y, -x) : -Math.PI / 2;
    this.elevation = Math.asin(-z);
  }

  /**
   * Orbits. Here and below, 1 is the height of the picture, and `down` is as on the screen.
   * @param {number} right
   * @param {number} down
   */
  orbit(right, down) {
    this.azimuth -= 4 * right;
    this.elevation = clamp(this.elevation + 4 * down, -Math.PI / 2, Math.PI / 2);
  }

  /**
   * @param {number} right
   * @param {number} down
   */
  pan(right, down) {
    const shift = sub(scale(this.up, down), scale(this.right, right));
    this.target = add(this.target, scale(shift, 2 * SPREAD * this.distance));
  }

  /**
   * Multiplies the distance, and keeps still what is at this place from the picture's middle.
   * @param {number} factor
   * @param {number} size Of the scene.
   */
  zoom(factor, size, right = 0, down = 0) {
    const own = clamp(factor * this.distance, 1e-3 * size, 1e3 * size) / this.distance;
    this.pan(-right * (1 - own), -down * (1 - own));
    this.distance *= own;
  }

  /**
   * Moves, without turning, until some points fill the picture.
   * @param {ArrayLike<number>} points A flat list.
   */
  fit(points) {
    const { right, up, forward } = this;
    const all = Array.from({ length: points.length / 3 }, (_, at) => row(points, at));
    const most = (/** @type {number[]} */ axis) =>
      all.reduce((high, point) => Math.max(high, dot(axis, point)), -Infinity);
    // Along each axis of the picture, two planes of the view touch the points and meet in the eye.
    const [across, above] = [right, up].map((axis, at) => {
      const spread = FILL * SPREAD * (at ? 1 : this.aspect);
      const [high, low] = [1, -1].map((sign) =>
        most(sub(scale(axis, sign), scale(forward, spread))),
      );
      return { middle: (high - low) / 2, depth: -(high + low) / (2 * spread) };
    });
    const middle = (most(forward) - most(scale(forward, -1))) / 2;
    const distance = middle - Math.min(across.depth, above.depth);
    if (!(distance > 0)) return;
    this.distance = distance;
    this.target = add(
      add(scale(right, across.middle), scale(up, above.middle)),
      scale(forward, middle),
    );
  }

  /**
   * The ray through a place, from the picture's middle.
   * @param {number} right
   * @param {number} down
   * @returns {Ray}
   */
  ray(right, down) {
    const aside = sub(scale(this.right, right), scale(this.up, down));
    return { origin: this.eye, direction: normalize(add(this.forward, scale(aside, 2 * SPREAD))) };
  }

  /**
   * The reverse.
   * @param {number[]} point
   */
  project(point) {
    const to = sub(point, this.eye);
    const height = 2 * SPREAD * dot(to, this.forward);
    return [dot(to, this.right) / height, -dot(to, this.up) / height];
  }

  /**
   * From the world to clip space.
   * @param {Ball} scene What must be within the range of depths.
   */
  matrix(scene) {
    const { eye, forward } = this;
    const far = length(sub(scene.center, eye)) + this.distance + 8 * scene.radius;
    const near = this.distance / 30;
    const stretch = (far + near) / (far - near);
    return matrix(eye, [
      [scale(this.right, 1 / (SPREAD * this.aspect)), 0],
      [scale(this.up, 1 / SPREAD), 0],
      [scale(forward, stretch), -near * (1 + stretch)],
      [forward, 0],
    ]);
  }
}
