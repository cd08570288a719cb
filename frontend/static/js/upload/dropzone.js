/** Sends the videos that are dropped or picked, a few at a time. */

import { find, h, pageData } from "../lib/dom.js";
import { messageOf, toast } from "../lib/toast.js";
import { findSources } from "./sources.js";
import { takeFiles } from "./taking.js";
import { sendFile } from "./transfer.js";

const AT_ONCE = 2;

/**
 * @typedef {object} Options
 * @property {() => number | Promise<number>} project  Asked once there is something to send.
 * @property {(video: any) => void} [onVideo]  A file has arrived; its video may still be processing.
 * @property {(outcome: {project: number, sent: number, failed: number}) => void} [onIdle]
 */

/** @param {HTMLElement} zone  From videos/dropzone.html. @param {Options} options */
export function mountDropZone(zone, options) {
  const queue = new Queue(zone, options);
  takeFiles(zone, (found) => queue.add(found));
  addEventListener("beforeunload", (event) => queue.active && event.preventDefault());
}

class Queue {
  /** @type {import("./sources.js").Source[]} */
  #waiting = [];
  /** @type {Promise<number> | undefined} */
  #project;
  #rules = pageData("upload-rules");
  #sent = 0;
  #failed = 0;
  active = 0;

  /** @param {HTMLElement} zone @param {Options} options */
  constructor(zone, options) {
    this.options = options;
    this.list = find(".uploads", HTMLElement, zone);
    this.summary = find("[data-summary]", HTMLElement, zone);
    find("button", HTMLElement, this.summary).addEventListener("click", () => {
      this.#waiting = [];
      for (const cancel of this.list.querySelectorAll("progress + button:not([hidden])")) {
        /** @type {HTMLElement} */ (cancel).click();
      }
    });
  }

  /** @param {import("./sources.js").Found[]} found */
  async add(found) {
    const sources = findSources(found, this.#rules);
    if (!sources.length) return toast("There are no videos or images in that.", "warn");
    const project = await (this.#project ??= Promise.resolve(this.options.project())).catch((error) => {
      this.#project = undefined;
      throw error;
    });
    if (!this.active) this.#sent = this.#failed = 0;
    this.#waiting = this.#waiting.concat(sources);
    while (this.active < AT_ONCE && this.#waiting.length) this.#work(project);
    this.#summarise();
  }

  /** @param {number} project */
  async #work(project) {
    this.active++;
    for (let source; (source = this.#waiting.shift()); ) {
      this.#summarise();
      await this.#send(source, project);
    }
    this.active--;
    this.#summarise();
    if (!this.active) this.options.onIdle?.({ project, sent: this.#sent, failed: this.#failed });
  }

  #summarise() {
    const total = this.#sent + this.#failed + this.active + this.#waiting.length;
    this.summary.hidden = !this.active;
    Object.assign(find("progress", HTMLElement, this.summary), { max: total || 1, value: this.#sent + this.#failed });
    const text = `${this.#sent} of ${total} sent. Keep this page open until all have been.`;
    find("span", HTMLElement, this.summary).textContent = text;
  }

  /** A failure stays on the page with its cause, and the rest go on.
   * @param {import("./sources.js").Source} source @param {number} project */
  async #send(source, project) {
    const stop = new AbortController();
    const text = h("span", { class: "small" }, source.label);
    const bar = h("progress", { max: 1, "aria-label": `Sending ${source.label}` });
    const cancel = h("button", { type: "button", class: "small", onclick: () => stop.abort() }, "Cancel");
    const row = this.list.appendChild(h("li", {}, text, bar, cancel));
    const onProgress = (/** @type {number} */ share, note = `${Math.floor(100 * share)}%`) => {
      if (share >= 0) bar.value = share;
      cancel.hidden = share === 1;
      text.textContent = `${source.label} · ${note}`;
    };
    try {
      const transfer = { project, chunkBytes: this.#rules.chunkBytes, signal: stop.signal, onProgress };
      const video = await sendFile(await source.file(), transfer);
      this.#sent++;
      this.options.onVideo?.(video);
    } catch (error) {
      if (!stop.signal.aborted) this.#showFailure(source.label, messageOf(error));
    }
    row.remove();
  }

  /** @param {string} label @param {string} cause */
  #showFailure(label, cause) {
    this.#failed++;
    const dismiss = h("button", { type: "button", class: "small", onclick: () => row.remove() }, "Dismiss");
    const text = h("span", { role: "alert" }, cause.includes(label) ? cause : `${label}: ${cause}`);
    const row = this.list.appendChild(h("li", { class: "notice bad" }, text, dismiss));
  }
}
