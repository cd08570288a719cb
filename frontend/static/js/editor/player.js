/**
 * Which frame is on screen. `frame` changes only when its picture is there to draw, so the
 * number, the picture and the shapes always belong together.
 */
import { FrameCache } from "../canvas/frames.js";
import { clamp } from "../model/geometry.js";
/** @import {Config} from "./config.js" */

export const SPEEDS = [0.25, 0.5, 1, 2, 4];
const SCREEN_HZ = 60;
const AHEAD = { playing: 48, stepping: 16, resting: 4 };
/** After a jump, the next is likely to follow soon, and should not queue behind guesses. */
const SETTLE_MS = 120;
const RETRY_MS = 1000;
const MOST_STRIDES = 3;

export class Player {
  /** -1 until the first picture is there. */
  frame = -1;
  /** The frame last asked for. Drawing is off while it is not `frame`. */
  wanted = 0;
  /** 1 forwards, -1 backwards, 0 paused. */
  playing = 0;
  speed = 1;
  /** Why the wanted frame has not come, while it is being retried. */
  failure = "";
  /** Each frame's time in seconds, once loaded. @type {number[] | undefined} */
  times;
  #loading = false;
  #animation = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /** @param {Config} config
   * @param {{onFrame: (picture: ImageBitmap) => void, onState: () => void, onFailure: () => void}} listener */
  constructor({ video, urls, frames, chrome }, listener) {
    this.loadsWhole = chrome === "full"; // A crowd worker may pay for each megabyte.
    this.first = frames[0];
    this.last = frames[1];
    this.fps = video.fps || 25;
    this.listener = listener;
    const url = (/** @type {number} */ frame) => urls.frame.replace("{n}", String(frame));
    this.cache = new FrameCache({ ...video, url, batchUrl: urls.frames, first: this.first, last: this.last });
  }

  get ready() {
    return this.frame === this.wanted;
  }

  /** @param {number} frame */
  timeOf(frame) {
    return this.times?.[frame] ?? frame / this.fps;
  }

  /** @param {number} frame */
  seek(frame) {
    const from = this.wanted;
    this.wanted = clamp(Math.round(frame), this.first, this.last);
    if (this.ready) return this.listener.onState();
    const picture = this.cache.peek(this.wanted);
    if (picture) this.#show(this.wanted, picture);
    else this.#catchUp();
    this.#lookAhead(this.wanted - from);
  }

  /** Loads one frame at a time, always the latest wanted, so that scrubbing builds no queue. */
  async #catchUp() {
    this.listener.onState();
    if (this.#loading) return;
    this.#loading = true;
    while (!this.ready) {
      const [frame, shown] = [this.wanted, this.frame];
      try {
        const picture = await this.cache.load(frame);
        if (!this.ready && this.frame === shown) this.#show(frame, picture);
      } catch (error) {
        if (!this.failure) this.listener.onFailure();
        this.failure = /** @type {Error} */ (error).message;
        this.listener.onState();
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
    this.#loading = false;
    this.failure = "";
    this.listener.onState();
  }

  /** @param {number} frame @param {ImageBitmap} picture */
  #show(frame, picture) {
    this.frame = frame;
    this.listener.onFrame(picture);
  }

  /** A step is likely to be repeated; after a jump, either neighbour may be next. @param {number} step */
  #lookAhead(step) {
    clearTimeout(this.#timer);
    const isStep = step !== 0 && Math.abs(step) <= 10;
    this.cache.prefetch(isStep ? this.#onwards(step, AHEAD.stepping) : []);
    this.#timer = setTimeout(() => {
      if (!isStep) this.cache.prefetch([...this.#onwards(1, AHEAD.resting), this.wanted - 1]);
      if (this.loadsWhole) this.cache.fill();
    }, SETTLE_MS);
  }

  /** @param {number} step @param {number} count */
  #onwards(step, count) {
    return Array.from({ length: count }, (_, index) => this.wanted + (index + 1) * step);
  }

  /** Every frame is shown, unless they come faster than a screen can show them. */
  get #stride() {
    return this.playing * Math.max(1, Math.round((this.speed * this.fps) / SCREEN_HZ));
  }

  /** @param {1 | -1} direction */
  play(direction) {
    this.pause();
    const [start, end] = direction > 0 ? [this.first, this.last] : [this.last, this.first];
    if (this.wanted === end) this.seek(start);
    clearTimeout(this.#timer);
    this.playing = direction;
    let [before, owed] = [performance.now(), 0];
    /** @param {number} now */
    const tick = (now) => {
      this.#animation = requestAnimationFrame(tick);
      owed = this.ready ? this.#advance(owed + (Math.max(0, now - before) / 1000) * this.speed) : 0;
      before = now;
      if (this.frame === end && this.ready) this.pause();
    };
    this.#animation = requestAnimationFrame(tick);
    this.listener.onState();
  }

  /** Shows the next frame if it is due. Gives the video time that is still owed, which is
   * capped: a late picture makes playback wait. Only fast playback skips to catch up. @param {number} owed */
  #advance(owed) {
    const ahead = this.#onwards(this.#stride, AHEAD.playing).map((n) => clamp(n, this.first, this.last));
    const gapTo = (/** @type {number} */ frame) => Math.abs(this.timeOf(frame) - this.timeOf(this.frame));
    this.cache.prefetch([...new Set(ahead)]);
    const due = ahead.slice(0, this.speed > 1 ? MOST_STRIDES : 1).filter((frame) => gapTo(frame) <= owed);
    if (!due.length) return owed;
    const next = due.findLast((frame) => this.cache.peek(frame)) ?? due[0];
    const gap = gapTo(next);
    const picture = this.cache.peek(next);
    this.wanted = next;
    if (picture) this.#show(next, picture);
    else this.#catchUp();
    return Math.min(owed - gap, 4 * gap);
  }

  pause() {
    if (!this.playing) return;
    cancelAnimationFrame(this.#animation);
    this.playing = 0;
    if (this.frame >= 0) this.wanted = this.frame;
    this.listener.onState();
  }
}
