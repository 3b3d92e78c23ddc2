// What is written over the picture: the legend, the axes, and the values at a point.

import { VIRIDIS, css } from "./colors.js";
import { element } from "./dom.js";
import { FIELDS, FIELD_NAMES, Tally, share, valueOf, vectors } from "./fields.js";
import { number, prefixed, quantity, ticks } from "./units.js";
import { add, dot, length, mix } from "./vector.js";

/** @import { Body } from "./body.js" */
/** @import { Camera } from "./camera.js" */
/** @import { FieldName, Range } from "./fields.js" */
/** @import { Hit } from "./picking.js" */
/** @import { Picture } from "./renderer.js" */
/** @import { Frame } from "./types.js" */

/**
 * @param {FieldName} field
 * @param {Range} range
 */
function ramp(field, range) {
  const { title, unit } = FIELDS[field];
  const [name, size] = prefixed(range.top, unit);
  const marks = range.decades
    ? [100, 50, 20, 10, 5, 2, 1].map((step) => ({
        length: range.top / step,
        text: number(step / range.top),
      }))
    : ticks(0, range.top, 6).map((length) => ({ length, text: number(length / size) }));
  if (range.decades) marks[0].text = `≥${marks[0].text}`;
  else if (range.isClipped) marks[marks.length - 1].text = `≥${marks[marks.length - 1].text}`;
  const bar = element("div", "bar");
  bar.style.background = `linear-gradient(to right, ${VIRIDIS.map(css)})`;
  const labels = marks.map(({ length, text }) => {
    const label = element("span", "", text);
    label.style.left = `${100 * share(length, range)}%`;
    return label;
  });
  return [
    element("b", "", name ? `${title} (${name})` : title),
    element("div", "ramp", bar, element("div", "marks", ...labels)),
  ];
}

/**
 * The legend, and in words what the picture does not say.
 * @param {Picture} picture
 * @param {Body[]} bodies Those that are shown, and have the field.
 * @param {Frame} frame
 * @param {string} magnification
 */
export function legend({ field, range, plane, contacts }, bodies, frame, magnification) {
  const [drawn, { count }] = [frame.contacts.points.length / 3, frame.contacts];
  const notes = [
    field && extremes(field, bodies),
    contacts &&
      (contacts.strongest
        ? `Longest arrow ${quantity(contacts.strongest, "N", 3)}`
        : "No contacts"),
    contacts && count > drawn && `The strongest ${drawn} of ${count} contacts`,
    magnification !== "1" && `Deformation drawn × ${magnification}`,
    plane && `Section at ${plane.name}`,
  ].filter(Boolean);
  const words = notes.length ? [element("div", "note", notes.join(" · "))] : [];
  return [...(field ? ramp(field, range) : []), ...words];
}

/**
 * @param {FieldName} field
 * @param {Body[]} bodies
 */
function extremes(field, bodies) {
  if (!bodies.length) return "No body that is shown has it";
  const word = field === "safety" ? "Least" : "Greatest";
  /** @param {(body: Body) => number} lengthIn */
  const worst = (lengthIn) => {
    const values = bodies.map((body) => valueOf(field, lengthIn(body), body));
    return values.reduce((a, b) => (field === "safety" ? Math.min(a, b) : Math.max(a, b)));
  };
  const text = (/** @type {number} */ value) => quantity(value, FIELDS[field].unit, 3);
  const shown = worst((body) => new Tally().add(field, body, [body.frame]).greatest);
  const peak = worst(({ frame, model }) => {
    const stress = field === "stress" || field === "safety" ? (frame.peak ?? 0) : 0;
    return field === "safety" ? stress / (model.strength ?? 1) : stress;
  });
  const isWorse = field === "safety" ? peak < 0.99 * shown : peak > 1.01 * shown;
  return `${word} now ${text(shown)}${isWorse ? `; ${text(peak)} in one element` : ""}`;
}

/**
 * Every field at a point of the material, as it is now.
 * @param {Hit} hit
 * @param {Body} body
 * @param {FieldName | null} chosen
 */
export function reading(hit, body, chosen) {
  const part = body.parts[hit.part];
  const rows = element("dl");
  /** @type {(title: string, text: string, className?: string) => void} */
  const line = (title, text, className) =>
    rows.append(element("dt", className, title), element("dd", className, text));
  if (part && hit.vertices.length) {
    for (const field of FIELD_NAMES) {
      const values = vectors(field, part);
      if (!values) continue;
      const value = valueOf(field, length(mix(values, hit)), body);
      line(
        FIELDS[field].title,
        quantity(value, FIELDS[field].unit),
        field === chosen ? "chosen" : "",
      );
    }
    const place = add(mix(part.start, hit), mix(part.motion.displacement ?? [], hit));
    const [unit, size] = prefixed(Math.max(...place.map(Math.abs)), "m");
    line(
      "Position",
      `${place.map((own) => number(Number((own / size).toFixed(4)), 6)).join(", ")} ${unit}`,
      "place",
    );
  }
  const where =
    hit.part === "nodes" ? `, node ${hit.vertices[0]}` : hit.part === "inside" ? ", inside" : "";
  return [element("b", "", element("bdi", "", hit.name), where), rows];
}

/**
 * The axes of the world, as the camera sees them.
 * @param {Camera} camera
 */
export function axes(camera) {
  return ["x", "y", "z"].flatMap((name, at) => {
    const axis = [0, 1, 2].map((own) => Number(own === at));
    const [right, down] = [dot(axis, camera.right), -dot(axis, camera.up)];
    const [line, label] = [element("i"), element("span", "", name)];
    line.style.transform = `rotate(${Math.atan2(down, right)}rad) scaleX(${Math.hypot(right, down)})`;
    label.style.transform = `translate(${29 * right}px, ${29 * down}px)`;
    return [line, label];
  });
}
