// Curves over time, with a cursor.

import { CURVES, css } from "../colors.js";
import { element, swatch } from "../dom.js";
import { number, prefixed, quantity, ticks } from "../units.js";

/** @import { Model } from "../types.js" */
/**
 * @typedef {{plot: string, name: string, times: Float32Array, values: Float32Array}} Curve
 * @typedef {{curves: Curve[], omitted: Record<string, number>}} Plots
 */

/** The key, title and unit of each, in order. */
const PLOTS = [
  ["stress", "Peak von Mises stress", "Pa"],
  ["contact", "Net contact force", "N"],
  ["joint force", "Joint force", "N"],
  ["joint torque", "Joint torque", "N·m"],
  ["motor force", "Motor force", "N"],
  ["motor torque", "Motor torque", "N·m"],
  ["pin", "Pin force", "N"],
  ["energy", "Energy", "J"],
  ["solver", "Solver work in a step", ""],
];
const MARGIN = { left: 38, right: 12, top: 8, bottom: 19 };

/**
 * @param {Plots} plots
 * @param {Model} model
 * @param {number} end The last time.
 * @param {(time: number) => void} onSeek
 */
export function makePlots({ curves, omitted }, model, end, onSeek) {
  /** @param {Curve} curve */
  const keyOf = ({ plot, name }) => {
    const slides = model.joints.some((joint) => joint.name === name && joint.type === "slider");
    return plot === "effort" ? `motor ${slides ? "force" : "torque"}` : plot;
  };
  return PLOTS.flatMap(([key, title, unit]) => {
    const own = curves.filter((curve) => keyOf(curve) === key && curve.times.length);
    if (!own.length) return [];
    const named = own.map((curve) => ({
      ...curve,
      name: key === "solver" ? curve.name.replace("_", " ") : curve.name,
    }));
    return [new Plot(title, unit, named, omitted[own[0].plot], end, onSeek)];
  });
}

class Plot {
  #time = 0;
  #cursor = shape("line", { class: "cursor" });
  #svg = shape("svg", { role: "img" });

  /**
   * @param {string} title
   * @param {string} unit
   * @param {Curve[]} curves
   * @param {number | undefined} omitted
   * @param {number} end
   * @param {(time: number) => void} onSeek
   */
  constructor(title, unit, curves, omitted, end, onSeek) {
    this.curves = curves;
    this.unit = unit;
    this.end = Math.max(end, ...curves.map(({ times }) => times[times.length - 1])) || 1;
    const start = Math.min(...curves.map(({ times }) => times[0]));
    this.start = start < this.end ? start : 0;
    this.low = Math.min(0, ...curves.map(({ values }) => Math.min(...values)));
    this.high = Math.max(0, ...curves.map(({ values }) => Math.max(...values)));
    const [name, size] = prefixed(Math.max(this.high, -this.low), unit);
    this.size = size;
    this.readings = curves.map(() => element("span"));
    const keys = curves.map((curve, at) =>
      element(
        "div",
        "key",
        swatch(css(CURVES[at])),
        element("bdi", "", curve.name),
        this.readings[at],
      ),
    );
    if (omitted) keys.push(element("div", "note", `and ${omitted} lower, in history.csv`));
    const caption = element("figcaption", "", name ? `${title} (${name})` : title);
    this.element = element("figure", "", caption, this.#svg, element("div", "keys", ...keys));
    this.#svg.ariaLabel = `${title} over time`;
    /** @param {PointerEvent} event */
    const seek = (event) => {
      const { x, width } = this.#svg.getBoundingClientRect();
      const share = (event.clientX - x - MARGIN.left) / (width - MARGIN.left - MARGIN.right);
      onSeek(this.start + share * (this.end - this.start));
    };
    this.#svg.addEventListener("pointerdown", (event) => {
      this.#svg.setPointerCapture(event.pointerId);
      seek(event);
    });
    this.#svg.addEventListener("pointermove", (event) => {
      if (this.#svg.hasPointerCapture(event.pointerId)) seek(event);
    });
    new ResizeObserver(() => this.#draw()).observe(this.element);
  }

  /** @param {number} time */
  show(time) {
    this.#time = time;
    for (const end of ["x1", "x2"]) this.#cursor.setAttribute(end, String(this.#x(time)));
    this.curves.forEach(({ times, values }, curve) => {
      const at = times.lastIndexOf(Math.fround(time));
      const isRoundOff = values[at] && Math.abs(values[at]) < 1e-9 * (this.high - this.low);
      const text = isRoundOff ? "≈ 0" : at < 0 ? "–" : quantity(values[at], this.unit);
      this.readings[curve].textContent = text;
    });
  }

  /** @param {number} time */
  #x(time) {
    const share = (time - this.start) / (this.end - this.start);
    return MARGIN.left + share * (this.#svg.clientWidth - MARGIN.left - MARGIN.right);
  }

  #draw() {
    const { clientWidth: width, clientHeight: height } = this.#svg;
    const [left, right, bottom] = [this.#x(this.start), this.#x(this.end), height - MARGIN.bottom];
    const y = (/** @type {number} */ value) =>
      bottom - ((bottom - MARGIN.top) * (value - this.low)) / (this.high - this.low || 1);
    const marks = ticks(this.low, this.high, this.unit ? 5 : Math.min(5, this.high));
    const levels = marks.flatMap((value) => [
      shape("line", { x1: left, x2: right, y1: y(value), y2: y(value) }),
      shape(
        "text",
        { x: left - 5, y: y(value) + 3.5, "text-anchor": "end" },
        number(value / this.size),
      ),
    ]);
    const moments = ticks(this.start, this.end, Math.max(2, width / 55)).flatMap((time) => {
      const x = this.#x(time);
      return [
        shape("line", { x1: x, x2: x, y1: MARGIN.top, y2: bottom }),
        shape("text", { x, y: height - 5, "text-anchor": "middle" }, time ? number(time) : "0 s"),
      ];
    });
    const scale = (right - left) / (this.end - this.start);
    const lines = this.curves.map(({ times, values }, curve) => {
      const point = (/** @type {number} */ time, /** @type {number} */ at) =>
        `${(left + scale * (time - this.start)).toFixed(1)},${y(values[at]).toFixed(1)}`;
      // Equal and opposite forces draw one curve twice, so every second one is dashed.
      const dashes = curve % 2 ? "5 2.5" : "none";
      const points = Array.from(times, point).join(" ");
      return shape("polyline", { points, stroke: css(CURVES[curve]), "stroke-dasharray": dashes });
    });
    this.#cursor.setAttribute("y1", String(MARGIN.top - 4));
    this.#cursor.setAttribute("y2", String(bottom));
    this.#svg.replaceChildren(...levels, ...moments, ...lines, this.#cursor);
    this.show(this.#time);
  }
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 */
function shape(tag, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.textContent = text;
  return made;
}
