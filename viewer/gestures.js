// The mouse, fingers and keys, on the picture.

/** @import { Viewer, Drag } from "./viewer.js" */

/** A pointer that strays no further than this, in pixels, clicks. */
const SLACK = 4;
/** @type {Record<string, number[] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** @type {Record<string, number | undefined>} */
const ZOOMS = { "+": 0.8, "=": 0.8, "-": 1.25 };

/** @param {Viewer} viewer */
export function listen(viewer) {
  const { canvas, camera } = viewer;
  /** @type {Map<number, number[]>} Where each pointer that is down was last. */
  const pointers = new Map();
  /** @type {{id: number, drag: Drag} | null} */
  let taken = null;
  let strayed = 0;

  canvas.addEventListener("pointerdown", (event) => {
    if (taken) return;
    canvas.setPointerCapture(event.pointerId);
    const isFirst = pointers.size === 0 && event.button === 0;
    const drag = isFirst && viewer.onDrag(event, viewer.ray(event));
    if (drag) taken = { id: event.pointerId, drag };
    else pointers.set(event.pointerId, viewer.place(event));
    strayed = isFirst ? 0 : Infinity;
  });

  canvas.addEventListener("pointermove", (event) => {
    if (taken?.id === event.pointerId) return taken.drag.move(event, viewer.ray(event));
    const [last, now] = [pointers.get(event.pointerId), viewer.place(event)];
    if (!last) return taken ? undefined : viewer.onHover(event, viewer.ray(event));
    const [right, down] = [now[0] - last[0], now[1] - last[1]];
    strayed += Math.hypot(right, down) * canvas.clientHeight;
    pointers.set(event.pointerId, now);
    if (strayed <= SLACK) return;
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (other) {
      const apart = (/** @type {number[]} */ own) =>
        Math.hypot(own[0] - other[0], own[1] - other[1]);
      camera.pan(right / 2, down / 2);
      const middle = [(now[0] + other[0]) / 2, (now[1] + other[1]) / 2];
      camera.zoom(apart(last) / apart(now) || 1, viewer.size, middle[0], middle[1]);
    } else if (event.buttons & 6 || event.shiftKey) camera.pan(right, down);
    else camera.orbit(right, down);
    viewer.moved();
  });

  /** @param {PointerEvent} event */
  const release = (event) => {
    if (taken?.id === event.pointerId) {
      const { drag } = taken;
      taken = null;
      drag.end(event, viewer.ray(event));
    } else if (pointers.delete(event.pointerId) && event.type === "pointerup" && strayed <= SLACK) {
      viewer.read(viewer.pick(viewer.ray(event)));
    }
  };
  canvas.addEventListener("pointerup", release);
  canvas.addEventListener("pointercancel", release);
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());

  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 5 : 1);
      const [right, down] = viewer.place(event);
      camera.zoom(Math.exp(pixels / 600), viewer.size, right, down);
      viewer.moved();
    },
    { passive: false },
  );

  canvas.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [arrow, zoom] = [ARROWS[event.key], ZOOMS[event.key]];
    if (arrow) camera[event.shiftKey ? "pan" : "orbit"](0.04 * arrow[0], 0.04 * arrow[1]);
    else if (zoom) camera.zoom(zoom, viewer.size);
    else if (event.key === "f") viewer.fit();
    else if (event.key === "Enter") viewer.read(viewer.pick(camera.ray(0, 0)));
    else if (event.key === "Escape") return viewer.read(null);
    else return;
    if (arrow || zoom) viewer.moved();
    event.preventDefault();
  });
}
