/** The line above the timeline, which is dragged, or moved with the arrow keys, to give it room. */
import { LANE, RULER } from "../../canvas/lanes.js";
import { clamp } from "../../model/geometry.js";

const STARTING_SHARE = 0.26;

/** @param {HTMLElement} divider @param {HTMLElement} timeline @param {number} lanes  To start with. */
export function mountDivider(divider, timeline, lanes) {
  /** @param {number} pixels */
  const resize = (pixels) => {
    const height = Math.round(clamp(pixels, RULER + LANE, innerHeight * 0.65));
    timeline.style.setProperty("--chosen-height", `${height}px`);
    divider.ariaValueNow = String(Math.round((100 * height) / innerHeight));
  };
  resize(RULER + LANE * Math.min(Math.max(lanes, 3), Math.floor((innerHeight * STARTING_SHARE - RULER) / LANE)));
  divider.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    divider.setPointerCapture(event.pointerId);
  });
  divider.addEventListener("pointermove", ({ pointerId, clientY }) => {
    if (divider.hasPointerCapture(pointerId)) resize(innerHeight - clientY);
  });
  divider.addEventListener("keydown", (event) => {
    const by = { ArrowUp: LANE, ArrowDown: -LANE }[event.key];
    if (!by) return;
    event.stopPropagation();
    resize(timeline.clientHeight + by);
  });
}
