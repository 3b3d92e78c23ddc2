// The space in which a scene plays: what the camera is fitted to, and the section plane moves in.

import { pick } from "./picking.js";
import { quantity } from "./units.js";
import { Bounds, normalize, sub } from "./vector.js";

/** @import { Body } from "./body.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Picture } from "./renderer.js" */
/** @import { Frame } from "./types.js" */

/** It is measured in at most about this many frames of a run. */
const MOST_SURVEYED = 40;
/** It grows to at most this many times its first size. Or what flies off would make all a dot. */
const MOST_GROWTH = 6;
/** The heights above the horizon that a first view may have, and the bodies that judge them. */
const [ELEVATIONS, MOST_JUDGES] = [[0.45, 0.7, 0.95], 8];
/** With more than this, judging would hold up the first picture. */
const MOST_TRIANGLES = 100_000;

export class Stage {
  bounds = new Bounds();
  /** @type {number[]} Points that the camera must see. */
  outline = [];
  /** The side of each axis that a section cuts away. */
  #sides = [1, -1, 1];

  /**
   * Makes it hold the bodies through some frames.
   * @param {Body[]} bodies
   * @param {Frame[]} frames
   */
  survey(bodies, frames) {
    const stride = Math.ceil(frames.length / MOST_SURVEYED);
    const outlines = frames
      .filter((_, at) => at % stride === 0 || at === frames.length - 1)
      .map((frame) => {
        bodies.forEach((body) => body.show(frame.bodies[body.index], 1));
        return bodies.flatMap((body) => body.bounds.corners);
      });
    const limit = MOST_GROWTH * new Bounds().grow(outlines[0] ?? []).radius;
    [this.bounds, this.outline] = [new Bounds(), []];
    for (const points of outlines) {
      if (new Bounds().grow(this.bounds.corners).grow(points).radius > limit) break;
      this.bounds.grow(points);
      this.outline = this.outline.concat(points);
    }
  }

  /**
   * Makes it a ball.
   * @param {number[]} center
   * @param {number} radius
   */
  surround(center, radius) {
    this.bounds = new Bounds().grow(center, [radius / Math.sqrt(3)]);
    this.outline = new Bounds().grow(center, [radius]).corners;
  }

  /**
   * Has the camera see these bodies, as they are now, and takes them in if they have left.
   * @param {Body[]} bodies
   */
  frame(bodies) {
    this.outline = bodies.flatMap((body) => body.bounds.corners);
    this.bounds.grow(this.outline);
  }

  /**
   * Has sections face one who looks this way.
   * @param {number[]} forward
   */
  openTo(forward) {
    this.#sides = forward.map((own) => (own > 0 ? -1 : 1));
  }

  /** @param {{axis: string, depth: number, isFlipped: boolean}} settings */
  plane({ axis, depth, isFlipped }) {
    const [at, { low, high, radius, isEmpty }] = [Number(axis), this.bounds];
    if (!axis || isEmpty) return null;
    const place = low[at] + (depth * 1.002 - 0.001) * (high[at] - low[at]);
    const sign = this.#sides[at] * (isFlipped ? -1 : 1);
    return {
      normal: [0, 1, 2].map((own) => (own === at ? sign : 0)),
      // A little aside, since faces of a symmetric mesh often lie in its middle plane.
      offset: sign * place - 2e-5 * radius,
      name: `${"xyz"[at]} = ${quantity(Math.abs(place) < 1e-4 * radius ? 0 : place, "m", 3)}`,
    };
  }
}

/**
 * Raises the camera for as long as that brings bodies out from behind colliders, as in a bowl.
 * Returns whether rigid bodies then hide every solid, as in a press.
 * @param {Camera} camera
 * @param {Picture} picture
 * @param {number[]} outline
 */
export function chooseView(camera, { shown }, outline) {
  const sizes = shown.map(({ body }) => (body.model.surface?.triangles.length ?? 0) / 3);
  if (sizes.reduce((sum, own) => sum + own, 0) > MOST_TRIANGLES) return false;
  const among = (/** @type {string[]} */ kinds) =>
    shown.filter(({ body }) => kinds.includes(body.model.kind));
  /** @type {(elevation: number, kinds: string[], walls: string[]) => boolean[]} */
  const areHidden = (elevation, kinds, walls) => {
    camera.elevation = elevation;
    camera.fit(outline);
    const origin = camera.eye;
    return among(kinds)
      .slice(0, MOST_JUDGES)
      .map((own) => {
        const direction = normalize(sub(own.body.bounds.center, origin));
        return walls.includes(
          pick({ origin, direction }, [...among(walls), own], null)?.kind ?? "",
        );
      });
  };
  const counts = ELEVATIONS.map(
    (own) => areHidden(own, ["solid", "rigid", "skeleton"], ["collider"]).filter(Boolean).length,
  );
  const best = ELEVATIONS[counts.indexOf(Math.min(...counts))];
  const solids = areHidden(best, ["solid"], ["rigid", "collider"]);
  return solids.length > 0 && solids.every(Boolean);
}
