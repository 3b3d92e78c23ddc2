// Elements. A string is only ever put in as text.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} [className]
 * @param {(Node | string)[]} children
 */
export function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {string} label
 * @param {() => void} onClick
 */
export function button(label, onClick) {
  const made = element("button", "", label);
  made.type = "button";
  made.addEventListener("click", () => onClick());
  return made;
}

/**
 * @param {string} label
 * @param {boolean} checked
 * @param {(checked: boolean) => void} onChange
 */
export function checkbox(label, checked, onChange) {
  const input = Object.assign(element("input"), { type: "checkbox", checked });
  input.addEventListener("change", () => onChange(input.checked));
  return element("label", "check", input, element("span", "", label));
}

/**
 * @param {string} label
 * @param {string[][]} options Each a value and its text.
 * @param {(value: string) => void} onChange
 */
export function select(label, options, onChange) {
  const input = element("select", "", ...options.map(([value, text]) => new Option(text, value)));
  input.addEventListener("change", () => onChange(input.value));
  return labelled(label, input);
}

/**
 * @param {string} label
 * @param {number} min
 * @param {number} max
 * @param {number} value
 * @param {(value: number) => void} onInput
 */
export function slider(label, min, max, value, onInput) {
  const input = Object.assign(element("input"), { type: "range", min, max, step: "any" });
  input.value = String(value);
  input.addEventListener("input", () => onInput(input.valueAsNumber));
  return labelled(label, input);
}

/**
 * The control in a label that was made here.
 * @param {HTMLLabelElement} label
 */
export function control(label) {
  return /** @type {HTMLInputElement} */ (label.querySelector("input, select"));
}

/**
 * A dot of a colour.
 * @param {string} color
 */
export function swatch(color) {
  const made = element("i", "swatch");
  made.style.background = color;
  return made;
}

/**
 * @param {string} label
 * @param {HTMLElement} input
 */
function labelled(label, input) {
  input.setAttribute("aria-label", label);
  return element("label", "setting", element("span", "", label), input);
}
