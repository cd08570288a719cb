/** Looping clips on canvases. One animation-frame callback drives every loop on the page. */

/**
 * @typedef {object} Clip
 * @property {number} count  Frames in the loop.
 * @property {number} hz  Frames a second.
 * @property {(pen: CanvasRenderingContext2D, index: number) => void} draw
 */

/** @type {Set<Loop>} */
const playing = new Set();
let ticking = false;

/** @param {number} now */
function tick(now) {
  for (const loop of playing) loop.advance(now);
  ticking = playing.size > 0;
  if (ticking) requestAnimationFrame(tick);
}

export class Loop {
  /**
   * Plays until `stop`, or until the canvas leaves the page.
   * @param {HTMLCanvasElement} canvas
   * @param {Clip} clip
   * @param {(now: number) => void} [onFrame]  Called whenever another frame goes on screen.
   */
  constructor(canvas, clip, onFrame) {
    this.canvas = canvas;
    this.clip = clip;
    this.onFrame = onFrame;
    this.shown = 0;
    this.due = 0;
    playing.add(this);
    if (!ticking) requestAnimationFrame(tick);
    ticking = true;
  }

  /** @param {number} now */
  advance(now) {
    if (!this.canvas.isConnected) return this.stop();
    if (now < this.due) return;
    const period = 1000 / this.clip.hz;
    // Frames keep to the beat, and after a stall none is skipped or hurried.
    this.due = (now - this.due < period / 2 ? this.due : now) + period;
    const pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    this.clip.draw(pen, this.shown++ % this.clip.count);
    this.onFrame?.(now);
  }

  stop() {
    playing.delete(this);
  }
}

/**
 * A clip whose frames lie in one picture, on a grid of ceil(sqrt(count)) columns.
 * @param {Blob} sheet
 * @param {number} count
 * @param {number} hz
 * @returns {Promise<Clip & {width: number, height: number}>}
 */
export async function sheetClip(sheet, count, hz) {
  const image = await createImageBitmap(sheet);
  const columns = Math.ceil(Math.sqrt(count));
  const width = image.width / columns;
  const height = image.height / Math.ceil(count / columns);
  /** @type {Clip["draw"]} */
  const draw = (pen, index) => {
    const [left, top] = [(index % columns) * width, Math.floor(index / columns) * height];
    pen.drawImage(image, left, top, width, height, 0, 0, pen.canvas.width, pen.canvas.height);
  };
  return { count, hz, width, height, draw };
}
