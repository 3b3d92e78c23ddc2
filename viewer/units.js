// Numbers for people.

const PREFIXES = ["p", "n", "µ", "m", "", "k", "M", "G", "T"];

/**
 * @param {number} value
 * @param {number} [digits]
 */
export function number(value, digits = 4) {
  const size = Math.abs(value);
  const rounded = Number(value.toPrecision(digits));
  const text = size && (size < 1e-4 || size >= 1e7) ? rounded.toExponential() : String(rounded);
  return text.replace("-", "−");
}

/**
 * The unit with the prefix that suits a value, and how large that unit is. A pure number has none.
 * @param {number} value
 * @param {string} unit
 * @returns {[string, number]}
 */
export function prefixed(value, unit) {
  if (!unit || !value || !Number.isFinite(value)) return [unit, 1];
  const power = Math.min(Math.max(Math.floor(Math.log10(Math.abs(value) * 1.00005) / 3), -4), 4);
  return [PREFIXES[power + 4] + unit, 1000 ** power];
}

/**
 * Such as "1.234 kN".
 * @param {number} value
 * @param {string} unit
 * @param {number} [digits]
 */
export function quantity(value, unit, digits) {
  const [name, size] = prefixed(value, unit);
  return `${number(value / size, digits)} ${name}`.trim();
}

/**
 * The least of 1, 2 or 5 times a power of ten that is not below a value.
 * @param {number} value
 */
export function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((step) => step * power >= value * (1 - 1e-9)) ?? 10);
}

/**
 * Round values from `low` to `high`, in at most `count` steps.
 * @param {number} low
 * @param {number} high
 * @param {number} count
 */
export function ticks(low, high, count) {
  if (!(high > low)) return [low];
  const step = roundUp((high - low) / count);
  const [first, last] = [Math.ceil(low / step - 1e-6), Math.floor(high / step + 1e-6)];
  return Array.from({ length: last - first + 1 }, (_, at) => (first + at) * step + 0);
}
