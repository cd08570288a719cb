/** Drawing a box: drag, or click two corners. Enter puts one in the middle of the view. */
import { drawShape } from "../canvas/shapes.js";
import { boxBetween, distance, isSound } from "../model/geometry.js";
/** @import {Editor, Pointer, Tool} from "../editor/editor.js" */
/** @import {Box, Point} from "../model/types.js" */

const SMALLEST_DRAG = 4;

/** @implements {Tool} */
export class BoxTool {
  cursor = "crosshair";
  /** @type {Point | undefined} */
  #corner;
  /** @type {Point | undefined} */
  #pointer;

  /** @param {Editor} editor @param {(box: Box) => void} finish */
  constructor(editor, finish) {
    this.editor = editor;
    this.finish = finish;
  }

  /** @param {Pointer} pointer */
  down({ point, button }) {
    if (button === 0) this.#corner ??= point;
  }

  /** @param {Pointer} pointer */
  move({ point }) {
    this.#pointer = point;
  }

  /** @param {Pointer} pointer */
  up({ point }) {
    if (!this.#corner || distance(this.#corner, point) * this.editor.view.scale < SMALLEST_DRAG) return;
    const xyxy = boxBetween(this.#corner, point);
    this.#corner = undefined;
    if (isSound({ xyxy })) this.finish(xyxy);
  }

  /** @param {string} name */
  key(name) {
    if (name !== "Enter") return false;
    const { view } = this.editor;
    const [x, y] = view.confine(view.toVideo([view.room[0] / 2, view.room[1] / 2]));
    const half = Math.max(1, Math.round(Math.min(view.width, view.height, view.room[1] / view.scale) / 8));
    const [left, top] = [Math.round(x) - half, Math.round(y) - half];
    this.#corner = undefined;
    this.finish(boxBetween(view.confine([left, top]), view.confine([left + 2 * half, top + 2 * half])));
    return true;
  }

  busy() {
    return Boolean(this.#corner);
  }

  /** @param {CanvasRenderingContext2D} ctx */
  draw(ctx) {
    if (!this.#pointer) return;
    const { view } = this.editor;
    const [x, y] = view.toScreen(this.#pointer);
    ctx.fillStyle = "#ffffff99";
    ctx.fillRect(view.x, Math.round(y), view.width * view.scale, 1);
    ctx.fillRect(Math.round(x), view.y, 1, view.height * view.scale);
    if (this.#corner) {
      drawShape(ctx, view, { xyxy: boxBetween(this.#corner, this.#pointer) }, { colour: "#fff", fill: 0.12 });
    }
  }
}
