// Normals that are smooth across gentle edges and sharp across creases.

import { cross, dot, normalize, row, sub } from "./vector.js";

/** The cosine of the least angle between two faces at a crease. */
const CREASE = Math.cos((38 * Math.PI) / 180);

/** Triangles whose vertices are split along creases. */
export class Shading {
  /** @param {import("./types.js").Sheet} sheet */
  constructor({ positions, triangles }) {
    const next = (/** @type {number} */ corner) => (corner % 3 === 2 ? corner - 2 : corner + 1);
    const facing = (/** @type {number} */ corner) => {
      const [a, b, c] = row(triangles, Math.floor(corner / 3)).map((own) => row(positions, own));
      return normalize(cross(sub(b, a), sub(c, a)));
    };
    // Corners that share a normal are joined in a disjoint-set forest.
    const parents = triangles.map((_, corner) => corner);
    const root = (/** @type {number} */ corner) => {
      while (parents[corner] !== corner) corner = parents[corner] = parents[parents[corner]];
      return corner;
    };
    /** @type {Map<number, number>} For each edge that lacks its second face, its first corner. */
    const open = new Map();
    const [edges, creases] = /** @type {number[][]} */ ([[], []]);
    triangles.forEach((from, corner) => {
      const to = triangles[next(corner)];
      const twin = open.get(to * positions.length + from);
      if (twin === undefined) {
        open.set(from * positions.length + to, corner);
        edges.push(corner, next(corner));
        return;
      }
      open.delete(to * positions.length + from);
      if (dot(facing(corner), facing(twin)) < CREASE) {
        creases.push(corner, next(corner));
      } else {
        parents[root(corner)] = root(next(twin));
        parents[root(next(corner))] = root(twin);
      }
    });
    for (const corner of open.values()) creases.push(corner, next(corner));
    const numbers = new Int32Array(triangles.length).fill(-1);
    const sources = /** @type {number[]} */ ([]);
    this.triangles = triangles.map((vertex, corner) => {
      const own = root(corner);
      if (numbers[own] < 0) numbers[own] = sources.push(vertex) - 1;
      return numbers[own];
    });
    /** For each split vertex, the one that it came from. */
    this.sources = Uint32Array.from(sources);
    this.edges = Uint32Array.from(edges, (corner) => this.triangles[corner]);
    /** With the rims of an open surface. */
    this.creases = Uint32Array.from(creases, (corner) => this.triangles[corner]);
  }

  /**
   * Rows for the split vertices, from those for the given ones.
   * @param {Float32Array} rows
   */
  spread(rows) {
    const { sources } = this;
    const spread = new Float32Array(3 * sources.length);
    for (let at = 0; at < sources.length; at++) {
      for (let axis = 0; axis < 3; axis++) spread[3 * at + axis] = rows[3 * sources[at] + axis];
    }
    return spread;
  }

  /**
   * Weighted by area, so that a flat face stays flat beside a fillet.
   * @param {Float32Array} points The split vertices.
   */
  normals(points) {
    const { triangles } = this;
    const sums = new Float32Array(points.length);
    for (let at = 0; at < triangles.length; at += 3) {
      const a = 3 * triangles[at],
        b = 3 * triangles[at + 1],
        c = 3 * triangles[at + 2];
      for (let axis = 0; axis < 3; axis++) {
        const u = (axis + 1) % 3,
          v = (axis + 2) % 3;
        const area =
          (points[b + u] - points[a + u]) * (points[c + v] - points[a + v]) -
          (points[b + v] - points[a + v]) * (points[c + u] - points[a + u]);
        sums[a + axis] += area;
        sums[b + axis] += area;
        sums[c + axis] += area;
      }
    }
    for (let at = 0; at < sums.length; at += 3) {
      const size = Math.sqrt(sums[at] ** 2 + sums[at + 1] ** 2 + sums[at + 2] ** 2) || 1;
      for (let axis = 0; axis < 3; axis++) sums[at + axis] /= size;
    }
    return sums;
  }
}

/**
 * Each edge of some cells once, as pairs of vertices.
 * @param {Uint32Array} cells Corner `x + 2y + 4z` of each lies at `(x, y, z)`.
 */
export function cellEdges(cells) {
  const [seen, edges] = [new Set(), /** @type {number[]} */ ([])];
  cells.forEach((from, corner) => {
    for (const step of [1, 2, 4]) {
      if (corner & step) continue;
      const key = from * cells.length + cells[corner + step];
      if (!seen.has(key)) edges.push(from, cells[corner + step]);
      seen.add(key);
    }
  });
  return Uint32Array.from(edges);
}
