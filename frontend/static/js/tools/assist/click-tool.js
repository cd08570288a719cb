/** Gathers clicks and a box, and shows the model's outline for them until it is kept. */
import { drawHandles, drawShape } from "../../canvas/shapes.js";
import { boxBetween, distance, isSound } from "../../model/geometry.js";
/** @import {Editor, Pointer, Tool} from "../../editor/editor.js" */
/** @import {Box, Part, Point} from "../../model/types.js" */
/** @typedef {{box?: Box, click?: [number, number, number]}} Step  A click is x, y, and 1 or 0. */

/** In screen pixels: a press that moves further draws a box. */
const SMALLEST_DRAG = 8;
const [ON, OFF, OUTLINE] = ["#4ade80", "#f87171", "#38bdf8"];

/** @implements {Tool} */
export class ClickTool {
  waiting = "";
  /** @type {Step[]} */
  #steps = [];
  /** @type {Part[]} */
  #parts = [];
  /** @type {Pointer | undefined} */
  #pressed;
  /** @type {Box | undefined} */
  #dragged;
  /** Ends when the outline answers every step so far. @type {Promise<void>} */
  #answered = Promise.resolve();

  /**
   * @param {Editor} editor
   * @param {(prompt: object) => Promise<Part[] | undefined>} ask
   * @param {(parts: Part[]) => void} keep
   */
  constructor(editor, ask, keep) {
    this.editor = editor;
    this.ask = ask;
    this.keep = keep;
  }

  get cursor() {
    return this.waiting ? "progress" : "crosshair";
  }

  /** @param {Pointer} pointer */
  down(pointer) {
    this.#pressed = pointer;
  }

  /** @param {Pointer} pointer */
  move({ point, screen }) {
    if (!this.#pressed) return;
    const xyxy = boxBetween(this.#pressed.point, point);
    const far = distance(this.#pressed.screen, screen) > SMALLEST_DRAG;
    this.#dragged = far && isSound({ xyxy }) ? xyxy : undefined;
  }

  up() {
    if (!this.#pressed) return;
    const { point, shift, button } = this.#pressed;
    const box = this.#dragged;
    this.#pressed = this.#dragged = undefined;
    this.prompt(box ? { box } : { click: [...point, shift || button === 2 ? 0 : 1] });
  }

  /** @param {Step} step */
  prompt(step) {
    this.#set([...this.#steps, step]);
  }

  /** @param {string} name */
  key(name) {
    if (!this.#steps.length) return name === "Enter";
    if (name === "Enter" || name === "N") this.editor.attempt(() => this.#finish());
    else if (["Backspace", "Delete", "Ctrl+Z"].includes(name)) this.#set(this.#steps.slice(0, -1));
    else return false;
    return true;
  }

  /** Requests go one at a time, and one that a later click has overtaken is never sent.
   * @param {Step[]} steps */
  #set(steps) {
    this.#steps = steps;
    this.waiting = "Outlining…";
    this.editor.emit("state");
    const answer = async () => {
      if (this.#steps !== steps) return;
      const prompt = { box: lastBox(steps), clicks: steps.flatMap(({ click }) => (click ? [click] : [])) };
      try {
        this.#parts = steps.length ? ((await this.ask(prompt)) ?? this.#parts) : [];
      } finally {
        if (this.#steps === steps) this.waiting = "";
        this.editor.emit("state");
        this.editor.redraw();
      }
    };
    this.#answered = this.#answered.then(() => this.editor.attempt(answer));
  }

  async #finish() {
    await this.#answered;
    if (this.editor.tool !== this) return;
    if (!this.#parts.length) throw new Error("There is no outline yet. Click on the actor.");
    this.keep(this.#parts);
  }

  cancel() {
    this.#steps = [];
  }

  busy() {
    return this.#steps.length > 0 || Boolean(this.#pressed);
  }

  /** @param {CanvasRenderingContext2D} ctx */
  draw(ctx) {
    const { view } = this.editor;
    const xyxy = this.#dragged ?? lastBox(this.#steps);
    drawShape(ctx, view, { parts: this.#parts }, { colour: OUTLINE, fill: 0.3 });
    if (xyxy) drawShape(ctx, view, { xyxy, occluded: true }, { colour: "#fff", width: 1 });
    for (const [on, colour] of [OFF, ON].entries()) {
      /** @type {Point[]} */
      const points = this.#steps.flatMap(({ click }) => (click?.[2] === on ? [[click[0], click[1]]] : []));
      drawHandles(ctx, view, points, colour, 5);
    }
  }
}

/** @param {Step[]} steps */
function lastBox(steps) {
  return steps.findLast((step) => step.box)?.box;
}
