/** Where the video lies on the screen: screen = video × scale + offset. */
import { clamp } from "../model/geometry.js";
/** @import {Point} from "../model/types.js" */

const MARGIN = 12;
const LARGEST_SCALE = 40;
const ALWAYS_IN_VIEW = 60;

export class Viewport {
  scale = 1;
  x = 0;
  y = 0;
  /** Whether it follows the size of the window, as it does until the user zooms or pans. */
  fitted = true;
  /** @type {Point} */
  room = [1, 1];

  /** @param {number} width @param {number} height  Of the video. */
  constructor(width, height) {
    this.width = width;
    this.height = height;
  }

  get #fittingScale() {
    const [width, height] = this.room.map((side) => Math.max(side - 2 * MARGIN, MARGIN));
    return Math.min(width / this.width, height / this.height);
  }

  /** @param {number} width @param {number} height */
  resize(width, height) {
    this.room = [width, height];
    if (this.fitted) this.fit();
  }

  fit() {
    this.scale = this.#fittingScale;
    this.x = (this.room[0] - this.width * this.scale) / 2;
    this.y = (this.room[1] - this.height * this.scale) / 2;
    this.fitted = true;
  }

  /** Zooms, keeping what is under a point of the screen where it is.
   * @param {number} factor @param {Point} [around] */
  zoom(factor, around = [this.room[0] / 2, this.room[1] / 2]) {
    const [x, y] = this.toVideo(around);
    this.scale = clamp(this.scale * factor, this.#fittingScale / 2, Math.max(LARGEST_SCALE, this.#fittingScale));
    this.pan(around[0] - x * this.scale - this.x, around[1] - y * this.scale - this.y);
  }

  /** @param {number} dx @param {number} dy */
  pan(dx, dy) {
    this.x = clamp(this.x + dx, ALWAYS_IN_VIEW - this.width * this.scale, this.room[0] - ALWAYS_IN_VIEW);
    this.y = clamp(this.y + dy, ALWAYS_IN_VIEW - this.height * this.scale, this.room[1] - ALWAYS_IN_VIEW);
    this.fitted = false;
  }

  /** @param {Point} point @returns {Point} */
  toScreen([x, y]) {
    return [x * this.scale + this.x, y * this.scale + this.y];
  }

  /** @param {Point} point @returns {Point} */
  toVideo([x, y]) {
    return [(x - this.x) / this.scale, (y - this.y) / this.scale];
  }

  /** The nearest point of the picture. @param {Point} point @returns {Point} */
  confine([x, y]) {
    return [clamp(x, 0, this.width), clamp(y, 0, this.height)];
  }
}
