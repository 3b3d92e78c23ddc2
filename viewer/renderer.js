// Draws a picture with WebGL2.

import { BONE, INK, NEUTRAL, TARGET } from "./colors.js";
import { vectors } from "./fields.js";
import { Mesh, Program, ShadowMap } from "./gl.js";
import { Glyphs } from "./glyphs.js";
import { Cut } from "./section.js";
import { FLOOR, GLYPH, SHEET } from "./shaders.js";
import { Shading, cellEdges } from "./shading.js";
import { roundUp } from "./units.js";
import { add, dot, matrix, normalize, row, scale, sub, tangents, turn } from "./vector.js";

/** @import { Body, Part } from "./body.js" */
/** @import { Camera } from "./camera.js" */
/** @import { FieldName, Range } from "./fields.js" */
/** @import { Overlay } from "./glyphs.js" */
/** @import { Ball, Plane, Sheet } from "./types.js" */
/**
 * @typedef {"edges" | "contacts" | "spheres" | "links" | "grid" | "targets" | "bones" | "driven"
 *   | "glass"} Layer
 *
 * @typedef {object} Shown
 * @property {Body} body
 * @property {"surface" | "driven" | null} skin
 * @property {boolean} isGlass Whether its skin lets something inside be seen.
 * @property {boolean} hasSpheres
 *
 * @typedef {object} Picture All that is drawn. It is replaced whenever any of it changes.
 * @property {Shown[]} shown
 * @property {Set<Layer>} layers
 * @property {FieldName | null} field
 * @property {Range} range
 * @property {(Plane & {name: string}) | null} plane
 * @property {Overlay} skeletons
 * @property {(Overlay & {strongest: number}) | null} contacts
 * @property {Ball} now What holds the bodies.
 * @property {Ball} stage What holds them all the time.
 */

const UNCUT = [0, 0, 0, 1];
const NONE = [0, 0, 0];

