// The geometry of the editor: its working plane, what a ray hits, and its picture.

import { add, cross, dot, length, normalize, scale, sub } from "../vector.js";

/**
 * @typedef {number[]} Vector
 * @typedef {import("../types.js").Ray} Ray
 * @typedef {import("./link.js").Skeleton} Skeleton
 */

/** @type {Vector[]} */
export const AXES = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];
const FREE = [0.34, 0.71, 0.91];
const FIXED = [0.84, 0.37, 0];
const CHOSEN = [0.94, 0.89, 0.26];
const STIFF = [0, 0.45, 0.7];
const ARTICULATED = [0, 0.62, 0.45];
const SKIN = [0.8, 0.47, 0.65];
const RULE = [0.5, 0.53, 0.58, 0.35];
/** The least angle that a node or a link is caught within, rad. */
const REACH = 0.01;

/** Where a ray meets a plane, if it does. @param {Ray} ray @param {Vector} point @param {Vector} normal */
export function meet(ray, point, normal) {
  const distance = dot(sub(point, ray.origin), normal) / dot(ray.direction, normal);
  return distance > 0 && distance < Infinity ? add(ray.origin, scale(ray.direction, distance)) : null;
}

/** A plane with a grid of a round size. */
export class Sheet {
  /** @param {Vector} point @param {Vector} normal @param {number} distance of the camera */
  constructor(point, normal, distance) {
    this.normal = normalize(normal);
    this.origin = scale(this.normal, dot(point, this.normal));
    const flattest = AXES.reduce((a, b) =>
      Math.abs(dot(b, this.normal)) < Math.abs(dot(a, this.normal)) ? b : a,
    );
    const first = normalize(cross(this.normal, flattest));
    this.axes = [first, cross(this.normal, first)];
    const decade = 10 ** Math.floor(Math.log10(distance / 12));
    this.cell = decade * ([5, 2].find((own) => own * decade <= distance / 12) ?? 1);
  }

  /** The nearest point of the plane that is a whole number of steps out. @param {Vector} point @param {number} step */
  snap(point, step) {
    return this.axes.reduce(
      (sum, axis) => add(sum, scale(axis, Math.round(dot(point, axis) / step) * step)),
      this.origin,
    );
  }

  /** The point under the pointer, to a tenth of a cell. @param {Ray} ray */
  under(ray) {
    const point = meet(ray, this.origin, this.normal);
    return point && this.snap(point, this.cell / 10);
  }

  /** @param {Vector} around */
  rules(around) {
    const [middle, count] = [this.snap(around, this.cell), 16];
    return [0, 1].flatMap((way) =>
      Array.from({ length: 2 * count + 1 }, (_, index) => {
        const center = add(middle, scale(this.axes[way], (index - count) * this.cell));
        const half = scale(this.axes[1 - way], count * this.cell);
        return { from: sub(center, half), to: add(center, half), radius: this.cell / 90, color: RULE };
      }),
    );
  }
}

/**
 * The place of the nearest ball that a ray passes through, or null.
 * @param {Ray} ray @param {{ position: Vector, radius: number }[]} balls
 */
export function ballAt(ray, balls) {
  let [found, nearest] = [/** @type {number | null} */ (null), Infinity];
  for (const [index, { position, radius }] of balls.entries()) {
    const way = sub(position, ray.origin);
    const distance = dot(way, ray.direction);
    const isHit = length(cross(way, ray.direction)) < Math.max(radius, REACH * distance);
    if (isHit && distance > 0 && distance < nearest) [found, nearest] = [index, distance];
  }
  return found;
}

/** @param {Ray} ray @param {Skeleton} skeleton */
export function linkAt(ray, { nodes, links }) {
  const nearest = links.map((link) => {
    const [a, b] = link.nodes.map((own) => nodes[own]);
    if (!a || !b) return { position: ray.origin, radius: 0 };
    const [start, span] = [sub(a.position, ray.origin), sub(b.position, a.position)].map((own) =>
      cross(own, ray.direction),
    );
    const along = Math.min(1, Math.max(0, -dot(start, span) / dot(span, span) || 0));
    return {
      position: add(a.position, scale(sub(b.position, a.position), along)),
      radius: Math.min(a.radius, b.radius) / 2,
    };
  });
  return ballAt(ray, nearest);
}

/**
 * Colour is not the only sign: a fixed node stands in a cross, and an articulated link is thin.
 * @param {Skeleton} skeleton @param {number | null} chosen
 */
export function picture({ nodes, links }, chosen) {
  const spheres = nodes.map(({ position, radius, fixed }, index) => {
    return { center: position, radius, color: index === chosen ? CHOSEN : fixed ? FIXED : FREE };
  });
  const crosses = nodes
    .filter((own) => own.fixed)
    .flatMap(({ position, radius }) =>
      AXES.map((axis) => {
        const half = scale(axis, 1.8 * radius);
        return { from: sub(position, half), to: add(position, half), radius: radius / 6, color: FIXED };
      }),
    );
  const beams = links.flatMap((link) => {
    const [a, b] = link.nodes.map((own) => nodes[own]);
    if (!a || !b) return [];
    const radius = Math.min(a.radius, b.radius) * (link.articulated ? 0.18 : 0.5);
    return [{ from: a.position, to: b.position, radius, color: link.articulated ? ARTICULATED : STIFF }];
  });
  return { spheres, lines: [...beams, ...crosses], onTop: true };
}

/** A line that is being drawn. @param {Vector[]} points @param {number} radius */
export function trail(points, radius) {
  return {
    spheres: points.map((center) => ({ center, radius: 3 * radius, color: SKIN })),
    lines: points.slice(1).map((to, index) => ({ from: points[index], to, radius, color: SKIN })),
    onTop: true,
  };
}
