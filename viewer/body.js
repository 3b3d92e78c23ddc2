// A body as sets of points that move.

import { Bounds, add, cross, row, sub, turn } from "./vector.js";

/** @import { BodyFrame, BodyModel, Motion } from "./types.js" */
/** @typedef {"surface" | "driven" | "target" | "bone" | "inside" | "nodes"} PartName */

/** @type {PartName[]} */
const PARTS = ["surface", "driven", "target", "bone", "inside", "nodes"];
/** A cell as six tetrahedra round its diagonal. Corner `x + 2y + 4z` lies at `(x, y, z)`. */
const SIXTHS = [0, 1, 3, 7, 0, 2, 6, 7, 0, 4, 5, 7, 0, 5, 1, 7, 0, 3, 2, 7, 0, 6, 4, 7];

/** Points of a body. */
export class Part {
  /** @type {Motion} */
  motion = {};

  /**
   * @param {Body} body
   * @param {PartName} name
   * @param {Float32Array} start
   */
  constructor(body, name, start) {
    this.body = body;
    this.name = name;
    this.start = start;
    /** Where they are drawn. */
    this.positions = start.slice();
  }

  /**
   * Their state in a frame of their body.
   * @param {BodyFrame} frame
   * @returns {Motion}
   */
  motionIn(frame) {
    const { pose, velocity, spin } = frame;
    if (!pose || !velocity || !spin) return frame[this.name] ?? {};
    const first = this.body.model.pose;
    /** @param {number[]} point How far the point that began here has moved. */
    const moved = (point) => {
      const own = turn(transposed(first), sub(point, row(first, 3)));
      return add(sub(turn(pose, own), turn(first, own)), sub(row(pose, 3), row(first, 3)));
    };
    /** @param {number[]} point */
    const moving = (point) =>
      add(velocity, cross(spin, sub(add(point, moved(point)), row(pose, 3))));
    return {
      displacement: affine(this.start, moved),
      velocity: affine(this.start, moving),
      pressure: frame[this.name]?.pressure,
    };
  }

  /**
   * @param {BodyFrame} frame
   * @param {number} magnification
   */
  show(frame, magnification) {
    this.motion = this.motionIn(frame);
    const {
      start,
      positions,
      motion: { displacement },
    } = this;
    if (!displacement) return;
    for (let at = 0; at < start.length; at++) {
      positions[at] = start[at] + magnification * displacement[at];
    }
  }
}

export class Body {
  isVisible = true;
  /** @type {Partial<Record<PartName, Part>>} */
  parts = {};
  /** @type {BodyFrame} */
  frame = {};
  bounds = new Bounds();
  /** @type {Uint32Array | undefined} */
  #tets;

  /**
   * @param {BodyModel} model
   * @param {number} index
   * @param {number[]} color
   */
  constructor(model, index, color) {
    this.model = model;
    this.index = index;
    this.color = color;
    for (const name of PARTS) {
      const start = model[name]?.positions;
      if (start) this.parts[name] = new Part(this, name, start);
    }
  }

  /**
   * @param {BodyFrame} frame
   * @param {number} magnification Of the displacements of bodies that deform.
   */
  show(frame, magnification) {
    this.frame = frame;
    const { surface, nodes } = this.parts;
    // The fields of a rigid body are affine, so one tetrahedron around it holds them exactly.
    if (frame.pose && surface && !this.parts.inside) {
      const { center, radius } = new Bounds().grow(surface.start);
      const signs = [1, 1, 1, 1, -1, -1, -1, 1, -1, -1, -1, 1];
      const corners = Float32Array.from(signs, (sign, at) => center[at % 3] + 2 * radius * sign);
      this.parts.inside = new Part(this, "inside", corners);
      this.#tets = Uint32Array.of(0, 1, 2, 3);
    }
    const deforms = this.model.kind === "solid" || this.model.kind === "skeleton";
    for (const part of Object.values(this.parts)) part.show(frame, deforms ? magnification : 1);
    this.bounds = new Bounds().grow(surface?.positions ?? []);
    if (nodes) this.bounds.grow(nodes.positions, this.model.nodes?.radii);
  }

  /** Four points of its inside for each tetrahedron. */
  get tets() {
    const { tets, cells = new Uint32Array() } = this.model.inside ?? {};
    this.#tets ??=
      tets ??
      new Uint32Array(3 * cells.length).map(
        (_, at) => cells[8 * Math.floor(at / 24) + SIXTHS[at % 24]],
      );
    return this.#tets;
  }
}

/** @param {number[]} pose */
function transposed(pose) {
  return [0, 3, 6, 1, 4, 7, 2, 5, 8].map((at) => pose[at]);
}

/**
 * An affine function at many points, from its values at four.
 * @param {Float32Array} points
 * @param {(point: number[]) => number[]} map
 */
function affine(points, map) {
  const base = map([0, 0, 0]);
  const [x, y, z] = [
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
  ].map((axis) => sub(map(axis), base));
  const values = new Float32Array(points.length);
  for (let at = 0; at < points.length; at += 3) {
    for (let axis = 0; axis < 3; axis++) {
      values[at + axis] =
        base[axis] + x[axis] * points[at] + y[axis] * points[at + 1] + z[axis] * points[at + 2];
    }
  }
  return values;
}
