// Vectors as arrays of three numbers, and 4 by 4 matrices column by column.

/** @type {(a: number[], b: number[]) => number[]} */
export const add = (a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
/** @type {(a: number[], b: number[]) => number[]} */
export const sub = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
/** @type {(a: number[], factor: number) => number[]} */
export const scale = (a, factor) => [a[0] * factor, a[1] * factor, a[2] * factor];
/** @type {(a: number[], b: number[]) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(a: number[], b: number[]) => number[]} */
export const cross = (a, b) => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];
/** @type {(a: number[]) => number} */
export const length = (a) => Math.sqrt(dot(a, a));
/** @type {(a: number[]) => number[]} */
export const normalize = (a) => scale(a, 1 / (length(a) || 1));
/** @type {(rows: ArrayLike<number>, index: number) => number[]} One row of a flat list. */
export const row = (rows, index) => [rows[3 * index], rows[3 * index + 1], rows[3 * index + 2]];
/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/**
 * Two unit vectors that make a right-handed frame with a third.
 * @param {number[]} normal
 */
export function tangents(normal) {
  const across = normalize(cross(Math.abs(normal[1]) < 0.9 ? [0, 1, 0] : [0, 0, 1], normal));
  return [across, cross(normal, across)];
}

/**
 * A vector turned by a pose.
 * @param {number[]} pose
 * @param {number[]} vector
 */
export function turn(pose, [x, y, z]) {
  return [0, 1, 2].map((at) => pose[at] * x + pose[3 + at] * y + pose[6 + at] * z);
}

/**
 * The weighted sum of some rows of a flat list.
 * @param {ArrayLike<number>} rows
 * @param {{vertices: number[], weights: number[]}} blend
 */
export function mix(rows, { vertices, weights }) {
  return vertices.reduce((sum, own, at) => add(sum, scale(row(rows, own), weights[at])), [0, 0, 0]);
}

/** A box along the axes, grown to hold what it is given. */
export class Bounds {
  low = [Infinity, Infinity, Infinity];
  high = [-Infinity, -Infinity, -Infinity];

  /**
   * @param {ArrayLike<number>} points
   * @param {ArrayLike<number>} [radii]
   */
  grow(points, radii) {
    const { low, high } = this;
    for (let at = 0; at < points.length; at++) {
      const radius = radii ? radii[Math.floor(at / 3)] : 0;
      if (points[at] - radius < low[at % 3]) low[at % 3] = points[at] - radius;
      if (points[at] + radius > high[at % 3]) high[at % 3] = points[at] + radius;
    }
    return this;
  }

  get isEmpty() {
    return !(this.low[0] <= this.high[0]);
  }

  get center() {
    return this.isEmpty ? [0, 0, 0] : scale(add(this.low, this.high), 0.5);
  }

  get radius() {
    return (this.isEmpty ? 0 : length(sub(this.high, this.low)) / 2) || 0.5;
  }

  /** All eight as a flat list, or none. */
  get corners() {
    const corner = (/** @type {number} */ bits) =>
      [0, 1, 2].map((axis) => ((bits >> axis) & 1 ? this.high : this.low)[axis]);
    return this.isEmpty ? [] : [0, 1, 2, 3, 4, 5, 6, 7].flatMap(corner);
  }
}

/**
 * The matrix whose rows give `dot(axis, point - origin) + shift`.
 * @param {number[]} origin
 * @param {[axis: number[], shift: number][]} rows
 */
export function matrix(origin, rows) {
  const columns = [0, 1, 2].flatMap((column) => rows.map(([axis]) => axis[column]));
  return new Float32Array([...columns, ...rows.map(([axis, shift]) => shift - dot(axis, origin))]);
}
