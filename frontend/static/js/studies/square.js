/** A square on a video's frame, moved and resized by pointer or keyboard. */
import { ARROWS } from "../lib/arrows.js";
import { clamp } from "../model/geometry.js";

/** @typedef {{x: number, y: number, extent: number}} Square */

const SMALLEST = 5;
const CANVAS_WIDTH = 960;

/** @type {Record<string, number>} */
const GROWTH = { "+": 1, "=": 1, "-": -1, _: -1 };

/** @type {(value: number, low: number, high: number) => number} */
const whole = (value, low, high) => clamp(Math.round(value), low, high);

export class SquarePicker {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {(square: Square) => void} onChange
   */
  constructor(canvas, onChange) {
    this.canvas = canvas;
    this.onChange = onChange;
    this.size = { width: 1, height: 1 };
    this.square = { x: 0, y: 0, extent: 50 };
    /** @type {CanvasImageSource | null} */
    this.picture = null;
    /** @type {((x: number, y: number) => void) | null} */
    this.drag = null;
    canvas.addEventListener("pointerdown", (event) => this.grab(event));
    canvas.addEventListener("pointermove", (event) => this.drag?.(...this.pointOf(event)));
    canvas.addEventListener("lostpointercapture", () => (this.drag = null));
    canvas.addEventListener("keydown", (event) => this.nudge(event));
  }

  /**
   * Starts on another video, with the square in its middle.
   * @param {{width: number, height: number}} size
   */
  reset(size) {
    this.size = size;
    this.picture = null;
    this.canvas.width = CANVAS_WIDTH;
    this.canvas.height = (CANVAS_WIDTH * size.height) / size.width;
    const { extent } = this.square;
    this.set({ x: (size.width - extent) / 2, y: (size.height - extent) / 2, extent });
  }

  /** @param {Square} wanted Kept inside the frame. */
  set(wanted) {
    const { width, height } = this.size;
    const extent = whole(wanted.extent, SMALLEST, Math.min(width, height));
    this.square = { x: whole(wanted.x, 0, width - extent), y: whole(wanted.y, 0, height - extent), extent };
    this.draw();
    this.onChange(this.square);
  }

  /**
   * @param {PointerEvent} event
   * @returns {[number, number]} In the video's pixels.
   */
  pointOf(event) {
    const box = this.canvas.getBoundingClientRect();
    const scale = this.size.width / box.width;
    return [(event.clientX - box.left) * scale, (event.clientY - box.top) * scale];
  }

  /** @param {PointerEvent} event */
  grab(event) {
    this.canvas.setPointerCapture(event.pointerId);
    const { x, y, extent } = this.square;
    const [atX, atY] = this.pointOf(event);
    if (Math.hypot(atX - x - extent, atY - y - extent) < this.size.width / 35) {
      const room = Math.min(this.size.width - x, this.size.height - y);
      this.drag = (toX, toY) => this.set({ x, y, extent: Math.min(room, Math.max(toX - x, toY - y)) });
      return;
    }
    const inside = atX >= x && atX <= x + extent && atY >= y && atY <= y + extent;
    const [left, top] = inside ? [atX - x, atY - y] : [extent / 2, extent / 2];
    this.drag = (toX, toY) => this.set({ x: toX - left, y: toY - top, extent });
    this.drag(atX, atY);
  }

  /** @param {KeyboardEvent} event */
  nudge(event) {
    const [[right, down], wider] = [ARROWS[event.key] ?? [0, 0], GROWTH[event.key] ?? 0];
    if (!(right || down || wider) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    const stride = event.shiftKey ? 10 : 1;
    const { x, y, extent } = this.square;
    this.set({ x: x + stride * right, y: y + stride * down, extent: extent + wider });
  }

  draw() {
    const pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    const { width, height } = this.canvas;
    const scale = width / this.size.width;
    const [x, y, side] = [this.square.x, this.square.y, this.square.extent].map((n) => n * scale);
    pen.clearRect(0, 0, width, height);
    if (this.picture) pen.drawImage(this.picture, 0, 0, width, height);
    const outside = new Path2D();
    outside.rect(0, 0, width, height);
    outside.rect(x, y, side, side);
    pen.fillStyle = "rgb(0 0 0 / 35%)";
    pen.fill(outside, "evenodd");
    pen.strokeStyle = pen.fillStyle = "#ffd84d";
    pen.lineWidth = 3;
    pen.strokeRect(x, y, side, side);
    pen.fillRect(x + side - 9, y + side - 9, 18, 18);
  }
}
