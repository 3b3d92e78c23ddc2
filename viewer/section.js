// The face that a plane cuts through a body.
//
// The elements that fill a surface do not end exactly at it: a grid's cells stick out, and
// tetrahedra may fall short of a sharp edge. So the cut through them is grown a little, and the
// renderer trims it to the surface with the stencil.

import { add, cross, dot, row, scale, sub, tangents } from "./vector.js";

/** @import { Body } from "./body.js" */
/** @import { Plane } from "./types.js" */

/** By the corners that are beyond the plane, as bits: the edges that it cuts, in turn. */
const CUT_EDGES = Array.from({ length: 16 }, (_, bits) => {
  const [beyond, kept] = [1, 0].map((side) =>
    [0, 1, 2, 3].filter((corner) => ((bits >> corner) & 1) === side),
  );
  const edges = beyond.flatMap((from) => kept.map((to) => [from, to]));
  return edges.length === 4 ? [0, 1, 3, 2].map((at) => edges[at]) : edges;
});
const GROWTH = 3;

export class Cut {
  /** @type {number[]} The tetrahedra that are cut. */
  tets = [];
  /** @type {number[]} For each vertex: the ends of the edge that it lies on, and how far along. */
  #places = [];
  /** @type {number[]} The first vertex of each polygon, and then their count. */
  #starts = [0];

  /**
   * @param {Body} body
   * @param {Plane} plane
   */
  constructor(body, plane) {
    this.body = body;
    this.plane = plane;
    const [x, y, z] = plane.normal;
    const { tets } = body;
    const points = body.parts.inside?.positions ?? new Float32Array();
    const heights = new Float64Array(points.length / 3).map(
      (_, at) =>
        x * points[3 * at] + y * points[3 * at + 1] + z * points[3 * at + 2] - plane.offset,
    );
    for (let first = 0; first < tets.length; first += 4) {
      let bits = 0;
      for (let at = 0; at < 4; at++) bits |= Number(heights[tets[first + at]] > 0) << at;
      if (bits === 0 || bits === 15) continue;
      for (const edge of CUT_EDGES[bits]) {
        const from = tets[first + edge[0]],
          to = tets[first + edge[1]];
        this.#places.push(from, to, heights[from] / (heights[from] - heights[to]));
      }
      this.tets.push(first / 4);
      this.#starts.push(this.#places.length / 3);
    }
  }

  /**
   * The polygons, then each again but larger, then a square over the whole body.
   * @param {Float32Array | undefined} values A vector at each point of the inside.
   */
  geometry(values) {
    const count = this.#places.length / 3;
    const points = this.#at(this.body.parts.inside?.positions);
    const positions = new Float32Array(3 * (2 * count + 4));
    const [triangles, edges] = /** @type {number[][]} */ ([[], []]);
    positions.set(points);
    this.tets.forEach((_, polygon) => {
      const [first, end] = this.#starts.slice(polygon, polygon + 2);
      let middle = [0, 0, 0];
      for (let at = first; at < end; at++) middle = add(middle, row(points, at));
      middle = scale(middle, 1 / (end - first));
      for (let at = first; at < end; at++) {
        positions.set(add(middle, scale(sub(row(points, at), middle), GROWTH)), 3 * (count + at));
        edges.push(at, at + 1 < end ? at + 1 : first);
        if (at > first + 1) triangles.push(first, at - 1, at);
      }
    });
    const { normal, offset } = this.plane;
    const { center, radius } = this.body.bounds;
    const foot = add(center, scale(normal, offset - dot(normal, center)));
    const [u, v] = tangents(normal).map((own) => scale(own, 1.5 * radius));
    positions.set([add(foot, u), add(foot, v), sub(foot, u), sub(foot, v)].flat(), 6 * count);
    const [own, spread] = [this.#at(values), new Float32Array(positions.length)];
    spread.set(own);
    spread.set(own, own.length);
    return {
      positions,
      values: spread,
      exact: Uint32Array.from(triangles),
      grown: Uint32Array.from(triangles, (vertex) => count + vertex),
      square: Uint32Array.of(0, 1, 2, 0, 2, 3).map((vertex) => 2 * count + vertex),
      edges: Uint32Array.from(edges),
    };
  }

  /**
   * A point of the plane by the corners of its tetrahedron, or of the nearest.
   * @param {number[]} point
   */
  locate(point) {
    const points = this.body.parts.inside?.positions ?? [];
    let best = { vertices: /** @type {number[]} */ ([]), weights: [-Infinity] };
    for (const tet of this.tets) {
      const vertices = [...this.body.tets.subarray(4 * tet, 4 * tet + 4)];
      const [a, b, c, d] = vertices.map((vertex) => sub(row(points, vertex), point));
      const volumes = [
        [b, c, d],
        [a, d, c],
        [a, b, d],
        [a, c, b],
      ].map(([p, q, r]) => dot(p, cross(q, r)));
      const whole = volumes.reduce((sum, own) => sum + own);
      const weights = volumes.map((volume) => volume / whole);
      if (Math.min(...weights) > Math.min(...best.weights)) best = { vertices, weights };
    }
    // Outside, it takes the value of the border, not a guess.
    const weights = best.weights.map((weight) => Math.max(weight, 0));
    const whole = weights.reduce((sum, own) => sum + own);
    return { vertices: best.vertices, weights: weights.map((weight) => weight / whole) };
  }

  /** @param {Float32Array | undefined} rows One for each point of the inside. */
  #at(rows) {
    const places = this.#places;
    const cut = new Float32Array(places.length);
    for (let at = 0; rows && at < places.length; at += 3) {
      for (let axis = 0; axis < 3; axis++) {
        const from = rows[3 * places[at] + axis];
        cut[at + axis] = from + places[at + 2] * (rows[3 * places[at + 1] + axis] - from);
      }
    }
    return cut;
  }
}
