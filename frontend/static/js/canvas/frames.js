/**
 * Frames by number, in two bounded caches: many as they were sent, and a few decoded.
 * Memory stays level however long the video is, and whatever its size.
 */

const ENCODED_BYTES = 64 * 2 ** 20;
/** Filling leaves room, so that it never evicts a frame that it would fetch again. */
const FILL_SHARE = 0.9;
const DECODED_FRAMES = 12;
const DECODED_AHEAD = 4;
const BATCH_PIXELS = 3e6;
/** On a line where a batch takes longer, filling the cache would hold up seeks and saves. */
const SLOW_BATCH_MS = 250;

/**
 * @typedef {object} FrameSource
 * @property {(frame: number) => string} url
 * @property {string} [batchUrl]  Answers `?start=&count=&step=` with length-prefixed images.
 * @property {number} first
 * @property {number} last
 * @property {number} width
 * @property {number} height
 */

export class FrameCache {
  /** Both maps are in order of use, oldest first. @type {Map<number, Blob>} */
  #encoded = new Map();
  /** @type {Map<number, ImageBitmap>} */
  #decoded = new Map();
  /** @type {Map<number, Promise<unknown>>} */
  #fetching = new Map();
  /** @type {Map<number, Promise<ImageBitmap>>} */
  #decoding = new Map();
  /** @type {number[]} */
  #wishes = [];
  #bytes = 0;
  #working = false;
  #filling = false;

  /** @param {FrameSource} source */
  constructor(source) {
    this.source = source;
    const fit = Math.floor(BATCH_PIXELS / (source.width * source.height));
    this.batchSize = source.batchUrl ? Math.min(12, Math.max(3, fit)) : 1;
  }

  /** The frame, if it can be drawn at once. Draw it now: it is closed when it leaves the cache.
   * @param {number} frame */
  peek(frame) {
    return touch(this.#decoded, frame);
  }

  /** @param {number} frame @returns {Promise<ImageBitmap>} */
  async load(frame) {
    const ready = this.peek(frame) ?? this.#decoding.get(frame);
    if (ready) return ready;
    const decoding = this.#decode(frame).finally(() => this.#decoding.delete(frame));
    this.#decoding.set(frame, decoding);
    return decoding;
  }

  /** Says which frames will be wanted, soonest first, in place of earlier wishes.
   * @param {number[]} frames */
  prefetch(frames) {
    this.#filling = false;
    this.#wishes = frames.filter((frame) => frame >= this.source.first && frame <= this.source.last);
    this.#decodeAhead();
    if (!this.#working) this.#work();
  }

  /** Until the next wish, fetches the rest of a video that fits, so that no seek needs the server. */
  fill() {
    this.#filling = true;
    if (!this.#working) this.#work();
  }

  #decodeAhead() {
    for (const frame of this.#wishes.slice(0, DECODED_AHEAD)) {
      if (this.#encoded.has(frame)) this.load(frame).catch(() => {});
    }
  }

  /** One request at a time, so that the server's decoder goes forward and a seek is not queued. */
  async #work() {
    this.#working = true;
    try {
      for (let frames; (frames = this.#nextBatch()).length || (frames = this.#nextGap()).length;) {
        const began = performance.now();
        await this.#fetch(frames);
        if (performance.now() - began > SLOW_BATCH_MS) this.#filling = false;
        this.#wishes = this.#wishes.filter((frame, at) => at < DECODED_AHEAD || !frames.includes(frame));
        this.#decodeAhead();
      }
    } catch {
      // Only a wish: the failure is shown if the frame is asked for.
    }
    this.#working = false;
  }

  /** The first missing frames that are evenly spaced. A short batch waits unless it is urgent. */
  #nextBatch() {
    const missing = this.#wishes.filter((frame) => !this.#encoded.has(frame) && !this.#fetching.has(frame));
    const lead = this.#wishes.indexOf(missing[0]);
    if (missing.length < this.batchSize && lead > this.batchSize) return [];
    const step = missing[1] - missing[0];
    const size = lead < 1 ? Math.min(2, this.batchSize) : this.batchSize;
    const uneven = missing.findIndex((frame, at) => at > 0 && frame !== missing[0] + at * step);
    return missing.slice(0, uneven < 0 ? size : Math.min(size, uneven)).sort((a, b) => a - b);
  }

  /** While filling, the first run of missing frames. Those that are here tell the size of the rest. */
  #nextGap() {
    const { first, last } = this.source;
    const fits = (this.#bytes / this.#encoded.size) * (last - first + 1) <= FILL_SHARE * ENCODED_BYTES;
    const gap = [];
    for (let frame = first; this.#filling && fits && frame <= last && gap.length < this.batchSize; frame++) {
      if (!this.#encoded.has(frame) && !this.#fetching.has(frame)) gap.push(frame);
      else if (gap.length) break;
    }
    return gap;
  }

  /** @param {number[]} frames  Evenly spaced and rising. */
  async #fetch(frames) {
    const request = download(this.source, frames);
    for (const frame of frames) this.#fetching.set(frame, request);
    try {
      (await request).forEach((blob, at) => this.#store(frames[at], blob));
    } finally {
      for (const frame of frames) this.#fetching.delete(frame);
    }
  }

  /** @param {number} frame @param {Blob} blob */
  #store(frame, blob) {
    this.#drop(frame);
    this.#encoded.set(frame, blob);
    this.#bytes += blob.size;
    for (const oldest of this.#encoded.keys()) {
      if (this.#bytes <= ENCODED_BYTES || this.#encoded.size <= DECODED_FRAMES) break;
      this.#drop(oldest);
    }
  }

  /** @param {number} frame */
  #drop(frame) {
    this.#bytes -= this.#encoded.get(frame)?.size ?? 0;
    this.#encoded.delete(frame);
  }

  /** @param {number} frame */
  async #decode(frame) {
    // Any `await` would put the request behind the rest of a key's handler.
    if (this.#fetching.has(frame)) await this.#fetching.get(frame)?.catch(() => {});
    if (!this.#encoded.has(frame)) await this.#fetch([frame]);
    const bitmap = await createImageBitmap(/** @type {Blob} */ (touch(this.#encoded, frame))).catch((error) => {
      this.#drop(frame);
      throw error;
    });
    this.#decoded.set(frame, bitmap);
    for (const [oldest, old] of this.#decoded) {
      if (this.#decoded.size <= DECODED_FRAMES) break;
      old.close();
      this.#decoded.delete(oldest);
    }
    return bitmap;
  }
}

/** Gets an entry and makes it the newest. @template T @param {Map<number, T>} map @param {number} key */
function touch(map, key) {
  const value = map.get(key);
  if (value && map.delete(key)) map.set(key, value);
  return value;
}

/** @param {FrameSource} source @param {number[]} frames @returns {Promise<Blob[]>} */
async function download({ url, batchUrl }, frames) {
  const [start, second] = frames;
  const batch = `${batchUrl}?start=${start}&count=${frames.length}&step=${second - start}`;
  // The same batch is seldom asked for twice, so it would only fill the browser's own cache.
  const cache = frames.length > 1 ? "no-store" : "default";
  const response = await fetch(frames.length > 1 ? batch : url(start), { cache, signal: AbortSignal.timeout(30_000) });
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  const body = await response.arrayBuffer();
  if (frames.length === 1) return [new Blob([body])];
  let at = 0;
  return frames.map(() => {
    const length = new DataView(body).getUint32(at, true);
    at += 4 + length;
    return new Blob([new Uint8Array(body, at - length, length)]);
  });
}
