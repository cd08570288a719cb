/**
 * Gets every edit to the server, exactly once.
 *
 * One edit is on its way at a time, and is sent again unchanged until it is answered. Whatever is
 * done meanwhile becomes the next. Both are kept in the browser's storage until they are
 * confirmed, and the next page to open the annotation takes over what it finds there.
 */
import { changeBetween, findTrack, readDoc, withTracks } from "./patch.js";
import { rebase, renumber } from "./rebase.js";
/** @import {Store} from "./store.js" */
/** @import {Change, Doc, Op, Track} from "./types.js" */

/**
 * @typedef {{id: string, version: number, ops: Op[]}} Edit
 * @typedef {{sent: (Edit & Change) | null, rest: Change}} Unsent
 * @typedef {"saved" | "saving" | "offline" | "signed-out" | "refused" | "closed"} Status
 * @typedef {object} Server  Both calls reject with an error that has the HTTP `status`, if any.
 * @property {(edit: Edit) => Promise<{version: number}>} send
 * @property {(known?: number) => Promise<any>} fetch  The state; without tracks if `known` is current.
 * @typedef {object} Listener
 * @property {() => void} onStatus
 * @property {(state: any) => void} onState
 * @property {(merge: {moved: Map<number, number>, copies: number[], hadUnsent: boolean}) => void} onMerge
 * @typedef {object} Shelf  Where unsent edits outlive the page.
 * @property {(unsent: Unsent | null) => void} keep
 * @property {() => {unsent: Unsent, forget: () => void}[]} leftovers
 */

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 8000;

export const randomId = () => [...crypto.getRandomValues(new Uint32Array(4))].map((n) => n.toString(36)).join("");

export class Outbox {
  /** @type {Status} */
  status = "saved";
  /** The server's reason, while the status is "refused" or "closed". */
  reason = "";
  unsent = false;
  version = 0;
  /** What the server has confirmed. @type {Doc} */
  #saved = { tracks: [], labelled_frames: [] };
  /** @type {{edit: Edit & Change, doc: Doc} | null} */
  #sent = null;
  /** Tracks that the server refused. They wait, so that the others save, until they change.
   * @type {Map<number, Track | undefined>} */
  #refused = new Map();
  /** @type {Promise<void> | null} */
  #running = null;
  #stale = false;
  #retryMs = FIRST_RETRY_MS;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /** @param {Store} store @param {Server} server @param {Shelf} shelf @param {Listener} listener */
  constructor(store, server, shelf, listener) {
    this.store = store;
    this.server = server;
    this.shelf = shelf;
    this.listener = listener;
  }

  /** Loads the annotation, with whatever earlier pages left unsent. Gives how many did.
   * @param {boolean} readOnly */
  async open(readOnly) {
    const leftovers = this.shelf.leftovers();
    const taken = readOnly ? [] : leftovers;
    const waiting = [];
    for (const { unsent } of taken) waiting.push(await this.#resend(unsent));
    const state = await this.server.fetch();
    let doc = this.#take(state);
    const copies = [];
    for (const changes of waiting) {
      let moved = new Map();
      for (const change of changes) {
        const merge = rebase(doc, renumber(change, moved));
        ({ doc, moved } = merge);
        copies.push(...merge.copies);
      }
    }
    this.store.replace(doc);
    this.changed();
    for (const { forget } of taken) forget();
    if (copies.length) this.listener.onMerge({ moved: new Map(), copies, hadUnsent: true });
    return leftovers.length;
  }

  /** Only the server knows whether the edit that was on its way arrived. Gives what has not.
   * @param {Unsent} unsent @returns {Promise<Change[]>} */
  async #resend({ sent, rest }) {
    if (!sent) return [rest];
    return this.server.send({ id: sent.id, version: sent.version, ops: sent.ops }).then(
      () => [rest],
      () => [sent, rest],
    );
  }

  /** Call after every change to the store. While the server is away, it waits for the next retry. */
  changed() {
    this.#keep();
    if (this.status === "saved" && this.unsent) this.#report("saving");
    if (this.status !== "offline" && this.status !== "signed-out") this.flush();
  }

  /** Sends now. Resolves when all is saved, or the attempt has failed: see `status`. */
  flush() {
    clearTimeout(this.#timer);
    this.#running ??= Promise.resolve().then(() => this.#run());
    return this.#running;
  }

  /** Takes in what others have saved. */
  refresh() {
    this.#stale = true;
    return this.flush();
  }

  async #run() {
    try {
      while (this.#stale || (this.#sent ??= this.#next())) {
        if (this.#sent) await this.#send(this.#sent);
        else await this.#merge();
      }
      this.#retryMs = FIRST_RETRY_MS;
      this.#report(this.#refused.size ? "refused" : "saved");
    } catch (error) {
      const { status = 0, message } = /** @type {Error & {status?: number}} */ (error);
      const passing = status === 0 || status === 408 || status === 429 || status >= 500;
      this.reason = message;
      this.#report(passing ? "offline" : status === 401 ? "signed-out" : "closed");
      this.#timer = setTimeout(() => this.flush(), this.#retryMs);
      this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
    } finally {
      this.#running = null;
    }
  }

  /** The edit that would bring the server up to date, if one is needed. */
  #next() {
    let { doc } = this.store;
    for (const [id, track] of this.#refused) {
      const confirmed = findTrack(this.#saved, id);
      if (findTrack(doc, id) !== track) this.#refused.delete(id);
      else doc = withTracks(doc, confirmed ? [confirmed] : [], [id]);
    }
    const change = changeBetween(this.#saved, doc);
    return change.ops.length ? { edit: { id: randomId(), version: this.version, ...change }, doc } : null;
  }

  /** @param {{edit: Edit, doc: Doc}} sent */
  async #send({ edit: { id, version, ops }, doc }) {
    this.#keep();
    try {
      this.version = (await this.server.send({ id, version, ops })).version;
      this.#saved = doc;
    } catch (error) {
      const { details, message, status } = /** @type {Error & {details?: any, status?: number}} */ (error);
      // It was surely not applied, so the next try may hold something else.
      if (status === 400 || status === 413) this.#sent = null;
      if (details?.track) {
        this.#refused.set(details.track, findTrack(doc, details.track));
        this.reason = message;
      } else if (details?.version !== undefined) this.#stale = true;
      else throw error;
    }
    this.#sent = null;
    this.#keep();
  }

  async #merge() {
    const state = await this.server.fetch(this.version);
    this.#stale = false;
    if (!state.tracks) return this.listener.onState(state);
    const ours = this.store.doc;
    const unsent = changeBetween(this.#saved, ours);
    const { doc, moved, copies } = rebase(this.#take(state), unsent, ours);
    this.store.replace(doc, moved);
    this.#keep();
    this.listener.onMerge({ moved, copies, hadUnsent: unsent.ops.length > 0 });
  }

  /** @param {any} state */
  #take(state) {
    this.version = state.version;
    this.#saved = readDoc(state);
    this.listener.onState(state);
    return this.#saved;
  }

  #keep() {
    const rest = changeBetween(this.#sent?.doc ?? this.#saved, this.store.doc);
    const sent = this.#sent?.edit ?? null;
    this.unsent = Boolean(sent || rest.ops.length);
    this.shelf.keep(this.unsent ? { sent, rest } : null);
  }

  /** @param {Status} status */
  #report(status) {
    this.status = status;
    this.listener.onStatus();
  }
}
