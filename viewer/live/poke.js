// The pointer as a hand, and as a haptic device.

import { quantity } from "../units.js";
import { add, length, scale } from "../vector.js";
import { meet } from "./sketch.js";
import { gauge, write } from "./widgets.js";

/**
 * @typedef {number[]} Vector
 * @typedef {import("../types.js").Ray} Ray
 */

const HAND = [0.9, 0.62, 0];
const FORCE = [0.84, 0.2, 0.1];
const PROXY = [0.8, 0.47, 0.65];

export class Poke {
  /** @type {import("../types.js").BodyModel[]} */
  bodies = [];
  /** The size of the body under the probe. */
  #size = 1;

  /**
   * @param {import("../viewer.js").Viewer} viewer @param {import("./link.js").Link} link
   * @param {import("./controls.js").Controls} controls
   */
  constructor(viewer, link, controls) {
    this.viewer = viewer;
    this.link = link;
    this.controls = controls;
    this.force = gauge("Force");
    viewer.header.append(this.force);
  }

  /** A plane fills the picture, and so is taken only while it is the chosen body. @param {Ray} ray */
  pick(ray) {
    const plane = this.bodies.find((own) => own.normal && own.name === this.controls.body.value);
    const pose = this.viewer.bodies.find((own) => own.model === plane)?.frame.pose;
    const point = pose && plane?.normal && meet(ray, pose.slice(9), turned(pose, plane.normal));
    return (
      this.viewer.pick(ray) ??
      (plane && point ? { name: plane.name, point, body: this.bodies.indexOf(plane) } : null)
    );
  }

  /** @param {Ray} ray @param {boolean} isProbe */
  begin(ray, isProbe) {
    const hit = this.pick(ray);
    if (!hit) return null;
    const { link, controls } = this;
    const [point, facing] = [hit.point, this.viewer.camera.forward];
    this.#size = diagonal(this.bodies[hit.body]);
    /** @param {Ray} now */
    const aim = (now) => {
      const depth = isProbe ? (controls.depth.slider.valueAsNumber / 100) * this.#size : 0;
      link.aim(add(meet(now, point, facing) ?? point, scale(now.direction, depth)));
    };
    const strength = 10 ** controls.strength.slider.valueAsNumber;
    link.send({ run: true });
    link.send(
      isProbe
        ? { touch: { body: hit.name, point, along: ray.direction } }
        : { grab: { body: hit.name, point, strength } },
    );
    aim(ray);
    return {
      move: (/** @type {unknown} */ _, /** @type {Ray} */ now) => aim(now),
      end: () => void link.send("release"),
    };
  }

  /** @param {import("./link.js").Tool | null} tool */
  show(tool) {
    write(this.force, tool ? `${tool.radius ? "probe" : "hand"} ${quantity(length(tool.force), "N")}` : "");
    if (!tool) return this.viewer.setOverlay("tool", null);
    const { point, aim, force, radius, limit = 1 } = tool;
    const thin = 0.002 * this.viewer.camera.distance;
    const spheres = [
      { center: point, radius: radius ?? 3 * thin, color: radius ? PROXY : HAND },
      { center: aim, radius: 2 * thin, color: HAND },
    ];
    // The square root keeps a light touch visible beside the greatest force.
    const reach = (0.6 * this.#size * Math.sqrt(length(force) / limit)) / length(force);
    const arrows =
      radius && length(force) > 0
        ? [{ from: point, to: add(point, scale(force, reach)), radius: 1.5 * thin, color: FORCE }]
        : [];
    this.viewer.setOverlay("tool", {
      spheres,
      lines: [{ from: point, to: aim, radius: thin / 2, color: HAND }],
      arrows,
      onTop: true,
    });
  }
}

/** @param {number[]} pose @param {number[]} own @returns {Vector} */
function turned(pose, own) {
  const along = (/** @type {number} */ row) =>
    pose[row] * own[0] + pose[3 + row] * own[1] + pose[6 + row] * own[2];
  return [along(0), along(1), along(2)];
}

/** Of the box around a body of the model. @param {import("../types.js").BodyModel} body */
function diagonal(body) {
  const points = (body.surface ?? body.nodes)?.positions ?? [];
  const extent = (/** @type {number} */ axis) => {
    let [low, high] = [Infinity, -Infinity];
    for (let at = axis; at < points.length; at += 3)
      [low, high] = [Math.min(low, points[at]), Math.max(high, points[at])];
    return high - low + (body.surface ? 0 : 2 * (body.nodes?.radii[0] ?? 0));
  };
  return Math.hypot(extent(0), extent(1), extent(2));
}
