// The quantities by which bodies are coloured, and the ranges of their colours.
//
// Every field is a vector at each point, whose length is shown. So speed is right in the middle of
// a wheel, although all its vertices may be on the rim.

import { roundUp } from "./units.js";

/** @import { Body, Part } from "./body.js" */
/** @import { BodyFrame, Frame, Motion } from "./types.js" */
/**
 * @typedef {"stress" | "safety" | "displacement" | "speed" | "pressure"} FieldName
 * @typedef {object} Range
 * @property {number} top The length that gets the last colour.
 * @property {number} decades If not 0, the scale is logarithmic, and spans this many.
 * @property {boolean} isClipped Whether some lengths are above the top.
 */

/** @type {Record<FieldName, {title: string, unit: string}>} */
export const FIELDS = {
  stress: { title: "Von Mises stress", unit: "Pa" },
  safety: { title: "Safety factor", unit: "" },
  displacement: { title: "Displacement", unit: "m" },
  speed: { title: "Speed", unit: "m/s" },
  pressure: { title: "Contact pressure", unit: "Pa" },
};
export const FIELD_NAMES = /** @type {FieldName[]} */ (Object.keys(FIELDS));

/** The share of the values that the typical range holds. */
const TYPICAL = 0.99;
/** Lengths are counted in classes, by the first twelve bits after the sign of their floats. */
const CLASS_SHIFT = 19;
/** A range is found from at most about this many values of a body. The rest are only searched. */
const MOST_SAMPLES = 2e6;
/** As in the engine, a stress below this many pascals is round-off. */
const LEAST_STRESS = 1e-3;

/**
 * @param {FieldName} field
 * @param {Body} body
 */
export function hasField(field, { model }) {
  if (field === "stress") return model.kind === "solid";
  if (field === "safety") return model.strength !== undefined;
  if (field === "pressure") return model.kind !== "skeleton" && Boolean(model.surface);
  return !model.normal;
}

/**
 * A vector at each point of a part, if it has the field. That of the safety factor is its inverse.
 * @param {FieldName | null} field
 * @param {Part} part
 * @param {Motion} motion
 */
export function vectors(field, part, motion = part.motion) {
  if (!field || !hasField(field, part.body)) return undefined;
  if (field === "displacement") return motion.displacement;
  if (field === "speed") return motion.velocity;
  const scalars = field === "pressure" ? motion.pressure : motion.stress;
  if (field === "pressure" ? part.name !== "surface" : !scalars) return undefined;
  const factor = field === "safety" ? 1 / (part.body.model.strength ?? 1) : 1;
  const values = new Float32Array(part.start.length);
  scalars?.forEach((scalar, at) => (values[3 * at] = factor * scalar));
  return values;
}

/**
 * What a field's vector of this length stands for.
 * @param {FieldName} field
 * @param {number} length
 * @param {Body} body
 */
export function valueOf(field, length, { model }) {
  return field === "safety" ? Math.min(1 / length, (model.strength ?? 0) / LEAST_STRESS) : length;
}

/**
 * Where a length is on the colour map, from 0 to 1. `shaders.js` has the same rule.
 * @param {number} length
 * @param {Range} range
 */
export function share(length, { top, decades }) {
  return decades ? 1 + Math.log10(length / top) / decades : length / top;
}

/** How the lengths of a field are spread, over the frames that it is given. */
export class Tally {
  greatest = 0;
  /** @type {Map<number, number>} The count in each class but that of 0. */
  counts = new Map();

  /**
   * @param {FieldName} field
   * @param {Body} body
   * @param {BodyFrame[]} frames
   */
  add(field, body, frames) {
    const { surface, nodes, inside } = body.parts;
    const parts = [surface, nodes, body.model.inside && inside].filter((part) => !!part);
    const size = parts.reduce((sum, part) => sum + part.start.length / 3, 0);
    const stride = Math.ceil((size * frames.length) / MOST_SAMPLES);
    const float = new Float32Array(1);
    const bits = new Uint32Array(float.buffer);
    let seen = 0;
    for (const frame of frames) {
      for (const part of parts) {
        const values = vectors(field, part, part.motionIn(frame)) ?? [];
        for (let at = 0; at < values.length; at += 3) {
          float[0] = Math.sqrt(values[at] ** 2 + values[at + 1] ** 2 + values[at + 2] ** 2);
          if (float[0] > this.greatest) this.greatest = float[0];
          if (!(float[0] > 0) || seen++ % stride) continue;
          const own = bits[0] >>> CLASS_SHIFT;
          this.counts.set(own, (this.counts.get(own) ?? 0) + stride);
        }
      }
    }
    return this;
  }
}

/**
 * The range for some bodies.
 * @param {FieldName} field
 * @param {Tally[]} tallies One for each.
 * @param {boolean} isTypical Whether the rare highest values are left above it.
 * @returns {Range}
 */
export function range(field, tallies, isTypical) {
  const greatest = tallies.reduce((most, own) => Math.max(most, own.greatest), 0);
  if (field === "safety") {
    // The weakest place is what is looked for, so it is never clipped.
    return { top: roundUp(Math.max(greatest, 1e-6)), decades: 2, isClipped: false };
  }
  if (greatest <= (FIELDS[field].unit === "Pa" ? LEAST_STRESS : 0)) {
    return { top: 1, decades: 0, isClipped: false };
  }
  const classes = tallies.flatMap((own) => [...own.counts]).sort((a, b) => b[0] - a[0]);
  let spare = isTypical ? (1 - TYPICAL) * classes.reduce((sum, own) => sum + own[1], 0) : 0;
  const [highest] = classes.find(([, count]) => (spare -= count) < 0) ?? [0];
  const [edge] = new Float32Array(Uint32Array.of((highest + 1) << CLASS_SHIFT).buffer);
  // Clipping that gains little is not worth its price.
  const isClipped = isTypical && edge < 0.75 * greatest;
  return { top: roundOff(isClipped ? edge : greatest), decades: 0, isClipped };
}

/**
 * Up to the next of some round steps.
 * @param {number} value
 */
function roundOff(value) {
  const step = roundUp((0.999 * value) / 6);
  return step * Math.ceil((0.999 * value) / step);
}

/** The tallies of each body over a run, made when they are first asked for. */
export class Census {
  /** @type {Map<string, {tally: Tally, newest?: Frame}>} */
  #kept = new Map();

  /** @param {Frame[]} [frames] A whole run. Without one, frames are counted as they are shown. */
  constructor(frames) {
    this.frames = frames;
  }

  /**
   * @param {FieldName} field
   * @param {Body} body
   * @param {Frame} shown
   */
  tally(field, body, shown) {
    const key = `${field} ${body.index}`;
    const kept = this.#kept.get(key) ?? { tally: new Tally() };
    if (this.frames ? !kept.newest : kept.newest !== shown) {
      kept.tally.add(
        field,
        body,
        (this.frames ?? [shown]).map((own) => own.bodies[body.index]),
      );
    }
    this.#kept.set(key, { tally: kept.tally, newest: shown });
    return kept.tally;
  }
}
