// The viewer: a picture of a frame, and the controls of how it is shown.

import { Body } from "./body.js";
import { Camera } from "./camera.js";
import { BODIES, NEUTRAL } from "./colors.js";
import { element } from "./dom.js";
import { Census, Tally, hasField, range } from "./fields.js";
import { listen } from "./gestures.js";
import { axes, legend, reading } from "./legend.js";
import { contactArrows, skeletons } from "./marks.js";
import { controls, section } from "./panel.js";
import { pick } from "./picking.js";
import { Renderer } from "./renderer.js";
import { Stage, chooseView } from "./stage.js";
import { Bounds, dot, mix } from "./vector.js";

/** @import { FieldName } from "./fields.js" */
/** @import { Overlay } from "./glyphs.js" */
/** @import { Hit } from "./picking.js" */
/** @import { Layer, Picture, Shown } from "./renderer.js" */
/** @import { Frame, Model, Ray } from "./types.js" */
/**
 * @typedef {{clientX: number, clientY: number}} Pointer
 * @typedef {(event: PointerEvent, ray: Ray) => void} Handler
 * @typedef {{move: Handler, end: Handler}} Drag
 *
 * @typedef {object} Settings
 * @property {FieldName | ""} field
 * @property {"typical" | "run" | "frame"} range
 * @property {string} magnification
 * @property {string} axis That of the section plane, from "0" to "2", or "".
 * @property {number} depth Of that plane in the stage, from 0 to 1.
 * @property {boolean} isFlipped
 */

const NO_WEBGL =
  "This browser does not offer WebGL2, which the picture needs. Turn on graphics acceleration in " +
  "its settings, or open the page in a current Chrome, Edge, Firefox or Safari.";

export class Viewer {
  camera = new Camera();
  /** @type {Body[]} */
  bodies = [];
  /** @type {Set<Layer>} */
  layers = new Set();
  /** @type {Settings} */
  settings = {
    field: "",
    range: "typical",
    magnification: "1",
    axis: "",
    depth: 0.5,
    isFlipped: false,
  };
  /** @type {(event: PointerEvent, ray: Ray) => Drag | null} May take a drag from the camera. */
  onDrag = () => null;
  /** @type {Handler} */
  onHover = () => {};

  canvas = element("canvas");
  header = element("header");
  footer = element("footer");
  #legend = element("div", "legend");
  #reading = element("div", "reading");
  #marker = element("div", "marker");
  #axes = element("div", "axes");
  #panels = element("div");
  #controls = element("div");

  /** @type {Renderer | undefined} */
  #renderer;
  /** @type {Frame | undefined} */
  #frame;
  /** @type {Picture | undefined} Made when it is next needed. */
  #picture;
  /** @type {Hit | null} */
  #hit = null;
  /** @type {Map<string, Overlay>} */
  #overlays = new Map();
  #census = new Census();
  #stage = new Stage();
  /** Until the user moves the camera, it is fitted anew when the picture changes size. */
  #isFitted = true;
  #isDue = false;
  /** Whether the direction of the view is still to be chosen. */
  #isNew = true;

