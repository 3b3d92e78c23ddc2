// Play, pause and scrub.

import { button, control, element, select } from "../dom.js";
import { number } from "../units.js";

const SPEEDS = [0.001, 0.01, 0.1, 0.25, 0.5, 1, 2, 10, 100, 1000];
/** At first, a run is played at its own pace, unless that takes fewer or more seconds than these. */
const [SHORTEST, LONGEST] = [0.95, 60];

export class Player {
  index = 0;
  /** The time that is played, which is between frames. */
  #time = 0;
  /** @type {number | undefined} The animation frame that is asked for, while it plays. */
  #request;

  /**
   * @param {number[]} times Those of the frames.
   * @param {(index: number) => void} onFrame
   */
  constructor(times, onFrame) {
    this.times = times;
    this.onFrame = onFrame;
    this.button = button("Play", () => this.toggle());
    this.slider = Object.assign(element("input"), { type: "range", max: times.length - 1 });
    this.slider.ariaLabel = "Time";
    this.slider.addEventListener("input", () => this.go(this.slider.valueAsNumber));
    this.clock = element("output");
    this.clock.ariaLive = "off";
    const speed = select(
      "Playback speed",
      SPEEDS.map((own) => [`${own}`, `${own}×`]),
      () => {},
    );
    const span = times[times.length - 1] - times[0];
    const suited = SPEEDS.filter((own) => span / own >= SHORTEST && span / own <= LONGEST);
    this.speed = control(speed);
    this.speed.value = String(suited.findLast((own) => own <= 1) ?? suited[0] ?? 1);
    this.button.disabled = this.slider.disabled = times.length < 2;
    this.element = element("div", "player", this.button, this.slider, this.clock, speed);
    addEventListener("keydown", (event) => this.#press(event));
  }

  /**
   * Pauses at a frame.
   * @param {number} index
   */
  go(index) {
    this.pause();
    this.#show(Math.min(Math.max(index, 0), this.times.length - 1));
  }

  /**
   * Pauses at the frame that is nearest to a time.
   * @param {number} time
   */
  seek(time) {
    const gaps = this.times.map((own) => Math.abs(own - time));
    this.go(gaps.indexOf(Math.min(...gaps)));
  }

  toggle() {
    const { times } = this;
    if (this.#request !== undefined || times.length < 2) return this.pause();
    if (this.index === times.length - 1) this.#show(0);
    this.#time = times[this.index];
    this.button.textContent = "Pause";
    let last = performance.now();
    const tick = () => {
      const now = performance.now();
      // A tab that was hidden goes on from where it was.
      this.#time += Math.min((now - last) / 1000, 0.5) * Number(this.speed.value);
      last = now;
      const index = times.findLastIndex((own) => own <= this.#time);
      if (index !== this.index) this.#show(index);
      if (index === times.length - 1) this.pause();
      else this.#request = requestAnimationFrame(tick);
    };
    this.#request = requestAnimationFrame(tick);
  }

  pause() {
    if (this.#request !== undefined) cancelAnimationFrame(this.#request);
    this.#request = undefined;
    this.button.textContent = "Play";
  }

  /** @param {number} index */
  #show(index) {
    this.index = index;
    this.slider.value = String(index);
    this.slider.ariaValueText = this.clock.value = `${number(this.times[index], 5)} s`;
    this.onFrame(index);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const isTaken =
      event.target instanceof Element && event.target.matches("button, select, [type=checkbox]");
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === " " && !isTaken) this.toggle();
    else if (event.key === ",") this.go(this.index - 1);
    else if (event.key === ".") this.go(this.index + 1);
    else return;
    event.preventDefault();
  }
}
