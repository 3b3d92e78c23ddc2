// The live page: the viewer on a running world, with a hand, a probe and the skeleton editor.

import { element } from "../dom.js";
import { Viewer } from "../viewer.js";
import { Controls } from "./controls.js";
import { Editor } from "./editor.js";
import { Files } from "./files.js";
import { Link } from "./link.js";
import { Poke } from "./poke.js";
import { Choice, Messages, write } from "./widgets.js";

/** The radius of what an empty editor shows, m. */
const EMPTY = 0.1;
const ROOM = 1.7;
const NOTHING = { bodies: [], joints: [] };
/** @type {Record<string, string>} */
const HINTS = {
  Drag: "Drag a body to pull it, and the background to turn the view.",
  Probe: "Press on a soft body to push it, and move to stroke it.",
  Look: "Drag to turn the view, and click to read a value.",
  Edit: "",
};

export const viewer = new Viewer(document.getElementById("app"), "Live");
const messages = new Messages();
const link = new Link((kind, text) => messages.tell(kind, text));
const editor = new Editor(viewer, link);
const controls = new Controls(viewer, link, () => mode.value === "Edit" && mode.choose("Drag"));
const poke = new Poke(viewer, link, controls);
const files = new Files(viewer, link, editor, () => {
  showAnew();
  editor.name.selectedIndex = 0;
  editor.open(editor.isOpen);
  if (mode.value !== "Edit") link.send({ run: true });
});
const hint = element("span", "note", HINTS.Drag);
const mode = new Choice(Object.keys(HINTS), (name) => {
  write(hint, HINTS[name]);
  controls.panel.hidden = name === "Edit";
  editor.open(name === "Edit");
  if (name === "Edit" && state?.play) [{ run: false }, "reset"].forEach((own) => link.send(own));
});
/** @type {import("./link.js").State | null} */
let state = null;
/** @type {{ model: import("../types.js").Model, frame?: import("../types.js").Frame }} */
let shown = { model: NOTHING };

viewer.footer.append(controls.bar, mode.element, hint);
viewer.canvas.after(messages.element);
viewer.onDrag = (event, ray) => {
  if (mode.value === "Look") return null;
  if (mode.value !== "Edit") return poke.begin(ray, mode.value === "Probe");
  const drag = editor.tools.begin(event, ray);
  if (!drag) editor.down = event;
  return drag;
};
viewer.onHover = (_, ray) => editor.isOpen && editor.tools.outline.length > 0 && editor.tools.draw(ray);
addEventListener("keydown", (event) => {
  if (event.key !== " " || ![document.body, viewer.canvas].some((own) => own === event.target)) return;
  event.preventDefault();
  controls.play.click();
});
addEventListener("pagehide", () => navigator.sendBeacon("call", '"release"'));

/** Fits the picture to the scene, with room to pull things about. */
function showAnew() {
  viewer.setModel(shown.model);
  if (shown.frame) viewer.setFrame(shown.frame);
  if (shown.model.bodies.some((own) => !own.normal)) viewer.fit();
  else viewer.fit([0, 0, 0], EMPTY);
  viewer.camera.distance *= ROOM;
  viewer.moved();
}

link.watch((now, model, frame) => {
  const isFirst = state === null;
  // While an edit keeps the scene from starting, the other bodies stay in the picture.
  const isKept = now.fault && now.file === state?.file;
  state = now;
  if (now.outline) {
    if (!isKept) viewer.setModel((shown = { model: model ?? NOTHING }).model, { keepView: true });
    const { bodies } = shown.model;
    poke.bodies = bodies;
    controls.setScene(bodies, now.outline.warnings);
    editor.setScene(now.outline, bodies);
  }
  if (frame) viewer.setFrame((shown.frame = frame));
  if (isFirst) {
    showAnew();
    mode.choose(model ? "Drag" : "Edit");
  }
  document.title = `${now.file}${now.unsaved ? " *" : ""} · Pliant`;
  write(viewer.header.children[0], now.file);
  controls.show(now);
  files.show(now);
  editor.showHistory(now.history);
  poke.show(now.play?.tool ?? null);
  messages.tell("fault", now.fault && `This scene cannot start: ${now.fault}`);
  messages.tell(
    "failure",
    now.play?.failure ? `${now.play.failure}\nReset, or change a setting and play on.` : null,
  );
  messages.tell("slip", now.play?.slip ?? null);
});
