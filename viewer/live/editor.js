// The skeleton editor's panel. The program holds the scene: this only shows it, and asks for changes.

import { button, element } from "../dom.js";
import { quantity } from "../units.js";
import { dot, normalize, scale } from "../vector.js";
import { HINTS, Tools, hasStrayed } from "./tools.js";
import { Choice, input, labelled, menu, offer, write } from "./widgets.js";

/**
 * @typedef {number[]} Vector
 * @typedef {import("./link.js").Skeleton} Skeleton
 */

const PLANES = [
  ["[0,1,0]", "x-z plane"],
  ["[1,0,0]", "y-z plane"],
  ["[0,0,1]", "x-y plane"],
  ["null", "3D"],
];
const MATERIALS = ["soft_tissue", "silicone", "rubber", "abs", "aluminium", "steel"];

/** @param {string} name @param {Vector | null} plane @returns {Skeleton} */
const blank = (name, plane) => ({
  name,
  plane,
  nodes: [],
  links: [],
  filled: false,
  skinned: false,
  material: "rubber",
});

export class Editor {
  isOpen = false;
  skeleton = blank("skeleton", [0, 1, 0]);
  /** @type {PointerEvent | null} Where the pointer came down beside the nodes, until it strays. */
  down = null;
  /** @type {import("./link.js").Outline} */
  #outline = { names: [], planes: [], skeletons: [], warnings: [] };
  /** @type {{ name: string }[]} */
  #bodies = [];
  /** @type {Promise<unknown>} */
  #actions = Promise.resolve();