  /**
   * @param {HTMLElement | null} container
   * @param {string} title
   */
  constructor(container, title) {
    const { canvas } = this;
    const picture = element("div", "picture", canvas, this.#axes, this.#marker, this.#reading);
    const side = element("aside", "", this.#panels, this.#controls);
    this.header.append(element("h1", "", title));
    const parts = [this.header, this.#legend, picture, this.footer, side];
    container?.append(element("div", "viewer", ...parts));
    Object.assign(canvas, { tabIndex: 0, role: "application" });
    canvas.ariaLabel =
      "The scene. Arrow keys orbit, plus and minus zoom, F fits, Enter reads the middle.";
    this.#reading.role = "status";
    const start = () => {
      const gl = canvas.getContext("webgl2", { stencil: true });
      this.#renderer = gl ? new Renderer(gl) : undefined;
      this.redraw();
    };
    start();
    if (!this.#renderer) picture.append(element("p", "alert", NO_WEBGL));
    // Cancelling this event asks for the context back.
    canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    canvas.addEventListener("webglcontextrestored", start);
    new ResizeObserver(() => this.#paint()).observe(canvas);
    listen(this);
  }

  /** The radius of the scene. */
  get size() {
    return this.#stage.bounds.radius;
  }

  /**
   * @param {Model} model
   * @param {{keepView?: boolean, run?: Frame[]}} options `run` is all the frames, if they are known.
   */
  setModel(model, { keepView = false, run } = {}) {
    const hidden = this.bodies.filter((body) => !body.isVisible).map((body) => body.model.name);
    let colored = 0;
    this.bodies = model.bodies.map((own, index) => {
      const color = own.kind === "collider" ? NEUTRAL : BODIES[colored++ % BODIES.length];
      return Object.assign(new Body(own, index, color), { isVisible: !hidden.includes(own.name) });
    });
    this.#renderer?.forget();
    [this.#frame, this.#hit, this.#census] = [undefined, null, new Census(run)];
    const { field } = this.settings;
    const offers = (/** @type {FieldName} */ own) =>
      this.bodies.some((body) => hasField(own, body));
    if (!keepView || (field && !offers(field)))
      this.settings.field = offers("stress") ? "stress" : "";
    if (model.bodies.some((own) => own.nodes && !own.surface))
      this.layers.add("spheres").add("links");
    if (!keepView) {
      this.#isFitted = true;
      this.#stage.survey(this.bodies, run ?? []);
    }
    this.#controls.replaceChildren(...controls(this));
    this.#changed();
  }

  /** @param {Frame} frame */
  setFrame(frame) {
    // A live world that was reset owes nothing to the colours of its past.
    if (!this.#census.frames && frame.time < (this.#frame?.time ?? 0)) this.#census = new Census();
    this.#frame = frame;
    if (this.#stage.bounds.isEmpty) this.#stage.survey(this.bodies, [frame]);
    this.#changed();
  }

  /** @param {Partial<Settings>} settings */
  set(settings) {
    Object.assign(this.settings, settings);
    if (settings.axis) this.#stage.openTo(this.camera.forward);
    this.#changed();
  }

  /**
   * @param {Layer} layer
   * @param {boolean} isOn
   */
  setLayer(layer, isOn) {
    if (this.layers.has(layer) === isOn) return;
    this.layers[isOn ? "add" : "delete"](layer);
    this.#changedControls();
  }

  /**
   * @param {number} body
   * @param {boolean} isVisible
   */
  setVisible(body, isVisible) {
    if (!this.bodies[body] || this.bodies[body].isVisible === isVisible) return;
    this.bodies[body].isVisible = isVisible;
    this.#changedControls();
  }

  /**
   * @param {string} key
   * @param {Overlay | null} overlay
   */
  setOverlay(key, overlay) {
    if (overlay) this.#overlays.set(key, overlay);
    else this.#overlays.delete(key);
    this.redraw();
  }

  /** @param {string} title */
  addPanel(title) {
    return this.#panels.appendChild(section(title));
  }

  /**
   * Where a pointer is from the middle of the picture, in its heights.
   * @param {Pointer} pointer
   */
  place({ clientX, clientY }) {
    const { x, y, width, height } = this.canvas.getBoundingClientRect();
    return [(clientX - x - width / 2) / height, (clientY - y - height / 2) / height];
  }

  /** @param {Pointer} pointer */
  ray(pointer) {
    const [right, down] = this.place(pointer);
    return this.camera.ray(right, down);
  }

  /**
   * Where a point is in the window.
   * @param {number[]} point
   */
  project(point) {
    const { x, y, width, height } = this.canvas.getBoundingClientRect();
    const [right, down] = this.camera.project(point);
    return [x + width / 2 + right * height, y + height / 2 + down * height];
  }

  /** @param {Ray} ray */
  pick(ray) {
    const { shown, plane } = this.#compose();
    // Solids and spheres under glass are what is being looked at.
    const under = shown.map((own) =>
      own.isGlass && own.body.model.kind !== "solid" ? { ...own, skin: null } : own,
    );
    return pick(ray, under, plane) ?? pick(ray, shown, plane);
  }

  /**
   * Shows the values at a point of a body, and follows it.
   * @param {Hit | null} hit
   */
  read(hit) {
    this.#hit = hit;
    this.#changed();
  }

  /** @param {number[]} direction */
  look(direction) {
    this.camera.look(direction);
    this.#isNew = false;
    this.#paint();
  }

  /**
   * Fits a ball into the picture, or else the bodies that are shown, as they are now.
   * @param {number[]} [center]
   * @param {number} [radius]
   */
  fit(center, radius = this.size) {
    if (center) this.#stage.surround(center, radius);
    else this.#stage.frame(this.#compose().shown.map((own) => own.body));
    this.#isFitted = true;
    this.#picture = undefined;
    this.#paint();
  }

  /** To be called when the user has moved the camera. */
  moved() {
    this.#isFitted = false;
    this.redraw();
  }

  redraw() {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      this.#paint();
    });
  }

  #changed() {
    this.#picture = undefined;
    this.redraw();
  }

  #changedControls() {
    // A control that has the focus made the change, and shows it.
    if (!this.#controls.contains(document.activeElement)) {
      this.#controls.replaceChildren(...controls(this));
    }
    this.#changed();
  }

  /** Brings the bodies to the frame, and says what is to be drawn. */
  #compose() {
    if (this.#picture) return this.#picture;
    const [frame, { layers, settings }] = [this.#frame, this];
    const bodies = frame ? this.bodies.filter((body) => body.isVisible) : [];
    const now = new Bounds();
    for (const body of bodies) {
      body.show(frame?.bodies[body.index] ?? {}, Number(settings.magnification));
      now.grow(body.bounds.corners);
    }
    const field = settings.field || null;
    const colored = bodies.filter((body) => field && hasField(field, body));
    const tallies = colored.map((body) =>
      field && frame && settings.range !== "frame"
        ? this.#census.tally(field, body, frame)
        : new Tally().add(field ?? "speed", body, [body.frame]),
    );
    const scale = range(field ?? "speed", tallies, settings.range === "typical");
    const shown = bodies.map((body) => appearance(body, layers));
    const plane = this.#stage.plane(settings);
    const hasContacts = frame && layers.has("contacts");
    const picture = {
      shown,
      layers,
      field,
      range: scale,
      plane,
      skeletons: skeletons(shown, layers.has("links"), field, scale),
      contacts: hasContacts ? contactArrows(frame.contacts, this.size, plane) : null,
      now,
      stage: this.#stage.bounds,
    };
    this.#legend.replaceChildren(
      ...(frame ? legend(picture, colored, frame, settings.magnification) : []),
    );
    const hit = this.#hit;
    if (hit && !bodies.includes(this.bodies[hit.body])) this.#hit = null;
    this.#reading.replaceChildren(
      ...(this.#hit && hit ? reading(hit, this.bodies[hit.body], field) : []),
    );
    return (this.#picture = picture);
  }

  #paint() {
    const { canvas, camera } = this;
    const { clientWidth: width, clientHeight: height } = canvas;
    if (!width || !height) return;
    const [columns, rows] = [width, height].map((own) =>
      Math.round(own * Math.min(devicePixelRatio, 2)),
    );
    if (canvas.width !== columns || canvas.height !== rows)
      Object.assign(canvas, { width: columns, height: rows });
    camera.aspect = width / height;
    if (this.#isNew && this.#frame) {
      this.#isNew = false;
      const isCovered = chooseView(camera, this.#compose(), this.#stage.outline);
      if (isCovered && this.#census.frames) this.setLayer("glass", true);
    }
    const picture = this.#compose();
    if (this.#isFitted) camera.fit(this.#stage.outline);
    this.#renderer?.draw(picture, camera, [...this.#overlays.values()]);
    this.#axes.replaceChildren(...axes(camera));
    const hit = this.#hit;
    const positions = hit?.vertices.length && this.bodies[hit.body].parts[hit.part]?.positions;
    const point = hit && positions ? mix(positions, hit) : hit?.point;
    this.#marker.hidden = !point || dot(camera.forward, point) < dot(camera.forward, camera.eye);
    const [right, down] = point ? camera.project(point) : [0, 0];
    this.#marker.style.translate = `${right * height}px ${down * height}px`;
  }
}

/**
 * @param {Body} body
 * @param {Set<Layer>} layers
 * @returns {Shown}
 */
function appearance(body, layers) {
  const { kind, surface, driven, nodes, bone } = body.model;
  const isClear = layers.has("glass") && (kind === "rigid" || kind === "collider");
  const showsSkeleton = nodes && (layers.has("spheres") || layers.has("links"));
  return {
    body,
    skin: driven && layers.has("driven") ? "driven" : surface ? "surface" : null,
    isGlass: Boolean(isClear || showsSkeleton || (bone && layers.has("bones"))),
    hasSpheres: Boolean(nodes && layers.has("spheres")),
  };
}
