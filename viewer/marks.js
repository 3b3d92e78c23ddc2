// Skeletons and contact forces, as spheres, rods and arrows.

import { FORCE, INK, NEUTRAL, viridis } from "./colors.js";
import { share, vectors } from "./fields.js";
import { add, dot, length, row, scale, sub } from "./vector.js";

/** @import { FieldName, Range } from "./fields.js" */
/** @import { Overlay, Segment, Sphere } from "./glyphs.js" */
/** @import { Shown } from "./renderer.js" */
/** @import { Frame, Plane } from "./types.js" */

/** The longest arrow, as a share of the scene's radius. */
const LONGEST = 0.3;

/**
 * @param {Shown[]} shown
 * @param {boolean} hasLinks
 * @param {FieldName | null} field
 * @param {Range} range
 * @returns {Overlay}
 */
export function skeletons(shown, hasLinks, field, range) {
  const [spheres, lines] = /** @type {[Sphere[], Segment[]]} */ ([[], []]);
  for (const { body, hasSpheres } of shown) {
    const [part, network] = [body.parts.nodes, body.model.nodes];
    if (!part || !network) continue;
    const { radii, links } = network;
    const values = vectors(field, part);
    const plain = field ? NEUTRAL : body.color;
    for (let node = 0; hasSpheres && node < radii.length; node++) {
      const color = values ? viridis(share(length(row(values, node)), range)) : plain;
      spheres.push({ center: row(part.positions, node), radius: radii[node], color });
    }
    for (let at = 0; hasLinks && at < links.length; at += 2) {
      const [from, to] = [links[at], links[at + 1]].map((node) => row(part.positions, node));
      const thinnest = Math.min(radii[links[at]], radii[links[at + 1]]);
      const radius = Math.min(0.3 * thinnest, 0.05 * length(sub(to, from)));
      lines.push({ from, to, radius, color: scale(add(INK, NEUTRAL), 0.5) });
    }
  }
  return { spheres, lines };
}

/**
 * The arrows, and the force of the longest.
 * @param {Frame["contacts"]} contacts The strongest first.
 * @param {number} size The radius of the scene.
 * @param {Plane | null} plane
 */
export function contactArrows({ points, forces }, size, plane) {
  const all = Array.from({ length: points.length / 3 }, (_, at) => at);
  const kept = all.filter((at) => !plane || dot(plane.normal, row(points, at)) <= plane.offset);
  const strongest = kept.length ? length(row(forces, kept[0])) : 0;
  const arrows = kept.map((at) => {
    const [from, span] = [row(points, at), scale(row(forces, at), (LONGEST * size) / strongest)];
    return { from, to: add(from, span), color: FORCE };
  });
  return { arrows, onTop: true, strongest };
}