  /** @param {import("../viewer.js").Viewer} viewer @param {import("./link.js").Link} link */
  constructor(viewer, link) {
    this.viewer = viewer;
    this.link = link;
    /** @type {Tools} */
    this.tools = new Tools(this);
    const edit = (/** @type {unknown} */ change) => this.act(() => this.edit(change));

    this.name = menu([], () => this.act(() => this.#forget(), true));
    this.plane = menu(PLANES, (text) => this.act(() => this.#setPlane(JSON.parse(text)), true));
    this.material = menu([], (material) => edit({ material }));
    this.tool = new Choice(Object.keys(HINTS), () => this.act(() => this.#forget()));
    this.joining = menu([
      ["stiff", "Stiff"],
      ["articulated", "Articulated"],
    ]);
    this.hint = element("p", "note");
    this.summary = element("output", "note");
    this.summary.setAttribute("aria-label", "Parts");
    this.grid = element("span", "note");
    this.numbers = ["x", "y", "z", "Radius"].map(() => input("number", { step: "any" }));
    this.numbers.forEach((own, index) =>
      own.addEventListener("change", () => this.#type(index, own.valueAsNumber)),
    );
    this.node = element(
      "div",
      "numbers",
      ...["x, m", "y, m", "z, m", "Radius, m"].map((own, at) => labelled(own, this.numbers[at])),
    );

    this.surface = menu([]);
    this.unit = menu(["m", "cm", "mm", "in"].map((own) => [own]));
    this.attach = button("Attach skin", () =>
      edit({ attach_skin: { file: this.surface.value, unit: this.unit.value } }),
    );
    this.bare = button("Remove skin", () => edit("remove_skin"));
    this.close = button("Close outline", () => this.act(() => this.tools.closeOutline()));
    this.skin = element(
      "div",
      "stack",
      labelled("Skin file", this.surface),
      labelled("Its unit", this.unit),
      element("div", "row", this.close, this.attach, this.bare),
    );

    this.unfill = button("Convert to nodes", () => edit("unfill"));
    this.clear = button("Clear all", () => edit("clear"));
    this.undo = button("Undo", () => this.#travel("undo"));
    this.redo = button("Redo", () => this.#travel("redo"));
    this.kind = labelled("Link kind", this.joining);
    this.panel = viewer.addPanel("Skeleton");
    this.panel.append(
      this.tool.element,
      this.hint,
      this.kind,
      this.node,
      this.skin,
      element(
        "div",
        "row",
        this.undo,
        this.redo,
        this.clear,
        this.unfill,
        button("Face plane", () => this.act(() => {}, true)),
      ),
      labelled("Skeleton", this.name),
      labelled("Space", this.plane),
      labelled("Material", this.material),
      element("div", "", this.summary, this.grid),
    );
    this.#listen();
  }

  /** Without a node under it, a drag is the camera's, and only a click is the editor's. */
  #listen() {
    const { viewer } = this;
    viewer.canvas.addEventListener("pointermove", (event) => {
      if (this.down && hasStrayed(this.down, event)) this.down = null;
    });
    viewer.canvas.addEventListener("pointerup", (event) => {
      const ray = viewer.ray(event);
      const isClick = this.down && event.isPrimary;
      this.down = null;
      if (!this.isOpen) return;
      viewer.read(null);
      this.act(() => isClick && this.tools.click(ray));
    });
    for (const type of ["wheel", "keyup"]) {
      viewer.canvas.addEventListener(type, () => this.isOpen && this.tools.draw(), { passive: true });
    }
    addEventListener("keydown", (event) => {
      if (!this.isOpen || event.target instanceof HTMLInputElement) return;
      const key = (event.ctrlKey || event.metaKey ? "^" : "") + event.key.toLowerCase();
      const { tools } = this;
      if (key === "^z" || key === "^y") this.#travel(key === "^z" && !event.shiftKey ? "undo" : "redo");
      else if (key === "escape") this.act(() => this.#forget());
      else if (key === "delete" || key === "backspace")
        this.act(() => tools.chosen !== null && tools.deleteNode(tools.chosen));
      else return;
      event.preventDefault();
    });
  }

  /**
   * Takes one action after another, each on the scene that the last has left.
   * @param {() => unknown} action @param {boolean} [faces] whether to turn to the plane afterwards
   */
  act(action, faces = false) {
    this.#actions = this.#actions
      .then(action)
      .then(() => {
        this.#show();
        if (faces) this.#face();
        this.tools.draw();
      })
      .catch(reportError);
    return this.#actions;
  }

  /** Whether the scene has no bodies. */
  get isAlone() {
    return this.#outline.names.length === 0;
  }

  /** @param {unknown} change */
  edit(change) {
    return this.link.change({ edit: [this.link.scene, this.skeleton.name, change] });
  }

  /** @param {boolean} isOpen */
  open(isOpen) {
    this.isOpen = isOpen;
    this.panel.hidden = !isOpen;
    this.act(() => this.#forget(), isOpen);
  }

  /** @param {import("./link.js").Outline} outline @param {{ name: string }[]} bodies those of the model */
  setScene(outline, bodies) {
    [this.#outline, this.#bodies] = [outline, bodies];
    const names = outline.skeletons.map((own) => own.name);
    let fresh = "skeleton";
    for (let count = 2; outline.names.includes(fresh); count++) fresh = `skeleton_${count}`;
    const wasNew =
      this.skeleton.nodes.length === 0 && !this.skeleton.filled && !names.includes(this.name.value);
    offer(this.name, [...names.map((own) => [own]), [fresh, "A new skeleton"]]);
    if (wasNew && names.length) this.name.value = names[0];
    this.#show();
    this.tools.draw();
  }

  /** @param {[boolean, boolean]} history */
  showHistory([past, future]) {
    this.undo.toggleAttribute("disabled", !past);
    this.redo.toggleAttribute("disabled", !future);
  }

  /** @param {string[]} files */
  setSurfaces(files) {
    offer(this.surface, files.length ? files.map((own) => [own]) : [["", "None in the scene's folder"]]);
    this.#show();
  }

  /** @param {number} cell */
  showGrid(cell) {
    write(this.grid, ` · squares of ${quantity(cell, "m")}`);
  }

  #forget() {
    [this.tools.chosen, this.tools.outline] = [null, []];
  }

  /** @param {string} way */
  #travel(way) {
    this.act(
      () => (way === "undo" && this.tools.outline.pop()) || this.link.change(way).then(() => this.#forget()),
    );
  }

  /** @param {Vector | null} plane */
  async #setPlane(plane) {
    if (this.#outline.names.includes(this.skeleton.name)) await this.edit({ plane });
    else this.skeleton.plane = plane;
  }

  #face() {
    const { plane } = this.skeleton;
    if (plane) this.viewer.look(scale(normalize(plane), dot(plane, [1, -1, 1]) > 0 ? -1 : 1));
  }

  /** @param {number} index of the coordinate, or 3 for the radius @param {number} value */
  #type(index, value) {
    const node = this.tools.chosen;
    this.act(() => {
      const position = this.skeleton.nodes[node ?? -1]?.position.map((own, axis) =>
        axis === index ? value : own,
      );
      return (
        position &&
        Number.isFinite(value) &&
        this.edit(index < 3 ? { move_node: [node, position] } : { radius: [node, value] })
      );
    });
  }

  #show() {
    const { tools, viewer } = this;
    const given = this.#outline.skeletons.find((own) => own.name === this.name.value);
    const skeleton = (this.skeleton = given ?? blank(this.name.value, this.skeleton.plane));
    const [node, tool] = [skeleton.nodes[tools.chosen ?? -1], this.tool.value];
    if (!node) tools.chosen = null;
    // The editor draws the nodes itself.
    this.#bodies.forEach((own, index) => {
      if (this.#outline.skeletons.some((other) => other.name === own.name)) {
        viewer.setVisible(
          index,
          !this.isOpen || own.name !== skeleton.name || skeleton.skinned || skeleton.filled,
        );
      }
    });

    const plane = JSON.stringify(skeleton.plane);
    offer(
      this.plane,
      PLANES.some(([own]) => own === plane) ? PLANES : [...PLANES, [plane, `Across ${plane}`]],
    );
    this.plane.value = plane;
    offer(this.material, [
      ...(skeleton.material ? [] : [["", "As in the file"]]),
      ...MATERIALS.map((own) => [own, own.replace("_", " ")]),
    ]);
    this.material.value = MATERIALS.find((own) => own.replace("_", "") === skeleton.material) ?? "";
    [...(node?.position ?? []), node?.radius].forEach((value, index) => {
      if (value !== undefined && document.activeElement !== this.numbers[index])
        this.numbers[index].value = String(Number(value.toPrecision(9)));
    });
    write(
      this.hint,
      skeleton.filled ? "Its spheres fill a shape. Convert it to nodes to edit them." : HINTS[tool],
    );
    const count = (/** @type {unknown[]} */ parts, /** @type {string} */ word) =>
      `${parts.length} ${word}${parts.length === 1 ? "" : "s"}`;
    write(
      this.summary,
      skeleton.filled
        ? "filled"
        : `${count(skeleton.nodes, "node")}, ${count(skeleton.links, "link")}${skeleton.skinned ? ", a skin" : ""}`,
    );

    this.node.hidden = !node;
    this.skin.hidden = tool !== "Skin";
    this.kind.hidden = tool !== "Nodes" && tool !== "Links";
    this.unfill.hidden = !skeleton.filled;
    for (const own of [this.material, this.clear]) own.toggleAttribute("disabled", !given);
    this.close.toggleAttribute("disabled", tools.outline.length < 3);
    this.attach.toggleAttribute("disabled", !given || !this.surface.value);
    this.bare.toggleAttribute("disabled", !skeleton.skinned);
  }
}
