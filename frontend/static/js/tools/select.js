/** The pointer at rest: pick a shape, move it, reshape it, or drag the picture. */
import { drawHandles } from "../canvas/shapes.js";
import { REACH, trackColour } from "../canvas/surface.js";
import { bounds, contains, distance, isSound, mapPoints, partContains } from "../model/geometry.js";
import { handleAt, vertices } from "./handles.js";
/** @import {Editor, Pointer, Shown, Tool} from "../editor/editor.js" */
/** @import {Geometry, Point} from "../model/types.js" */
/** @import {Handle} from "./handles.js" */
/** @typedef {Shown & {handle?: Handle}} Target */

/** A press that moves fewer screen pixels than this is a click. */
const SLOP = 3;

/** @implements {Tool} */
export class SelectTool {
  /** @type {Target | undefined} */
  #hover;
  /** @type {{from: Pointer, target?: Target, moved: boolean} | undefined} */
  #press;

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
  }

  get cursor() {
    if (!this.#hover) return this.#press?.moved ? "grabbing" : "default";
    if (!this.editor.canChange(this.#hover.track)) return "pointer";
    return this.#hover.handle?.cursor ?? (this.#hover.shape.mask ? "pointer" : "move");
  }

  /** The selected shape's handles come first, then the smallest shape under the pointer.
   * @param {Point} point @returns {Target | undefined} */
  #targetAt(point) {
    const { editor } = this;
    const reach = REACH / editor.view.scale;
    const shown = editor.shown();
    for (const { track, shape } of shown) {
      if (track !== editor.selected || !editor.canChange(track) || shape.waiting) continue;
      const handle = handleAt(shape, point, reach);
      if (handle) return { track, shape, handle };
    }
    /** @param {Shown} item */
    const size = ({ track, shape }) => {
      const [left, top, right, bottom] = bounds(shape);
      return (right - left) * (bottom - top) * (shape.ghost || editor.locked.has(track.id) ? 1e6 : 1);
    };
    const hits = shown.filter(({ shape }) => contains(shape, point) || handleAt(shape, point, reach / 2));
    return hits.sort((a, b) => size(a) - size(b))[0];
  }

  /** @param {Pointer} pointer */
  down(pointer) {
    const target = (this.#hover = this.#targetAt(pointer.free));
    if (target?.handle?.removed && (pointer.alt || pointer.button === 2)) return this.#removeVertex();
    if (pointer.button !== 0) return;
    if (target) this.editor.select(target.track.id);
    this.#press = { from: pointer, target, moved: false };
  }

  /** @param {Pointer} pointer */
  move(pointer) {
    const { editor } = this;
    const press = this.#press;
    if (!press) {
      this.#hover = this.#targetAt(pointer.free);
      editor.hovered = this.#hover?.track.id ?? null;
      return;
    }
    press.moved ||= distance(pointer.screen, press.from.screen) > (pointer.exact ? 0 : SLOP);
    if (!press.moved) return;
    const { target, from } = press;
    if (target && this.holding()) {
      editor.player.pause();
      editor.preview = { track: target.track, shape: { ...target.shape, ...this.#dragged(target, from, pointer) } };
    } else {
      editor.view.pan(pointer.screen[0] - from.screen[0], pointer.screen[1] - from.screen[1]);
      press.from = pointer;
    }
  }

  /** @param {Target} target @param {Pointer} from @param {Pointer} to @returns {Geometry} */
  #dragged({ shape, handle }, from, to) {
    const { editor } = this;
    if (handle) return handle.dragged(shape.parts ? editor.snap(to.point) : to.point);
    /** @param {Point} point */
    const shift = ([x, y]) => editor.view.confine([x + to.free[0] - from.free[0], y + to.free[1] - from.free[1]]);
    if (!from.alt || !shape.parts) return mapPoints(shape, shift);
    const held = shape.parts.find((part) => partContains(part, from.free));
    return { parts: shape.parts.map((part) => (part === held ? part.map((ring) => ring.map(shift)) : part)) };
  }

  /** @param {Pointer} pointer */
  up(pointer) {
    const { editor } = this;
    const [press, preview] = [this.#press, editor.preview];
    this.cancel();
    if (!press) return;
    const { target, moved } = press;
    if (preview) {
      editor.setShape(target?.handle ? "Reshape" : "Move", preview.track, preview.shape.kind, preview.shape);
    } else if (!moved && target?.handle?.inserts) {
      editor.setShape("Insert vertex", target.track, "polygons", target.handle.dragged(target.handle.point));
    } else if (!moved && !target) editor.select(null);
    this.move(pointer);
  }

  double() {
    const shape = this.#hover?.shape;
    if (!shape) this.editor.view.fit();
    else if (shape.ghost) this.editor.commands.run("carry");
    else if (shape.mask) this.editor.commands.run("trace");
  }

  /** @param {string} name */
  key(name) {
    if (name === "Escape" && this.#press) this.cancel();
    else if ((name === "Delete" || name === "Backspace") && this.#hover?.handle?.removed) this.#removeVertex();
    else return false;
    return true;
  }

  #removeVertex() {
    const target = this.#hover;
    const shape = target?.handle?.removed?.();
    this.#hover = undefined;
    if (!target || !shape) return;
    if (!isSound(shape)) throw new Error("An outline needs at least three points.");
    this.editor.setShape("Delete vertex", target.track, "polygons", shape);
  }

  /** What was under the pointer may have changed. */
  changed() {
    if (!this.#press) this.#hover = undefined;
  }

  holding() {
    const target = this.#press?.target;
    return Boolean(target && this.editor.canChange(target.track) && !target.shape.mask && !target.shape.waiting);
  }

  busy() {
    return Boolean(this.editor.preview);
  }

  cancel() {
    this.#press = undefined;
    this.editor.preview = null;
  }

  /** @param {CanvasRenderingContext2D} ctx */
  draw(ctx) {
    const { editor } = this;
    const track = editor.selected;
    if (!track || !editor.canChange(track) || editor.player.playing) return;
    for (const { shape } of editor.shown().filter((item) => item.track === track)) {
      const solid = shape.isKey || editor.preview;
      drawHandles(ctx, editor.view, vertices(shape), solid ? "#fff" : trackColour(track.id), solid ? 3.5 : 2.5);
    }
    const handle = this.#hover?.handle;
    if (handle && !this.#press && this.#hover?.shape.parts) {
      drawHandles(ctx, editor.view, [handle.point], trackColour(track.id), 5.5);
    }
  }
}
