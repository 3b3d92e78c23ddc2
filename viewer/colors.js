// Colours, as red, green and blue from 0 to 1, that people with a colour deficiency can tell apart.

/** @type {(hex: number) => number[]} */
const rgb = (hex) => [16, 8, 0].map((shift) => ((hex >> shift) & 255) / 255);

/** Viridis, by Stéfan van der Walt and Nathaniel Smith (CC0), at even steps. */
export const VIRIDIS = [
  0x440154, 0x48186a, 0x472d7b, 0x424086, 0x3b528b, 0x33638d, 0x2c728e, 0x26828e, 0x21918c,
  0x1fa088, 0x28ae80, 0x3fbc73, 0x5ec962, 0x84d44b, 0xaddc30, 0xd8e219, 0xfde725,
].map(rgb);

/** For curves: Okabe and Ito's set, with grey for yellow. */
export const CURVES = [
  0x0072b2, 0xd55e00, 0x009e73, 0x222222, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x888888,
].map(rgb);

/** For bodies, when no field is shown. */
export const BODIES = [
  0x6f9fd0, 0xe3a45f, 0x6fb9a0, 0xd08f9f, 0xa79ad1, 0xd6c56d, 0x84bfd6, 0xc48a6a,
].map(rgb);

/** For what has no value of the field. */
export const NEUTRAL = rgb(0xc3c8cf);
export const INK = rgb(0x1c2430);
export const FORCE = rgb(0xe8501a);
export const TARGET = rgb(0xd1499b);
export const BONE = rgb(0xf3ead2);

/** @param {number} share From 0 to 1. */
export function viridis(share) {
  const place = Math.min(Math.max(share || 0, 0), 1) * (VIRIDIS.length - 1);
  const at = Math.min(Math.floor(place), VIRIDIS.length - 2);
  return VIRIDIS[at].map((own, part) => own + (place - at) * (VIRIDIS[at + 1][part] - own));
}

/** @param {number[]} color */
export function css(color) {
  return `rgb(${color.map((part) => Math.round(255 * part)).join(" ")})`;
}
