/** What every canvas of the editor needs: sharp pixels, and colours that tell things apart. */

const TRACK_COLOURS = [
  ...["#ffb020", "#38bdf8", "#f472b6", "#4ade80", "#a78bfa", "#fb7a5c"],
  ...["#2dd4bf", "#e4e03c", "#7c9cff", "#e879f9", "#a3e635", "#f9a8a8"],
];
const ACTION_COLOURS = [
  ...["#f6c177", "#d7b49e", "#f5a3b7", "#8fd3f4", "#c4b5fd"],
  ...["#f3e37c", "#86e0a8", "#9db8ff", "#c5cbd6", "#7fe0d6", "#f0abfc"],
];

export const TYPEFACE = getComputedStyle(document.body).fontFamily;

/** Whether this is worked with a finger, and so probably has no keys. */
export const BY_TOUCH = matchMedia("(pointer: coarse)").matches;

/** How near a press must come to a point to hit it, in screen pixels. */
export const REACH = BY_TOUCH ? 18 : 8;

/** Dark enough to read on every track and action colour. */
export const INK = "#11141a";

/** @param {number} id */
export const trackColour = (id) => TRACK_COLOURS[(id - 1) % TRACK_COLOURS.length];

/** @param {number} index  The action's place in the taxonomy, or -1 if it has none. */
export const actionColour = (index) => (index < 0 ? "#ff6b6b" : ACTION_COLOURS[index % ACTION_COLOURS.length]);

/** A cleared context that is drawn on in CSS pixels.
 * @param {HTMLCanvasElement} canvas @param {number} width @param {number} height */
export function freshContext(canvas, width, height) {
  const [across, down] = [width, height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) [canvas.width, canvas.height] = [across, down];
  const ctx = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  ctx.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  ctx.clearRect(0, 0, width, height);
  return ctx;
}
