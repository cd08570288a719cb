/** Matched vertex lists for blending two outlines. The server matches; the browser only asks. */
import { sleep } from "../lib/time.js";
/** @import {Part, Track} from "./types.js" */
/** @typedef {{start: Part[], end: Part[]}} Match  Two outlines with equal numbers of everything. */

const BATCH = 50;
const RETRY_MS = 3000;

export class Blends {
  /** Matches last as long as the outlines do. An unanswered question is `null`.
   * @type {WeakMap<Part[], WeakMap<Part[], Match | null>>} */
  #known = new WeakMap();
  /** @type {{start: Part[], end: Part[]}[]} */
  #wanted = [];

  /** @param {(pairs: Match[]) => Promise<Match[]>} ask @param {() => void} onAnswer */
  constructor(ask, onAnswer) {
    this.ask = ask;
    this.onAnswer = onAnswer;
  }

  /** The match, if it is here; if not it is asked for, with the others wanted in this tick.
   * @param {Part[]} start @param {Part[]} end @returns {Match | null} */
  match(start, end) {
    const ends = this.#known.get(start) ?? new WeakMap();
    this.#known.set(start, ends);
    if (!ends.has(end)) {
      ends.set(end, null);
      if (this.#wanted.push({ start, end }) === 1) queueMicrotask(() => this.#flush());
    }
    return ends.get(end) ?? null;
  }

  /** Asks for the blends on each side of a key frame, so that playback does not wait for them.
   * @param {Track} track @param {number} index */
  prepare({ polygons }, index) {
    for (let at = Math.max(0, index - 1); at <= index + 1; at++) {
      const [key, next] = [polygons[at], polygons[at + 1]];
      if (key?.parts && next?.parts && next.frame > key.frame + 1) this.match(key.parts, next.parts);
    }
  }

  async #flush() {
    while (this.#wanted.length) {
      const pairs = this.#wanted.splice(0, BATCH);
      try {
        const matches = await this.ask(pairs);
        pairs.forEach(({ start, end }, index) => this.#known.get(start)?.set(end, matches[index]));
      } catch {
        await sleep(RETRY_MS);
        for (const { start, end } of pairs) this.#known.get(start)?.delete(end);
      }
      this.onAnswer();
    }
  }
}
