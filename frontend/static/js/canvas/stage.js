/** The video with its shapes over it, and the pointer's way in. */
import { bounds } from "../model/geometry.js";
import { spanAt } from "../model/keys.js";
import { nameOf } from "../model/taxonomy.js";
import { drawShape, drawTag } from "./shapes.js";
import { freshContext, trackColour } from "./surface.js";
/** @import {Editor, Pointer, Shown} from "../editor/editor.js" */
/** @import {Box, Point} from "../model/types.js" */

/** Past this many screen pixels to a video pixel, pixels are shown as squares. */
const BLOCKY_SCALE = 5;

export class Stage {
  /** More to draw, over the shapes. @type {((ctx: CanvasRenderingContext2D) => void)[]} */
  layers = [];
  labels = true;
  #pending = 0;
  /** @type {Point | undefined} */
  #panningFrom;

  /** @param {Editor} editor @param {HTMLElement} element */
  constructor(editor, element) {
    this.editor = editor;
    this.element = element;
    this.picture = /** @type {HTMLCanvasElement} */ (element.querySelector(".picture"));
    this.shapes = /** @type {HTMLCanvasElement} */ (element.querySelector(".shapes"));
    [this.picture.width, this.picture.height] = [editor.view.width, editor.view.height];
    this.pictureContext = /** @type {CanvasRenderingContext2D} */ (this.picture.getContext("2d", { alpha: false }));
    const resize = () => {
      editor.view.resize(element.clientWidth, element.clientHeight);
      this.draw();
    };
    new ResizeObserver(resize).observe(element);
    resize();
    editor.on("frame", () => {
      if (editor.picture) this.pictureContext.drawImage(editor.picture, 0, 0, editor.view.width, editor.view.height);
      this.draw();
      element.dataset.frame = String(editor.frame);
    });
    for (const name of /** @type {const} */ (["change", "select", "state", "draw"])) {
      editor.on(name, () => {
        // A frame on its way brings a redraw of its own, and should not wait behind this one.
        if (editor.player.ready || name !== "state") this.#pending ||= requestAnimationFrame(() => this.draw());
      });
    }
    this.#listen();
  }

  draw() {
    cancelAnimationFrame(this.#pending);
    this.#pending = 0;
    const { editor } = this;
    const { view } = editor;
    this.element.style.cursor = this.#panningFrom ? "grabbing" : (editor.tool.cursor ?? "crosshair");
    this.picture.style.transform = `translate(${view.x}px, ${view.y}px) scale(${view.scale})`;
    this.picture.classList.toggle("blocky", view.scale > BLOCKY_SCALE);
    const ctx = freshContext(this.shapes, ...view.room);
    if (editor.frame < 0) return;
    const shown = editor.shown();
    for (const item of shown) this.#drawShape(ctx, item);
    if (this.labels) {
      const onePerTrack = new Map(shown.map((item) => [item.track.id, item]));
      const selected = onePerTrack.get(editor.selectedId ?? 0);
      /** @type {Box[]} */
      const taken = [];
      for (const item of onePerTrack.values()) if (item !== selected) this.#drawTag(ctx, item, taken);
      if (selected) this.#drawTag(ctx, selected, taken);
    }
    for (const layer of this.layers) layer(ctx);
    editor.tool.draw?.(ctx, view);
    editor.aim.draw(ctx);
  }

  /** @param {CanvasRenderingContext2D} ctx @param {Shown} item */
  #drawShape(ctx, { track, shape }) {
    const { view, selectedId, hovered } = this.editor;
    const active = track.id === selectedId;
    const lift = track.id === hovered && !active ? 0.12 : 0;
    const fill = lift + (shape.ghost ? 0.05 : shape.xyxy ? (active ? 0.1 : 0) : active ? 0.18 : 0.28);
    drawShape(ctx, view, shape, { colour: trackColour(track.id), fill, width: active && shape.xyxy ? 3 : 2 });
  }

  /** @param {CanvasRenderingContext2D} ctx @param {Shown} item @param {Box[]} taken */
  #drawTag(ctx, { track, shape }, taken) {
    const { view, frame, locked, tool } = this.editor;
    const [left, top, right, bottom] = bounds(shape);
    const [[x, y], [farX, farY]] = [view.toScreen([left, top]), view.toScreen([right, bottom])];
    if (farX < 0 || farY < 0 || x > view.room[0] || y > view.room[1]) return;
    const doing = shape.ghost ? "not carried" : (spanAt(track, frame)?.action ?? "?");
    const text = [nameOf(track), doing, shape.occluded && "occluded", locked.has(track.id) && "locked"];
    ctx.globalAlpha = tool.busy?.() ? 0.3 : shape.ghost ? 0.7 : 1;
    const peak = shape.parts?.flat(2).find((point) => point[1] === top);
    drawTag(
      ctx,
      peak ? [view.toScreen(peak)[0], y - 6] : [x, y],
      text.filter(Boolean).join(" · "),
      trackColour(track.id),
      taken,
    );
    ctx.globalAlpha = 1;
  }

  /** @param {MouseEvent} event @returns {Pointer} */
  #pointer({ clientX, clientY, shiftKey, altKey, button }) {
    const { left, top } = this.element.getBoundingClientRect();
    /** @type {Point} */
    const screen = [clientX - left, clientY - top];
    const free = this.editor.view.toVideo(screen);
    return { point: this.editor.view.confine(free), free, screen, shift: shiftKey, alt: altKey, button };
  }

  /** The middle button, or Ctrl with the left, pans whatever the tool; the wheel zooms. */
  #listen() {
    const { editor, shapes: surface } = this;
    surface.addEventListener("pointerdown", (event) => {
      const pointer = this.#pointer(event);
      event.preventDefault();
      this.element.focus();
      editor.aim.stop();
      surface.setPointerCapture(event.pointerId);
      if (event.button === 1 || event.ctrlKey || event.metaKey) this.#panningFrom = pointer.screen;
      else editor.toTool((tool) => tool.down?.(pointer));
    });
    surface.addEventListener("pointermove", (event) => {
      if (editor.aim.point) return; // A knock to the mouse must not drag what the keyboard holds.
      const pointer = this.#pointer(event);
      if (!this.#panningFrom) return editor.toTool((tool) => tool.move?.(pointer));
      editor.view.pan(pointer.screen[0] - this.#panningFrom[0], pointer.screen[1] - this.#panningFrom[1]);
      this.#panningFrom = pointer.screen;
      editor.redraw();
    });
    surface.addEventListener("pointerup", (event) => {
      if (!this.#panningFrom) editor.toTool((tool) => tool.up?.(this.#pointer(event)));
      this.#panningFrom = undefined;
      editor.redraw();
    });
    surface.addEventListener("pointercancel", () => editor.useTool(editor.toolId));
    surface.addEventListener("pointerleave", () => {
      editor.hovered = null;
      editor.tool.changed?.();
      editor.redraw();
    });
    surface.addEventListener("dblclick", (event) => editor.toTool((tool) => tool.double?.(this.#pointer(event))));
    surface.addEventListener("contextmenu", (event) => event.preventDefault());
    surface.addEventListener(
      "wheel",
      (event) => {
        event.preventDefault();
        editor.view.zoom(Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.002)), this.#pointer(event).screen);
        editor.redraw();
      },
      { passive: false },
    );
  }
}
