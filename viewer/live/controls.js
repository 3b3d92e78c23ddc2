// Motion, gravity, stiffness and friction, and the readings above the picture.

import { button, element } from "../dom.js";
import { quantity } from "../units.js";
import { gauge, input, labelled, menu, offer, write } from "./widgets.js";

/** @typedef {import("./link.js").State} State */

/** @param {number} value */
const short = (value) => String(Number(value.toPrecision(3)));

/** A slider with its reading. */
class Dial {
  /**
   * @param {string} name @param {number[]} range the least, the most and the step
   * @param {(value: number) => Promise<unknown>} onChange
   */
  constructor(name, [min, max, step], onChange) {
    this.slider = input("range", { min: `${min}`, max: `${max}`, step: `${step}`, value: "0" });
    this.reading = element("output", "note");
    this.element = labelled(name, this.slider);
    this.element.append(this.reading);
    this.isBusy = false;
    // One change at a time is under way, and the last is never lost.
    this.slider.addEventListener("input", async () => {
      if (this.isBusy) return;
      this.isBusy = true;
      for (let sent = NaN; sent !== this.slider.valueAsNumber;)
        await onChange((sent = this.slider.valueAsNumber));
      this.isBusy = false;
    });
  }

  /** @param {number | null} value null if it does not apply @param {string} text */
  show(value, text) {
    this.slider.disabled = value === null;
    if (!this.isBusy && !this.slider.matches(":active")) this.slider.valueAsNumber = value ?? 0;
    write(this.reading, text);
  }
}

export class Controls {
  /** @type {State | null} */
  #state = null;
  /** @type {{ name: string, kind: string }[]} */
  #bodies = [];

  /**
   * @param {import("../viewer.js").Viewer} viewer @param {import("./link.js").Link} link
   * @param {() => void} onMove called before the world is set going
   */
  constructor(viewer, link, onMove) {
    this.play = button("Play", () => {
      const running = !this.#state?.play?.running;
      if (running) onMove();
      link.send({ run: running });
    });
    this.play.classList.add("play");
    this.step = button("Step", () => {
      onMove();
      link.send({ run: false });
      link.send("step");
    });
    this.reset = button("Reset", () => link.send("reset"));
    this.gravity = button("Gravity", () => link.send({ gravity: !this.#state?.play?.gravity }));
    this.bar = element("div", "row", this.play, this.step, this.reset, this.gravity);

    this.time = gauge("Time");
    this.pace = gauge("Real-time factor");
    viewer.header.append(this.time, this.pace);

    this.body = menu([], () => this.#showTuning());
    const chosen = () => this.body.value || null;
    this.stiffness = new Dial("Stiffness", [-3, 3, 0.05], (own) =>
      link.send({ stiffness: [chosen(), 10 ** own] }),
    );
    this.friction = new Dial("Friction", [0, 2, 0.01], (own) => link.send({ friction: [chosen(), own] }));
    this.strength = new Dial("Hand", [-1, 3, 0.1], async (own) =>
      this.strength.show(own, `× ${short(10 ** own)}`),
    );
    this.depth = new Dial("Probe depth", [0, 50, 1], async (own) =>
      this.depth.show(own, `${own}% of the body`),
    );
    this.strength.show(0, "× 1");
    this.depth.show(10, "10% of the body");
    this.warnings = element("div", "stack");
    this.panel = viewer.addPanel("Simulation");
    const dials = [this.stiffness, this.friction, this.strength, this.depth].map((own) => own.element);
    this.panel.append(labelled("Body", this.body), ...dials, this.warnings);
  }

  /** @param {{ name: string, kind: string }[]} bodies @param {string[]} warnings */
  setScene(bodies, warnings) {
    this.#bodies = bodies;
    offer(this.body, [["", "All bodies"], ...bodies.map((own) => [own.name])]);
    this.warnings.replaceChildren(...warnings.map((text) => element("p", "warning", text)));
  }

  /** @param {State} state */
  show(state) {
    const { play } = (this.#state = state);
    write(this.play, play?.running ? "Pause" : "Play");
    for (const own of [this.play, this.step, this.gravity]) own.toggleAttribute("disabled", !play);
    this.gravity.setAttribute("aria-pressed", String(play?.gravity ?? false));
    write(this.time, play ? `${play.time.toFixed(3)} s` : "");
    const pace = play?.pace
      ? `${play.pace < 0.1 ? play.pace.toPrecision(2) : play.pace.toFixed(2)} × real time`
      : "";
    write(this.pace, play && !play.running ? "paused" : pace);
    this.#showTuning();
  }

  #showTuning() {
    const tunings = this.#state?.play?.bodies ?? [];
    const chosen = this.#bodies
      .map((own, index) => ({ ...own, ...tunings[index] }))
      .filter((own, index) => tunings[index] && [own.name, ""].includes(this.body.value));
    const soft = chosen.filter((own) => ["solid", "skeleton"].includes(own.kind));
    /** @param {number[]} values */
    const shared = (values) => ([...new Set(values.map(short))].length === 1 ? short(values[0]) : "various");
    const young = soft.length === 1 && soft[0].young ? `, ${quantity(soft[0].young, "Pa")}` : "";
    if (soft.length)
      this.stiffness.show(
        Math.log10(soft[0].stiffness),
        `× ${shared(soft.map((own) => own.stiffness))}${young}`,
      );
    else this.stiffness.show(null, chosen.length ? "rigid" : "");
    this.friction.show(
      chosen[0]?.friction ?? null,
      chosen.length ? shared(chosen.map((own) => own.friction)) : "",
    );
  }
}
