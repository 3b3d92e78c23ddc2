// The page's side of the talk with the program. Commands arrive in the order in which they are sent.

import { decode } from "../packet.js";

/**
 * @typedef {number[]} Vector
 * @typedef {{ position: Vector, radius: number, fixed: boolean }} Node
 * @typedef {{ nodes: [number, number], articulated: boolean }} Beam
 * @typedef {{ name: string, nodes: Node[], links: Beam[], plane: Vector | null, filled: boolean,
 *   skinned: boolean, material: string | null }} Skeleton
 * @typedef {{ names: string[], planes: string[], skeletons: Skeleton[], warnings: string[] }} Outline
 * @typedef {{ point: Vector, aim: Vector, force: Vector, radius?: number, limit?: number }} Tool
 * @typedef {{ stiffness: number, young: number | null, friction: number }} Tuning
 * @typedef {{ time: number, running: boolean, pace: number | null, gravity: boolean, bodies: Tuning[],
 *   tool: Tool | null, failure: string | null, slip: string | null }} Play
 * @typedef {{ scene: number, frame: number, file: string, unsaved: boolean, history: [boolean, boolean],
 *   fault: string | null, play: Play | null, outline: Outline | null }} State
 * @typedef {(state: State, model: import("../types.js").Model | null,
 *   frame: import("../types.js").Frame | null) => void} Listener
 */

const RETRY_MS = 1000;

/** @param {unknown} command @returns {Promise<[any, ArrayBuffer, ArrayBuffer]>} */
async function call(command) {
  const response = await fetch("call", { method: "POST", body: JSON.stringify(command) });
  if (!response.ok) throw new Error(await response.text());
  const bytes = await response.arrayBuffer();
  let at = 0;
  const part = () => {
    const start = at + 4;
    at = start + new DataView(bytes).getUint32(at, true);
    return bytes.slice(start, at);
  };
  return [JSON.parse(new TextDecoder().decode(part())), part(), part()];
}

export class Link {
  /** The number of the scene that is shown. */
  scene = 0;
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  /** @type {{ point: Vector } | null} */
  #aim = null;
  /** @type {(() => void)[]} */
  #waiting = [];

  /** @param {(kind: string, text: string | null) => void} tell */
  constructor(tell) {
    this.tell = tell;
  }

  /**
   * Gives the answer, or null if the command was refused, which the page is told of.
   * @param {unknown} command
   * @returns {Promise<any>}
   */
  send(command) {
    this.#aim = null;
    const answer = this.#queue.then(() => this.#ask(command));
    this.#queue = answer;
    return answer;
  }

  /** Like `send`, but waits until the changed scene is shown. @param {unknown} command */
  async change(command) {
    const answer = await this.send(command);
    while (answer && this.scene < answer.scene) {
      await new Promise((resolve) => this.#waiting.push(() => resolve(null)));
    }
    return answer !== null;
  }

  /** An aim that is still waiting is replaced. @param {Vector} point */
  aim(point) {
    if (this.#aim) {
      this.#aim.point = point;
      return;
    }
    const aim = (this.#aim = { point });
    this.#queue = this.#queue.then(() => {
      if (this.#aim === aim) this.#aim = null;
      return call({ aim: aim.point }).catch(() => null);
    });
  }

  /** @param {unknown} command */
  async #ask(command) {
    const [answer] = await call(command).catch((/** @type {Error} */ cause) => [{ error: cause.message }]);
    if (command !== "release" && command !== "files") this.tell("refusal", answer.error ?? null);
    return answer.error ? null : answer;
  }

  /** Asks for one state after another, no faster than they are drawn. @param {Listener} listener */
  async watch(listener) {
    for (let frame = 0; ;) {
      const parts = await call({ watch: { scene: this.scene, frame } }).catch(() => null);
      this.tell(
        "link",
        parts
          ? null
          : "pliant live does not answer. If it has ended, start it again and open its new address.",
      );
      if (!parts) {
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        continue;
      }
      const [state, ...packets] = parts;
      const [model, moment] = packets.map((own) => (own.byteLength ? decode(own) : null));
      [this.scene, frame] = [state.scene, state.frame];
      listener(state, model, moment);
      this.#waiting.splice(0).forEach((wake) => wake());
      await new Promise(requestAnimationFrame);
    }
  }
}