export class Renderer {
  /** @type {Map<Part, {mesh: Mesh, shading?: Shading, picture?: Picture, hasValues?: boolean}>} */
  #kept = new Map();
  /** @type {Picture | undefined} That of the shadow map. */
  #shadowed;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    this.sheet = new Program(gl, SHEET);
    this.glyph = new Program(gl, GLYPH);
    this.floor = new Program(gl, FLOOR);
    this.glyphs = new Glyphs(gl);
    this.shadows = new ShadowMap(gl);
    this.cap = new Mesh(gl);
    this.square = new Mesh(gl).set({
      position: Float32Array.of(-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0),
      triangles: Uint32Array.of(0, 1, 2, 0, 2, 3),
    });
    gl.enable(gl.DEPTH_TEST);
    gl.depthFunc(gl.LEQUAL);
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    // Faces stand back, so that the lines on them are seen.
    gl.enable(gl.POLYGON_OFFSET_FILL);
    gl.polygonOffset(1, 2);
  }

  /** Frees what was kept for the bodies so far. */
  forget() {
    this.#kept.forEach(({ mesh }) => mesh.delete());
    this.#kept.clear();
  }

  /**
   * @param {Picture} picture
   * @param {Camera} camera
   * @param {Overlay[]} overlays
   */
  draw(picture, camera, overlays) {
    const { gl } = this;
    const { shown, plane, stage } = picture;
    const cut = plane ? [...plane.normal, plane.offset] : UNCUT;
    const sun = this.#castShadows(picture, cut);
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT | gl.STENCIL_BUFFER_BIT);
    const { right, up, forward, eye } = camera;
    const toward = (/** @type {number[]} */ [x, y, z]) =>
      normalize(add(add(scale(right, x), scale(up, y)), scale(forward, -z)));
    const view = camera.matrix(stage);
    const scene = { view, eye, key: toward([-0.45, 0.6, 0.7]), fill: toward([0.8, -0.1, 0.5]) };
    // Where nothing presses there is no pressure to show.
    const [{ decades }, isZeroBlank] = [picture.range, Number(picture.field === "pressure")];
    this.glyph.use({ ...scene, plane: cut });
    this.glyphs.draw(picture.skeletons, stage.radius);
    this.sheet.use({ ...scene, plane: cut, cap: NONE, decades, isZeroBlank });
    for (const own of shown) {
      if (own.isGlass) this.#drawPull(own.body, "bone", picture);
      else this.#drawSkin(own, picture);
    }
    if (plane && dot(plane.normal, eye) > plane.offset) {
      for (const own of shown) this.#drawCap(own, picture, plane);
    }
    gl.depthMask(false);
    gl.enable(gl.CULL_FACE);
    this.floor.use({ view, sun });
    for (const { body } of shown) this.#drawFloor(body, stage);
    this.sheet.use({ plane: cut, cap: NONE });
    for (const own of shown) {
      if (own.isGlass) this.#drawSkin(own, picture);
      this.#drawPull(own.body, "target", picture);
      if (picture.layers.has("grid")) this.#drawGrid(own.body, picture);
    }
    gl.depthMask(true);
    this.glyph.use({ plane: UNCUT });
    for (const own of overlays) if (!own.onTop) this.glyphs.draw(own, stage.radius);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    for (const own of [picture.contacts, ...overlays]) {
      if (own?.onTop) this.glyphs.draw(own, stage.radius);
    }
    gl.disable(gl.CULL_FACE);
  }

  /**
   * Returns the matrix of the light's view.
   * @param {Picture} picture
   * @param {number[]} cut
   */
  #castShadows(picture, cut) {
    const down = normalize([-0.3, 0.2, -1]);
    const [u, v] = tangents(down);
    const size = 1.05 * picture.now.radius;
    const view = matrix(picture.now.center, [
      [scale(u, 1 / size), 0],
      [scale(v, 1 / size), 0],
      [scale(down, 1 / size), 0],
      [NONE, 1],
    ]);
    if (this.#shadowed !== picture && picture.shown.some(({ body }) => body.model.normal)) {
      this.#shadowed = picture;
      this.shadows.fill(() => {
        this.sheet.use({ view, plane: cut, top: 0, isLit: 0, cap: NONE });
        for (const { body, skin } of picture.shown) {
          if (skin) this.#meshOf(body, skin, picture)?.mesh.draw("triangles");
        }
        this.glyph.use({ view, plane: cut });
        this.glyphs.draw(picture.skeletons, picture.stage.radius);
      });
    }
    return view;
  }

  /**
   * @param {Body} body
   * @param {"surface" | "driven" | "target" | "bone"} name
   * @param {Picture} picture
   */
  #meshOf(body, name, picture) {
    const [part, sheet] = [body.parts[name], body.model[name]];
    if (!part || !sheet) return undefined;
    const kept = this.#kept.get(part) ?? this.#keep(part, sheet);
    if (kept.picture !== picture) {
      const { shading } = kept;
      const values = vectors(picture.field, part);
      const position = shading?.spread(part.positions) ?? part.positions;
      const value = values && shading?.spread(values);
      kept.mesh.set({ position, normal: shading?.normals(position), value });
      Object.assign(kept, { picture, hasValues: Boolean(value) });
    }
    return kept;
  }

  /**
   * @param {Part} part
   * @param {Sheet} sheet
   */
  #keep(part, sheet) {
    const shading = sheet.triangles.length ? new Shading(sheet) : undefined;
    const mesh = new Mesh(this.gl).set(
      shading
        ? { triangles: shading.triangles, edges: shading.edges, creases: shading.creases }
        : { points: new Uint32Array(part.start.length / 3).map((_, at) => at) },
    );
    const kept = { mesh, shading, picture: undefined, hasValues: false };
    this.#kept.set(part, kept);
    return kept;
  }

  /**
   * @param {Shown} shown
   * @param {Picture} picture
   */
  #drawSkin({ body, skin, isGlass }, picture) {
    const own = skin && this.#meshOf(body, skin, picture);
    if (!own) return;
    const paint = [...(picture.field ? NEUTRAL : body.color), isGlass ? 0.2 : 1];
    const top = own.hasValues ? picture.range.top : 0;
    this.sheet.use({ paint, top, isLit: 1 });
    own.mesh.draw("triangles");
    const list = picture.layers.has("edges") ? "edges" : "creases";
    this.#drawLines(own.mesh, list, [...INK, isGlass ? 0.3 : 0.4], top);
  }

  /**
   * @param {Mesh} mesh
   * @param {string} list
   * @param {number[]} paint
   */
  #drawLines(mesh, list, paint, top = 0) {
    this.sheet.use({ paint, top, isLit: 0, cap: NONE });
    // Chromium's software renderer would offset the lines too, and by chance amounts.
    this.gl.disable(this.gl.POLYGON_OFFSET_FILL);
    mesh.draw(list, this.gl.LINES);
    this.gl.enable(this.gl.POLYGON_OFFSET_FILL);
  }

  /**
   * A bone as a solid thing, and a target as a ghost.
   * @param {Body} body
   * @param {"target" | "bone"} name
   * @param {Picture} picture
   */
  #drawPull(body, name, picture) {
    const own = picture.layers.has(`${name}s`) && this.#meshOf(body, name, picture);
    if (!own) return;
    this.sheet.use({ paint: name === "bone" ? [...BONE, 1] : [...TARGET, 0.22], top: 0, isLit: 1 });
    own.mesh.draw("triangles");
    if (name === "bone") this.#drawLines(own.mesh, "creases", [...INK, 0.45]);
    else this.#drawLines(own.mesh, "edges", [...TARGET, 0.35]);
    this.sheet.use({ paint: [...(name === "bone" ? INK : TARGET), 1] });
    own.mesh.draw("points", this.gl.POINTS);
  }

  /**
   * @param {Body} body
   * @param {Picture} picture
   */
  #drawGrid({ parts: { inside }, model }, picture) {
    if (!inside || !model.inside?.cells) return;
    const kept = this.#kept.get(inside) ?? {
      mesh: new Mesh(this.gl).set({ edges: cellEdges(model.inside.cells) }),
    };
    if (kept.picture !== picture) kept.mesh.set({ position: inside.positions });
    this.#kept.set(inside, { ...kept, picture });
    this.#drawLines(kept.mesh, "edges", [...scale(NEUTRAL, 0.6), 0.55]);
  }

  /**
   * @param {Shown} shown
   * @param {Picture} picture
   * @param {Plane} plane
   */
  #drawCap({ body, skin, isGlass }, picture, plane) {
    const { gl } = this;
    const { center, radius } = body.bounds;
    if (isGlass || skin !== "surface") return;
    if (Math.abs(dot(plane.normal, center) - plane.offset) > radius) return;
    const isClosed = body.model.surface?.closed;
    if (!isClosed && !body.model.inside) return;
    if (isClosed) {
      // The plane is inside the body where, behind it, back faces outnumber front faces.
      gl.enable(gl.STENCIL_TEST);
      gl.stencilFunc(gl.ALWAYS, 0, 0xff);
      gl.stencilOpSeparate(gl.BACK, gl.KEEP, gl.INCR_WRAP, gl.INCR_WRAP);
      gl.stencilOpSeparate(gl.FRONT, gl.KEEP, gl.DECR_WRAP, gl.DECR_WRAP);
      gl.colorMask(false, false, false, false);
      gl.depthMask(false);
      this.sheet.use({ plane: [...plane.normal, plane.offset], top: 0, isLit: 0, cap: NONE });
      this.#meshOf(body, skin, picture)?.mesh.draw("triangles");
      gl.colorMask(true, true, true, true);
      gl.depthMask(true);
      // What is painted is marked: rougher polygons then only fill gaps, and edges are trimmed.
      gl.stencilFunc(gl.NOTEQUAL, 0x10, 0x0f);
      gl.stencilOp(gl.KEEP, gl.KEEP, gl.REPLACE);
    }
    const values = body.parts.inside && vectors(picture.field, body.parts.inside);
    const { positions, values: value, ...lists } = new Cut(body, plane).geometry(values);
    this.cap.set({ position: positions, value, ...lists });
    const paint = [...(picture.field ? NEUTRAL : body.color), 1];
    const top = values ? picture.range.top : 0;
    this.sheet.use({ paint, top, plane: UNCUT, cap: plane.normal, isLit: 1 });
    const hasEdges = picture.layers.has("edges") && body.model.inside?.tets;
    this.cap.draw("exact");
    if (isClosed) {
      this.cap.draw("grown");
      this.sheet.use({ top: 0 });
      this.cap.draw("square");
      gl.stencilFunc(gl.EQUAL, 0x10, 0xff);
      gl.stencilOp(gl.KEEP, gl.KEEP, gl.KEEP);
    }
    if (hasEdges) this.#drawLines(this.cap, "edges", [...INK, 0.25], top);
    gl.disable(gl.STENCIL_TEST);
    gl.clear(gl.STENCIL_BUFFER_BIT);
  }

  /**
   * @param {Body} body
   * @param {Ball} stage
   */
  #drawFloor({ model, frame }, { center, radius }) {
    if (!model.normal) return;
    const pose = frame.pose ?? model.pose;
    const [normal, origin] = [turn(pose, model.normal), row(pose, 3)];
    const [across, along] = tangents(model.normal).map((own) => turn(pose, own));
    const height = dot(sub(center, origin), normal);
    this.floor.use({
      center: sub(center, scale(normal, height)),
      origin,
      across,
      along,
      reach: 3 * radius,
      spacing: roundUp(radius / 10),
    });
    this.square.draw("triangles");
  }
}
