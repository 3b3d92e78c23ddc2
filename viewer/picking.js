// What a ray meets first.

import { Cut } from "./section.js";
import { add, cross, dot, row, scale, sub } from "./vector.js";

/** @import { Body, PartName } from "./body.js" */
/** @import { Plane, Ray } from "./types.js" */
/**
 * @typedef {object} Hit
 * @property {number} body Its index.
 * @property {string} name
 * @property {string} kind
 * @property {number[]} point
 * @property {number} distance
 * @property {PartName} part
 * @property {number[]} vertices Of that part.
 * @property {number[]} weights One for each of those.
 *
 * @typedef {Pick<Hit, "distance" | "part" | "vertices" | "weights">} Meeting
 */

/**
 * @param {Ray} ray
 * @param {{body: Body, skin: "surface" | "driven" | null, hasSpheres: boolean}[]} shown
 * @param {Plane | null} plane
 * @returns {Hit | null}
 */
export function pick(ray, shown, plane) {
  const along = (/** @type {number} */ distance) => add(ray.origin, scale(ray.direction, distance));
  const slope = plane ? dot(plane.normal, ray.direction) : 0;
  const height = plane ? dot(plane.normal, ray.origin) - plane.offset : 0;
  const isKept = (/** @type {number} */ distance) => distance > 0 && height + slope * distance <= 0;
  /** @type {Hit | null} */
  let first = null;
  for (const { body, skin, hasSpheres } of shown) {
    /** @type {Meeting[]} */
    const meetings = hasSpheres ? spheres(ray, body).filter((own) => isKept(own.distance)) : [];
    const faces = skin ? triangles(ray, body, skin).filter((own) => isKept(own.distance)) : [];
    const winding = faces.reduce((sum, own) => sum + (own.isBack ? 1 : -1), 0);
    if (plane && height > 0 && slope < 0 && winding > 0 && skin && body.model[skin]?.closed) {
      const distance = -height / slope;
      meetings.push({ distance, part: "inside", ...new Cut(body, plane).locate(along(distance)) });
    }
    for (const { distance, part, vertices, weights } of [...meetings, ...faces]) {
      if (first && first.distance <= distance) continue;
      const { name, kind } = body.model;
      const point = along(distance);
      first = { body: body.index, name, kind, point, distance, part, vertices, weights };
    }
  }
  return first;
}

/**
 * Möller and Trumbore's test.
 * @param {Ray} ray
 * @param {Body} body
 * @param {"surface" | "driven"} part
 */
function triangles({ origin, direction }, body, part) {
  const points = body.parts[part]?.positions ?? [];
  const corners = body.model[part]?.triangles ?? [];
  /** @type {(Meeting & {isBack: boolean})[]} */
  const meetings = [];
  if (!passes({ origin, direction }, body.bounds.center, 2 * body.bounds.radius)) return meetings;
  for (let at = 0; 3 * at < corners.length; at++) {
    const vertices = row(corners, at);
    const a = row(points, vertices[0]);
    const ab = sub(row(points, vertices[1]), a),
      ac = sub(row(points, vertices[2]), a);
    const from = sub(origin, a),
      p = cross(direction, ac),
      facing = dot(ab, p);
    const u = dot(from, p) / facing;
    if (!(u >= 0 && u <= 1)) continue;
    const q = cross(from, ab),
      v = dot(direction, q) / facing;
    if (!(v >= 0 && u + v <= 1)) continue;
    const distance = dot(ac, q) / facing;
    // Through an edge, it meets both faces, but crosses once.
    const isBack = facing < 0;
    const isSame = (/** @type {typeof meetings[0]} */ own) =>
      own.isBack === isBack && Math.abs(own.distance - distance) < 1e-9 * distance;
    if (meetings.some(isSame)) continue;
    meetings.push({ distance, part, vertices, weights: [1 - u - v, u, v], isBack });
  }
  return meetings;
}

/**
 * @param {Ray} ray
 * @param {Body} body
 * @returns {Meeting[]}
 */
function spheres(ray, { parts, model }) {
  return [...(model.nodes?.radii ?? [])].flatMap((radius, node) => {
    const distance = passes(ray, row(parts.nodes?.positions ?? [], node), radius)?.distance;
    return distance ? [{ distance, part: "nodes", vertices: [node], weights: [1] }] : [];
  });
}

/**
 * Where the line of a ray enters a sphere, if it does.
 * @param {Ray} ray
 * @param {number[]} center
 * @param {number} radius
 */
function passes({ origin, direction }, center, radius) {
  const to = sub(center, origin);
  const nearest = dot(to, direction);
  const square = radius ** 2 - dot(to, to) + nearest ** 2;
  return square < 0 ? null : { distance: nearest - Math.sqrt(square) };
}
