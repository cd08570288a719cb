/** The edge that a point should stick to. It runs in the browser, since it follows the pointer. */
/** @import {Point} from "../../model/types.js" */

/** A step in colour, out of 255, below which there is no edge to stick to. */
const FAINTEST = 12;

/**
 * The pixel corner within `reach` at which contrast, marked down by distance, is greatest; or the
 * point itself if all around it is flat.
 * @param {{data: ArrayLike<number>, width: number, height: number}} image  RGBA.
 * @param {Point} point
 * @param {number} reach
 * @returns {Point}
 */
export function nearestEdge(image, point, reach) {
  let [best, bestScore] = [point, FAINTEST];
  for (let y = 1; y < image.height; y++) {
    for (let x = 1; x < image.width; x++) {
      const far = Math.hypot(x - point[0], y - point[1]) / reach;
      const score = far > 1 ? 0 : contrast(image, x, y) * (1 - 0.7 * far * far);
      if (score > bestScore) [best, bestScore] = [[x, y], score];
    }
  }
  return best;
}

/** The size of the colour gradient over the four pixels that meet at a corner.
 * @param {{data: ArrayLike<number>, width: number}} image @param {number} x @param {number} y */
function contrast({ data, width }, x, y) {
  let sum = 0;
  for (let channel = 0; channel < 3; channel++) {
    const below = 4 * (y * width + x) + channel;
    const above = below - 4 * width;
    sum += (data[below] - data[above - 4]) ** 2 + (data[above] - data[below - 4]) ** 2;
  }
  return Math.sqrt(sum / 6);
}
