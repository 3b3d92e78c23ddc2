// The controls beside the picture.

import { css } from "./colors.js";
import { button, checkbox, control, element, select, slider, swatch } from "./dom.js";
import { FIELDS, FIELD_NAMES, hasField } from "./fields.js";

/** @import { BodyModel } from "./types.js" */
/** @import { Layer } from "./renderer.js" */
/** @import { Settings, Viewer } from "./viewer.js" */

/** @type {[Layer, string, (body: BodyModel) => unknown][]} Each is offered if a body has it. */
const LAYERS = [
  ["edges", "Edges", (body) => body.surface],
  ["contacts", "Contact forces", () => true],
  ["spheres", "Spheres", (body) => body.nodes],
  ["links", "Links", (body) => body.nodes],
  ["grid", "Grid", (body) => body.inside?.cells],
  ["targets", "Targets", (body) => body.target],
  ["bones", "Bones", (body) => body.bone],
  ["glass", "See through", (body) => body.surface && /rigid|collider/.test(body.kind)],
  ["driven", "Driven meshes", (body) => body.driven],
];
const RANGES = [
  ["typical", "Typical"],
  ["run", "Whole run"],
  ["frame", "This frame"],
];
const AXES = [
  ["", "None"],
  ["0", "Across x"],
  ["1", "Across y"],
  ["2", "Across z"],
];
const MAGNIFICATIONS = [1, 0, 2, 5, 10, 20, 50, 100, 1000, 10000].map((own) => [
  String(own),
  own === 1 ? "True scale" : own ? `× ${own}` : "None",
]);
/** @type {[string, number[]][]} */
const VIEWS = [
  ["Front", [0, 1, 0]],
  ["Side", [-1, 0, 0]],
  ["Top", [0, 0, -1]],
];

/**
 * @param {string} title
 * @param {Node[]} children
 */
export function section(title, ...children) {
  return element("section", "", element("h2", "", title), ...children);
}

/**
 * The controls, as the viewer is set now.
 * @param {Viewer} viewer
 */
export function controls(viewer) {
  const { bodies, layers } = viewer;
  const fields = FIELD_NAMES.filter((field) => bodies.some((body) => hasField(field, body)));
  const options = [...fields.map((field) => [field, FIELDS[field].title]), ["", "Body"]];
  const deforms = bodies.some(({ model }) => model.inside || model.nodes);
  const toggles = LAYERS.filter(([, , has]) => bodies.some(({ model }) => has(model))).map(
    ([layer, title]) => checkbox(title, layers.has(layer), (on) => viewer.setLayer(layer, on)),
  );
  const names = bodies.map((body) => {
    const label = checkbox(body.model.name, body.isVisible, (on) =>
      viewer.setVisible(body.index, on),
    );
    label.title = `${body.model.name} (${body.model.kind})`;
    label.append(swatch(css(body.color)));
    return label;
  });
  const views = VIEWS.map(([name, direction]) => button(name, () => viewer.look(direction)));
  const help =
    "Drag to orbit, with Shift or two fingers to pan. Scroll or pinch to zoom. Click to read values.";
  return [
    section(
      "Display",
      choice(viewer, "Colour by", "field", options),
      choice(viewer, "Range", "range", RANGES),
      ...(deforms ? [choice(viewer, "Deformation", "magnification", MAGNIFICATIONS)] : []),
      ...sectionPlane(viewer),
    ),
    section("Show", element("div", "checks", ...toggles)),
    section("Bodies", element("div", "bodies", ...names)),
    section(
      "View",
      element(
        "div",
        "row",
        button("Fit", () => viewer.fit()),
        ...views,
      ),
      element("p", "note", help),
    ),
  ];
}

/**
 * @param {Viewer} viewer
 * @param {string} title
 * @param {keyof Settings} key
 * @param {string[][]} options
 */
function choice(viewer, title, key, options) {
  const label = select(title, options, (value) => viewer.set({ [key]: value }));
  control(label).value = String(viewer.settings[key]);
  return label;
}

/** @param {Viewer} viewer */
function sectionPlane(viewer) {
  const { settings } = viewer;
  const axis = choice(viewer, "Section", "axis", AXES);
  const more = element(
    "div",
    "",
    slider("Position", 0, 1, settings.depth, (depth) => viewer.set({ depth })),
    checkbox("Keep the other side", settings.isFlipped, (isFlipped) => viewer.set({ isFlipped })),
  );
  const reveal = () => (more.hidden = !control(axis).value);
  axis.addEventListener("change", reveal);
  reveal();
  return [axis, more];
}
