// report.html: the viewer on a finished run, with its plots and its warnings.

import { button, element } from "../dom.js";
import { unpack } from "../packet.js";
import { number, quantity } from "../units.js";
import { Viewer } from "../viewer.js";
import { Player } from "./player.js";
import { makePlots } from "./plots.js";

/** @import { Frame, Model } from "../types.js" */
/**
 * @typedef {object} Summary A part of summary.json.
 * @property {string} pliant
 * @property {string} status
 * @property {{message: string} | null} error
 * @property {string[] | null} warnings
 * @property {string[] | null} notes
 * @property {number} time_step
 *
 * @typedef {object} About
 * @property {string} title
 * @property {Summary} summary
 * @property {number} frameCount
 * @property {[number, number][]} losses The first and the last of frames that the reel has lost.
 * @property {import("./plots.js").Plots} plots
 */

/** @type {Record<string, string[] | undefined>} The word for each status, and its class. */
const STATUSES = {
  finished: ["Finished", ""],
  stopped: ["Stopped early", "doubtful"],
  failed: ["Failed", "failed"],
};

/**
 * @param {HTMLElement} app
 * @param {About} about
 * @param {Model} model
 * @param {Frame[]} frames
 */
function show(app, about, model, frames) {
  const viewer = new Viewer(app, about.title);
  const times = frames.map((frame) => frame.time);
  const plots = makePlots(about.plots, model, times[times.length - 1], (time) => player.seek(time));
  const player = new Player(times, (index) => {
    viewer.setFrame(frames[index]);
    plots.forEach((plot) => plot.show(times[index]));
  });
  const remarks = listRemarks(about.summary, model);
  viewer.header.append(...headline(about, frames, remarks));
  viewer.footer.append(player.element);
  app.append(element("div", "plots", ...plots.map((plot) => plot.element)), remarks);
  viewer.setModel(model, { run: frames });
  player.go(firstShown(about, frames));
}

/**
 * The first frame has no stress to show. So the page opens where a failed run ended, or else where
 * the stress is greatest, or else at the end.
 * @param {About} about
 * @param {Frame[]} frames
 */
function firstShown({ summary, plots }, frames) {
  const curves = summary.error ? [] : plots.curves.filter((curve) => curve.plot === "stress");
  const stresses = frames.map(({ time }) =>
    Math.max(
      0,
      ...curves.map(({ times, values }) => values[times.indexOf(Math.fround(time))] ?? 0),
    ),
  );
  return stresses.lastIndexOf(Math.max(...stresses));
}

/**
 * @param {About} about
 * @param {Frame[]} frames
 * @param {HTMLElement} remarks
 */
function headline({ summary, frameCount, losses }, frames, remarks) {
  const [status, className] = STATUSES[summary.status] ?? ["Unfinished", "doubtful"];
  const end = `${number(frames[frames.length - 1].time, 6)} s`;
  const held = losses.reduce((sum, [first, last]) => sum - (last + 1 - first), frameCount);
  const shown =
    frames.length < held
      ? `thinned to ${frames.length} of ${held} frames, to stay within 25 MB and 2,000 frames`
      : count(frames.length, "frame");
  /** @type {HTMLElement[]} */
  const parts = [element("span", `badge ${className}`, status)];
  if (summary.warnings?.length) {
    const link = button(count(summary.warnings.length, "warning"), () => remarks.scrollIntoView());
    parts.push(Object.assign(link, { className: "badge doubtful" }));
  }
  parts.push(
    element("span", "note", `${end} in steps of ${quantity(summary.time_step, "s")} · ${shown}`),
  );
  if (summary.error) parts.push(element("p", "alert", summary.error.message));
  for (const [first, last] of losses) {
    const cause = "report.reel was missing or damaged when the run was resumed";
    const text = `Frames ${first} to ${last} are not in this page: ${cause}. The VTK files have them.`;
    parts.push(element("p", "alert", text));
  }
  return parts;
}

/**
 * @param {Summary} summary
 * @param {Model} model
 */
function listRemarks({ warnings, notes, pliant }, model) {
  const remarks = element("section", "remarks", element("h2", "", "Warnings"));
  for (const text of warnings ?? []) remarks.append(element("p", "warning", text));
  if (!warnings?.length) remarks.append(element("p", "", "None."));
  const lacksInsides = model.bodies.some((body) => body.kind === "solid" && !body.inside);
  const all = [...(notes ?? [])];
  if (lacksInsides)
    all.push("The insides of the solids are too large for this page: see the VTK files.");
  if (all.length) remarks.append(element("h2", "", "Notes"));
  for (const text of all) remarks.append(element("p", "", text));
  remarks.append(element("p", "note", `Simulated with Pliant ${pliant}.`));
  return remarks;
}

/**
 * @param {number} how
 * @param {string} noun
 */
function count(how, noun) {
  return `${how} ${noun}${how === 1 ? "" : "s"}`;
}

const app = document.getElementById("app") ?? document.body;
try {
  app.append(element("p", "remarks note", "Loading…"));
  const lines = document.getElementById("data")?.textContent?.split("\n") ?? [];
  const [about, model, ...frames] = await Promise.all(lines.map(unpack));
  app.replaceChildren();
  show(app, about, model, frames);
} catch (error) {
  const remedy = "Open it in a current browser; if the file is damaged, make it again";
  app.append(element("p", "alert", `This report cannot be shown (${error}). ${remedy}.`));
  throw error;
}
