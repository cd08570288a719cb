/** Shows one stimulus and keeps the record of how it was really shown. */

import { Loop, sheetClip } from "../studies/loop.js";

const MOST_FRAME_TIMES = 240;

export class Playback {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    /** @type {number[]} */
    this.frameTimes = [];
    this.startedAt = 0;
    this.focusLosses = 0;
    this.listeners = new AbortController();
  }

  /**
   * Decodes every frame before showing any; resolves once all of them have been on screen.
   * @param {{sheet: string, count: number, hz: number}} stimulus
   */
  async play({ sheet, count, hz }) {
    const bytes = Uint8Array.from(atob(sheet), (letter) => letter.charCodeAt(0));
    const clip = await sheetClip(new Blob([bytes]), count, hz);
    this.canvas.width = clip.width;
    this.canvas.height = clip.height;
    addEventListener("blur", () => this.focusLosses++, { signal: this.listeners.signal });
    await new Promise((seen) => {
      const loop = new Loop(this.canvas, clip, (now) => {
        this.startedAt ||= now;
        if (this.frameTimes.length < MOST_FRAME_TIMES) {
          this.frameTimes.push(Math.round(now - this.startedAt));
        }
        if (loop.shown >= count) seen(null);
      });
    });
  }

  finish() {
    this.listeners.abort();
    return {
      response_ms: Math.round(performance.now() - this.startedAt),
      frame_times: this.frameTimes,
      display_px: Math.round(this.canvas.getBoundingClientRect().width),
      pixel_ratio: devicePixelRatio,
      focus_losses: this.focusLosses,
    };
  }
}
