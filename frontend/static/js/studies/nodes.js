/** A node's loop, and its rate in words. */
import { h } from "../lib/dom.js";
import { counted, twoPlaces } from "../lib/words.js";
import { Loop, sheetClip } from "./loop.js";

/**
 * @typedef {object} Node A row of the API's tree.
 * @property {number} id
 * @property {number | null} parent
 * @property {number} depth
 * @property {string} cut
 * @property {boolean} temporal
 * @property {string} label
 * @property {number} side
 * @property {number[]} frames
 * @property {number} hz
 * @property {string} state
 * @property {string} result
 * @property {number | null} probability
 * @property {string} confirmation
 * @property {boolean} pruned
 * @property {boolean} extended
 * @property {number} right
 * @property {number} wrong
 * @property {number} ungraded
 * @property {number} in_flight
 * @property {number | null} rate
 * @property {[number, number] | null} interval
 * @property {boolean} exploratory
 * @property {boolean} fresh_panel
 */

/** @type {Record<string, string>} */
export const RESULTS = { minimal: "Minimal video", floor: "At the size floor", single_frame: "Single frame" };

/** @param {Node} node */
export async function clipOf(node) {
  const response = await fetch(`/api/v1/nodes/${node.id}/sheet/`);
  return sheetClip(await response.blob(), node.frames.length, node.hz);
}

/** @param {Node} node */
export function playingCanvas(node) {
  const canvas = h("canvas", { width: 100, height: 100, "aria-hidden": "true" });
  clipOf(node).then(
    (clip) => {
      Object.assign(canvas, { width: clip.width, height: clip.height });
      return new Loop(canvas, clip);
    },
    () => (canvas.title = "The clip did not load."),
  );
  return canvas;
}

/** @param {Node} node */
export const answersOf = (node) => node.right + node.wrong + node.ungraded;

/** @param {Node} node */
export const sizeOf = (node) => `${node.side} px, ${counted(node.frames.length, "frame")}`;

/**
 * While answers wait for a grader there is no rate, only the range in which it will fall.
 * @param {Node} node
 */
export function rateOf(node) {
  const total = answersOf(node);
  if (node.rate === null && !total) return "–";
  const range = [node.right, node.right + node.ungraded].map((count) => twoPlaces(count / total));
  return (node.rate === null ? range.join("–") : twoPlaces(node.rate)) + (node.exploratory ? "†" : "");
}
