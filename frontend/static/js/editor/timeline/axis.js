/** Which frames the timeline shows. Frame N is the cell from N to N + 1. */
import { clamp } from "../../model/geometry.js";

const WIDEST_FRAME = 36;
const PADDING = 10;

export class Axis {
  /** In pixels. */
  width = 1;

  /** @param {number} first @param {number} last */
  constructor(first, last) {
    this.first = first;
    this.total = last - first + 1;
    this.start = first;
    this.length = this.total;
  }

  /** Pixels to a frame. */
  get cell() {
    return Math.max(this.width - 2 * PADDING, 1) / this.length;
  }

  /** @param {number} frame  Its left edge; add a half for its middle. */
  x(frame) {
    return PADDING + (frame - this.start) * this.cell;
  }

  /** @param {number} x */
  position(x) {
    return this.start + (x - PADDING) / this.cell;
  }

  /** @param {number} x */
  frameAt(x) {
    return clamp(Math.floor(this.position(x)), this.first, this.first + this.total - 1);
  }

  /** @param {number} factor @param {number} around  The position that stays where it is. */
  zoom(factor, around) {
    const length = clamp(this.length / factor, Math.min(this.total, this.width / WIDEST_FRAME), this.total);
    const start = around - ((around - this.start) * length) / this.length;
    this.length = length;
    this.scroll(start - this.start);
  }

  /** @param {number} frames */
  scroll(frames) {
    this.start = clamp(this.start + frames, this.first, this.first + this.total - this.length);
  }

  /** Turns the page, if a frame has left it. @param {number} frame */
  reveal(frame) {
    if (frame < this.start) this.scroll(frame - 0.9 * this.length - this.start);
    else if (frame + 1 > this.start + this.length) this.scroll(frame - 0.1 * this.length - this.start);
  }

  /** A round number of frames between marks that are at least this many pixels apart.
   * @param {number} pixels */
  tickEvery(pixels) {
    const least = Math.max(1, pixels / this.cell);
    const power = 10 ** Math.floor(Math.log10(least));
    return ([1, 2, 5].find((multiple) => multiple * power >= least) ?? 10) * power;
  }
}
