/** One video under two sets of labels, in step. */
import { playOverlays } from "../canvas/overlay-player.js";
import { find, pageData } from "../lib/dom.js";

const video = pageData("page-data");
const panels = [...document.querySelectorAll(".panel")].map((panel) => ({
  canvas: find("canvas", HTMLCanvasElement, panel),
  legend: find("ul", HTMLUListElement, panel),
  choice: find("select", HTMLSelectElement, panel),
  overlay: (/** @type {number} */ frame, /** @type {string} */ source) => `${video.overlays}${source}/${frame}/`,
}));
playOverlays(video, panels);
