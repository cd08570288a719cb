/**
 * A pointer for the keyboard: arrow keys move a crosshair, and Space presses. Tools get the same
 * calls as from a mouse, so each of them works this way without knowing it.
 */
import { INK } from "../canvas/surface.js";
import { ARROWS } from "../lib/arrows.js";
import { bounds, clamp, distance } from "../model/geometry.js";
import { vertices } from "../tools/handles.js";
import { selectedShape } from "./commands/shapes.js";
/** @import {Point} from "../model/types.js" */
/** @import {Editor, Pointer, Tool} from "./editor.js" */

/** In screen pixels: an arrow key's step, the crosshair's arms, and how near the view's edge it may come. */
const STEP = 10;
const ARM = 14;
const MARGIN = 24;

export class Aim {
  /** In video pixels, while the keyboard is pointing. @type {Point | undefined} */
  point;

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
  }

  get onScreen() {
    return this.point && this.editor.view.toScreen(this.point);
  }

  /** It starts in the middle of the selected shape, or else of the view. */
  toggle() {
    if (this.point) return this.stop();
    const { view, player, tool } = this.editor;
    const shape = selectedShape(this.editor);
    const [left, top, right, bottom] = shape ? bounds(shape) : [...view.toVideo([0, 0]), ...view.toVideo(view.room)];
    player.pause();
    this.#moveTo([Math.round((left + right) / 2), Math.round((top + bottom) / 2)], tool);
  }

  /** Whatever it holds goes back to where it was. */
  stop() {
    if (this.point && this.editor.tool.holding?.()) this.editor.tool.cancel?.();
    this.point = undefined;
  }

  /** Whether a key is the crosshair's. @param {string} name */
  takes(name) {
    if (!this.point) return false;
    const key = name.replace("Shift+", "");
    return key in ARROWS || key === "Space" || (key === "Tab" && this.#corners().length > 0);
  }

  /** @param {string} name  A key that it `takes`. @param {boolean} repeat @param {Tool} tool */
  key(name, repeat, tool) {
    const [key, shift] = [name.replace("Shift+", ""), name.startsWith("Shift+")];
    if (key === "Tab") this.#toNextCorner(shift ? -1 : 1, tool);
    else if (key !== "Space") this.#step(ARROWS[key], shift, tool);
    else if (!repeat) this.#press(shift, tool);
  }

  /** A fine step is the least that shows, and never under one video pixel.
   * @param {Point} way @param {boolean} fine @param {Tool} tool */
  #step([right, down], fine, tool) {
    const [x, y] = this.point ?? [0, 0];
    const length = Math.ceil((fine ? 1 : STEP) / this.editor.view.scale);
    this.#moveTo([x + right * length, y + down * length], tool);
  }

  /** The selected shape's vertices, unless something is being drawn or held. */
  #corners() {
    const shape = selectedShape(this.editor);
    return shape && this.editor.toolId === "select" && !this.editor.tool.holding?.() ? vertices(shape) : [];
  }

  /** To the nearest vertex or, from one, on round the shape. @param {number} by @param {Tool} tool */
  #toNextCorner(by, tool) {
    const corners = this.#corners();
    const gaps = corners.map((corner) => distance(this.editor.view.confine(corner), this.point ?? corner));
    const nearest = gaps.indexOf(Math.min(...gaps));
    this.#moveTo(corners[gaps[nearest] < 0.01 ? (nearest + by + corners.length) % corners.length : nearest], tool);
  }

  /** A click, unless the tool takes hold of something: then the next press puts it down.
   * @param {boolean} shift  Stands for Alt too, since Alt+Space is the desktop's. @param {Tool} tool */
  #press(shift, tool) {
    const pointer = this.#pointer(shift);
    if (!tool.holding?.()) {
      tool.down?.(pointer);
      if (tool.holding?.()) return;
    }
    tool.up?.(pointer);
  }

  /** The picture pans to keep the crosshair in view. @param {Point} point @param {Tool} tool */
  #moveTo(point, tool) {
    const { view } = this.editor;
    this.point = view.confine(point);
    const [dx, dy] = view.toScreen(this.point).map((at, axis) => clamp(at, MARGIN, view.room[axis] - MARGIN) - at);
    if (!view.fitted) view.pan(dx, dy);
    tool.move?.(this.#pointer(false));
  }

  /** @param {boolean} shift @returns {Pointer} */
  #pointer(shift) {
    const point = this.point ?? [0, 0];
    return { point, free: point, screen: this.editor.view.toScreen(point), shift, alt: shift, button: 0, exact: true };
  }

  /** @param {CanvasRenderingContext2D} ctx */
  draw(ctx) {
    if (!this.onScreen) return;
    const [x, y] = this.onScreen;
    ctx.beginPath();
    for (const [right, down] of Object.values(ARROWS)) {
      ctx.moveTo(x + (right * ARM) / 3, y + (down * ARM) / 3);
      ctx.lineTo(x + right * ARM, y + down * ARM);
    }
    Object.assign(ctx, { strokeStyle: INK, lineWidth: 4 }).stroke();
    Object.assign(ctx, { strokeStyle: "#fff", lineWidth: 2 }).stroke();
  }
}
