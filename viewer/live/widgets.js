// Controls whose state the program sets as well as the user.

import { button, element } from "../dom.js";

/** @param {string} text @param {HTMLElement} control */
export function labelled(text, control) {
  control.setAttribute("aria-label", text);
  return element("label", "setting", element("span", "", text), control);
}

/** @param {string} type @param {Record<string, string>} [attributes] */
export function input(type, attributes = {}) {
  const own = document.createElement("input");
  for (const [key, value] of Object.entries({ type, ...attributes })) own.setAttribute(key, value);
  return own;
}

/** @param {string[][]} options values with their texts @param {(value: string) => void} [onChange] */
export function menu(options, onChange) {
  const own = document.createElement("select");
  offer(own, options);
  own.addEventListener("change", () => onChange?.(own.value));
  return own;
}

/**
 * Replaces a menu's options, and keeps its choice if that is still among them.
 * @param {HTMLSelectElement} own @param {string[][]} options
 */
export function offer(own, options) {
  const chosen = own.value;
  own.replaceChildren(...options.map(([value, text]) => new Option(text ?? value, value)));
  if (options.some(([value]) => value === chosen)) own.value = chosen;
}

/** @param {Element} own @param {string} text */
export function write(own, text) {
  if (own.textContent !== text) own.textContent = text;
}

/** A reading that changes too often to be read aloud. @param {string} name */
export function gauge(name) {
  return Object.assign(element("output", "gauge"), { ariaLabel: name, ariaLive: "off" });
}

/** Buttons of which one is pressed. */
export class Choice {
  /** @param {string[]} names @param {(name: string) => void} onChange */
  constructor(names, onChange) {
    this.onChange = onChange;
    this.buttons = names.map((name) => button(name, () => this.choose(name)));
    this.element = element("div", "row choice", ...this.buttons);
    this.value = names[0];
    this.#mark();
  }

  /** @param {string} name */
  choose(name) {
    this.value = name;
    this.#mark();
    this.onChange(name);
  }

  #mark() {
    for (const own of this.buttons) own.setAttribute("aria-pressed", String(own.textContent === this.value));
  }
}

/** Messages over the picture, one of each kind. A click puts one away. */
export class Messages {
  element = element("div", "messages");
  /** @type {Map<string, HTMLElement>} */
  #shown = new Map();

  /** @param {string} kind @param {string | null} text */
  tell(kind, text) {
    const old = this.#shown.get(kind);
    if ((old?.textContent ?? null) === text && (kind !== "refusal" || old?.isConnected)) return;
    old?.remove();
    this.#shown.delete(kind);
    if (text === null) return;
    const box = element("p", "alert", text);
    box.setAttribute("role", "alert");
    box.addEventListener("click", () => getSelection()?.isCollapsed && box.remove());
    this.#shown.set(kind, box);
    this.element.append(box);
  }
}
