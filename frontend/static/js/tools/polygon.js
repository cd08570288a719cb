/** Drawing one ring: click its points, or hold the button down to trace. */
import { drawHandles, drawShape, tracePoints } from "../canvas/shapes.js";
import { INK, REACH } from "../canvas/surface.js";
import { distance, hasArea, withoutRepeats } from "../model/geometry.js";
/** @import {Editor, Pointer, Tool} from "../editor/editor.js" */
/** @import {Point, Ring} from "../model/types.js" */

/** In screen pixels: how far apart traced points are, and how near two count as one. */
const TRACE_SPACING = 14;
const SAME_POINT = 3;

/** @implements {Tool} */
export class PolygonTool {
  cursor = "crosshair";
  /** @type {Ring} */
  #points = [];
  /** @type {Point | undefined} */
  #pointer;
  #tracing = false;

  /** @param {Editor} editor @param {(ring: Ring) => void} finish  Throws to go on drawing. */
  constructor(editor, finish) {
    this.editor = editor;
    this.finish = finish;
  }

  /** How far a point is from one of the ring's, on screen. @param {Point} point @param {number} index */
  #gap(point, index) {
    const other = this.#points.at(index);
    return other ? distance(point, other) * this.editor.view.scale : Infinity;
  }

  /** @param {Point} point */
  #closes(point) {
    return this.#points.length > 2 && this.#gap(point, 0) < REACH;
  }

  /** @param {Pointer} pointer */
  down({ point, button }) {
    if (button === 2) this.#points.pop();
    else if (this.#closes(point)) this.#close();
    else {
      const snapped = this.editor.snap(point);
      if (this.#gap(snapped, -1) > SAME_POINT) this.#points.push(snapped);
      this.#tracing = true;
    }
  }

  /** @param {Pointer} pointer */
  move({ point }) {
    this.#pointer = this.editor.snap(point);
    if (this.#tracing && this.#gap(this.#pointer, -1) > TRACE_SPACING) this.#points.push(this.#pointer);
  }

  up() {
    this.#tracing = false;
  }

  double() {
    if (this.#points.length > 2) this.#close();
  }

  /** @param {string} name */
  key(name) {
    if (!this.#points.length) return name === "Enter";
    if (name === "Enter" || name === "N") this.#close();
    else if (["Backspace", "Delete", "Ctrl+Z"].includes(name)) this.#points.pop();
    else return false;
    return true;
  }

  #close() {
    const ring = withoutRepeats(this.#points);
    if (!hasArea(ring)) throw new Error("An outline needs at least three points that are not on one line.");
    this.finish(ring);
  }

  busy() {
    return this.#points.length > 0;
  }

  /** @param {CanvasRenderingContext2D} ctx */
  draw(ctx) {
    const { view } = this.editor;
    const closing = this.#pointer && this.#closes(this.#pointer);
    const line = this.#pointer ? [...this.#points, closing ? this.#points[0] : this.#pointer] : this.#points;
    drawShape(ctx, view, { parts: [[line]] }, { colour: "#ffffff40", fill: 0.6, width: 1 });
    ctx.beginPath();
    tracePoints(ctx, view, line);
    Object.assign(ctx, { strokeStyle: INK, lineWidth: 3 }).stroke();
    Object.assign(ctx, { strokeStyle: "#fff", lineWidth: 1.5 }).stroke();
    drawHandles(ctx, view, line, "#fff", 3);
    drawHandles(ctx, view, this.#points.slice(0, 1), "#4ade80", closing ? 7 : 4.5);
  }
}
