/** Unsent edits in the browser's storage, one entry for each page that has any. */
import { randomId } from "../model/outbox.js";
/** @import {Shelf, Unsent} from "../model/outbox.js" */

/** @implements {Shelf} */
export class LocalShelf {
  /** False while edits are in this page alone: storage is full, or forbidden, as in some iframes. */
  safe = true;

  /** @param {string} name */
  constructor(name) {
    this.prefix = `praxino.unsent.${name}.`;
    this.key = `${this.prefix}${Date.now()}.${randomId()}`;
  }

  /** @param {Unsent | null} unsent */
  keep(unsent) {
    try {
      if (unsent) localStorage.setItem(this.key, JSON.stringify(unsent));
      else localStorage.removeItem(this.key);
      this.safe = true;
    } catch {
      this.safe = false;
    }
  }

  leftovers() {
    try {
      const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.prefix));
      return keys.sort().map((key) => ({
        unsent: JSON.parse(String(localStorage.getItem(key))),
        forget: () => this.safe && localStorage.removeItem(key),
      }));
    } catch {
      return [];
    }
  }
}
