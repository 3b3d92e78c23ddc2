// What the pointer does in the editor.

import { dot, length, sub } from "../vector.js";
import { AXES, Sheet, ballAt, linkAt, picture, trail } from "./sketch.js";

/**
 * @typedef {number[]} Vector
 * @typedef {import("../types.js").Ray} Ray
 */

/** @type {Record<string, string>} */
export const HINTS = {
  Nodes:
    "Click to add a node, linked to the chosen one. Click a node to choose it, and drag it to move it. Esc chooses none.",
  Links: "Drag from node to node, or click one and then the other. Click a link to give it the kind below.",
  Fix: "Click a node to fix it, and again to free it.",
  Delete: "Click a node or a link to delete it.",
  Skin: "Click the corners of an outline round the nodes, and then its first corner again. Esc starts again.",
};

/** Whether a pointer has moved too far for a click. @param {PointerEvent} down @param {PointerEvent} now */
export function hasStrayed(down, now) {
  return Math.hypot(now.clientX - down.clientX, now.clientY - down.clientY) > 4;
}

export class Tools {
  /** @type {number | null} */
  chosen = null;
  /** @type {Vector[]} */
  outline = [];
  /** @type {Vector | null} Where the chosen node is being moved to. */
  #carried = null;

  /** @param {import("./editor.js").Editor} editor */
  constructor(editor) {
    this.editor = editor;
    this.viewer = editor.viewer;
  }

  /** The skeleton's plane, or in 3D the one that faces the camera most, through the chosen node. */
  sheet(node = this.chosen) {
    const { camera } = this.viewer;
    const { nodes, plane } = this.editor.skeleton;
    const facing = (/** @type {Vector} */ axis) => Math.abs(dot(axis, camera.forward));
    const normal = plane ?? AXES.reduce((a, b) => (facing(b) > facing(a) ? b : a));
    const through =
      this.outline[0] ??
      (nodes[node ?? 0] ?? nodes[0])?.position ??
      (this.editor.isAlone ? [0, 0, 0] : camera.target.map((own) => Number(own.toPrecision(1))));
    return new Sheet(through, normal, camera.distance);
  }

  /** Takes the pointer if it has come down on a node. @param {PointerEvent} down @param {Ray} ray */
  begin(down, ray) {
    const tool = this.editor.tool.value;
    const node = ballAt(ray, this.editor.skeleton.nodes);
    if (node === null || tool === "Skin") return null;
    const [sheet, start] = [this.sheet(node), this.editor.skeleton.nodes[node].position];
    let isDragged = false;
    return {
      move: (/** @type {PointerEvent} */ event, /** @type {Ray} */ now) => {
        isDragged ||= hasStrayed(down, event);
        const point = sheet.under(now);
        if (!isDragged || !point) return;
        if (tool === "Links") return this.viewer.setOverlay("trail", trail([start, point], sheet.cell / 40));
        [this.chosen, this.#carried] = [node, point];
        this.draw();
      },
      end: (/** @type {PointerEvent} */ event, /** @type {Ray} */ now) => {
        const carried = this.#carried;
        this.editor.act(async () => {
          if (event.type === "pointercancel") this.#carried = null;
          else if (!isDragged) await this.click(now);
          else if (tool === "Links") await this.#join(node, ballAt(now, this.editor.skeleton.nodes));
          else if (carried) await this.editor.edit({ move_node: [node, carried] });
          if (this.#carried === carried) this.#carried = null;
        });
      },
    };
  }

  /** @param {Ray} ray */
  async click(ray) {
    const { editor } = this;
    const { skeleton } = editor;
    const node = ballAt(ray, skeleton.nodes);
    const link = node === null ? linkAt(ray, skeleton) : null;
    switch (editor.tool.value) {
      case "Nodes":
        if (node === null) await this.#add(ray);
        else this.chosen = node;
        break;
      case "Links":
        if (link !== null) await this.#join(...skeleton.links[link].nodes);
        else if (this.chosen === null || this.chosen === node)
          this.chosen = this.chosen === node ? null : node;
        else await this.#join(this.chosen, node);
        break;
      case "Fix":
        if (node !== null) await editor.edit({ fix: [node, !skeleton.nodes[node].fixed] });
        break;
      case "Delete":
        if (node !== null) await this.deleteNode(node);
        else if (link !== null) await editor.edit({ delete_link: link });
        break;
      default:
        await this.#trace(ray);
    }
  }

  /** @param {number} node */
  async deleteNode(node) {
    if (await this.editor.edit({ delete_node: node })) this.chosen = null;
  }

  /** @param {Ray} ray */
  async #add(ray) {
    const { editor } = this;
    const [position, { nodes, plane }] = [this.sheet().under(ray), editor.skeleton];
    const link = this.chosen === null ? null : [this.chosen, editor.joining.value];
    const radius = (nodes[this.chosen ?? -1] ?? nodes.at(-1))?.radius ?? this.sheet().cell / 5;
    if (position && (await editor.edit({ add_node: { position, radius, plane, link } })))
      this.chosen = nodes.length;
  }

  /** @param {number} from @param {number | null} to */
  async #join(from, to) {
    this.chosen = null;
    if (to !== null && to !== from) await this.editor.edit({ link: [from, to, this.editor.joining.value] });
  }

  /** @param {Ray} ray */
  async #trace(ray) {
    const sheet = this.sheet();
    const [point, first] = [sheet.under(ray), this.outline[0]];
    if (point && this.outline.length > 2 && length(sub(point, first)) < sheet.cell / 4)
      await this.closeOutline();
    else if (point) this.outline.push(point);
  }

  async closeOutline() {
    const { normal } = this.sheet();
    const outline = this.outline.splice(0);
    if (outline.length) await this.editor.edit({ draw_skin: { outline, normal } });
  }

  /** @param {Ray} [ray] where the pointer is */
  draw(ray) {
    const { skeleton, isOpen } = this.editor;
    const sheet = this.sheet();
    const carried = (/** @type {import("./link.js").Node} */ node, /** @type {number} */ index) =>
      index === this.chosen && this.#carried ? { ...node, position: this.#carried } : node;
    const ahead = ray && this.outline.length ? sheet.under(ray) : null;
    const overlays = {
      sheet: { lines: sheet.rules(this.viewer.camera.target) },
      skeleton: picture({ ...skeleton, nodes: skeleton.nodes.map(carried) }, this.chosen),
      trail: trail([...this.outline, ...(ahead ? [ahead] : [])], sheet.cell / 40),
    };
    for (const [key, overlay] of Object.entries(overlays))
      this.viewer.setOverlay(key, isOpen ? overlay : null);
    this.editor.showGrid(sheet.cell);
  }
}
