/** The document being edited, with undo and redo as deltas. */
import { apply, changeBetween } from "./patch.js";
import { rebase, renumber } from "./rebase.js";
/** @import {Change, Doc} from "./types.js" */
/** @typedef {{label: string, frame: number, change: Change}} Step */

const STEPS_KEPT = 500;

export class Store {
  /** @type {Step[]} */
  done = [];
  /** @type {Step[]} */
  undone = [];
  #highestId = 0;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.onChange = onChange;
    /** @type {Doc} */
    this.doc = { tracks: [], labelled_frames: [] };
  }

  /** An id that no track has had since the page opened, so that undo never meets a stranger. */
  newId() {
    return ++this.#highestId;
  }

  /** Takes a document without making an undo step, as when the server's has been merged in.
   * @param {Doc} doc @param {Map<number, number>} [moved]  Tracks that were given another id. */
  replace(doc, moved) {
    if (moved?.size) for (const step of [...this.done, ...this.undone]) step.change = renumber(step.change, moved);
    this.doc = doc;
    this.#highestId = Math.max(this.#highestId, doc.tracks.at(-1)?.id ?? 0);
    this.onChange();
  }

  /** @param {string} label @param {number} frame  Where it was done. @param {Doc} doc */
  commit(label, frame, doc) {
    const before = this.doc;
    this.doc = doc;
    this.remember(label, frame, before);
    this.replace(doc);
  }

  /** Makes all that has happened since `before` one undo step.
   * @param {string} label @param {number} frame @param {Doc} before */
  remember(label, frame, before) {
    const change = changeBetween(before, this.doc);
    if (!change.ops.length) return;
    this.done = [...this.done.slice(1 - STEPS_KEPT), { label, frame, change }];
    this.undone = [];
  }

  /** Makes one of the last two steps, if they have the same label and frame. */
  joinRepeats() {
    const [first, second] = this.done.slice(-2);
    if (!second || first.label !== second.label || first.frame !== second.frame) return;
    this.done.length -= 2;
    this.remember(first.label, first.frame, apply(apply(this.doc, second.change.undo), first.change.undo));
  }

  undo() {
    return this.#reverse(this.done, this.undone);
  }

  redo() {
    return this.#reverse(this.undone, this.done);
  }

  /** Goes through `rebase`, so that undo cannot wipe out what another tab has done since.
   * @param {Step[]} from @param {Step[]} to */
  #reverse(from, to) {
    const step = from.pop();
    if (!step) return undefined;
    const { doc } = rebase(this.doc, { ops: step.change.undo, undo: step.change.ops });
    to.push({ ...step, change: changeBetween(this.doc, doc) });
    this.replace(doc);
    return step;
  }
}
