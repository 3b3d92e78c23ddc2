// Spheres, rods and arrows.

import { Mesh } from "./gl.js";
import { add, length, scale, sub } from "./vector.js";

/**
 * @typedef {{center: number[], radius: number, color: number[]}} Sphere
 * @typedef {{from: number[], to: number[], radius?: number, color: number[]}} Segment
 * @typedef {object} Overlay A fourth part of a colour is its alpha.
 * @property {Sphere[]} [spheres]
 * @property {Segment[]} [lines]
 * @property {Segment[]} [arrows]
 * @property {boolean} [onTop] Whether it is seen through bodies.
 */

/** The radius of a line, as a share of the scene's. */
const THIN = 0.005;
/** Profiles: for each ring, its radius and height, and the same of its normal. */
const BALL = Array.from({ length: 13 }, (_, at) => {
  const [radius, height] = [Math.sin((at * Math.PI) / 12), -Math.cos((at * Math.PI) / 12)];
  return [radius, height, radius, height];
});
const BASE = [
  [0, 0, 0, -1],
  [1, 0, 0, -1],
];
const ROD = [...BASE, [1, 0, 1, 0], [1, 1, 1, 0], [1, 1, 0, 1], [0, 1, 0, 1]];
const CONE = [...BASE, [1, 0, 0.93, 0.37], [0, 1, 0.93, 0.37]];

export class Glyphs {
  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.meshes = [revolve(gl, BALL, 24), revolve(gl, ROD, 8), revolve(gl, CONE, 10)];
  }

  /**
   * @param {Overlay} overlay
   * @param {number} size The radius of the scene.
   */
  draw({ spheres = [], lines = [], arrows = [] }, size) {
    const balls = spheres.map((own) => ({ ...own, from: own.center, to: own.center }));
    const isLong = (/** @type {Segment} */ own) => length(sub(own.to, own.from)) > 0;
    const [rods, cones] = [lines.filter(isLong), /** @type {Segment[]} */ ([])];
    for (const { from, to, color, radius: given = THIN * size } of arrows.filter(isLong)) {
      const span = length(sub(to, from));
      const radius = Math.min(given, span / 11);
      const neck = add(to, scale(sub(from, to), (6 * radius) / span));
      rods.push({ from, to: neck, radius, color });
      cones.push({ from: neck, to, radius: 2.6 * radius, color });
    }
    /** @type {Segment[][]} */
    const lists = [rods, cones, balls];
    [1, 2, 0].forEach((shape, at) => {
      const [mesh, list] = [this.meshes[shape], lists[at]];
      if (!list.length) return;
      const [start, end, paint] = [0, 1, 2].map(() => new Float32Array(4 * list.length));
      list.forEach(({ from, to, color, radius = THIN * size }, place) => {
        start.set([...from, radius], 4 * place);
        end.set(to, 4 * place);
        paint.set([color[0], color[1], color[2], color[3] ?? 1], 4 * place);
      });
      mesh.set({ start, end, paint }).draw("triangles", undefined, list.length);
    });
  }
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {number[][]} profile
 * @param {number} sides
 */
function revolve(gl, profile, sides) {
  const [position, normal, triangles] = /** @type {number[][]} */ ([[], [], []]);
  profile.forEach(([radius, height, outward, upward], ring) => {
    for (let side = 0; side < sides; side++) {
      const [x, y] = [Math.cos, Math.sin].map((part) => part((2 * Math.PI * side) / sides));
      position.push(radius * x, radius * y, height);
      normal.push(outward * x, outward * y, upward);
      const [a, b] = [side, (side + 1) % sides].map((own) => ring * sides + own);
      if (ring > 0) triangles.push(a - sides, b - sides, b, a - sides, b, a);
    }
  });
  return new Mesh(gl).set({
    position: Float32Array.from(position),
    normal: Float32Array.from(normal),
    triangles: Uint32Array.from(triangles),
  });
}
