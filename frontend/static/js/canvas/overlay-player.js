/** A video under one or more sets of labels. A frame is drawn with all its overlays, or not at all. */
import { find, h } from "../lib/dom.js";
import { sleep } from "../lib/time.js";
import { toastError } from "../lib/toast.js";

/**
 * @typedef {{bitmap: ImageBitmap, pairs: string[]}} Layer
 * @typedef {{frames: string, fps: number, pairs: Record<string, [string, number[]]>}} Video
 * @typedef {object} Panel
 * @property {HTMLCanvasElement} canvas
 * @property {HTMLElement} legend
 * @property {HTMLSelectElement} choice
 * @property {(frame: number, chosen: string) => string} overlay  Its address.
 */

const AHEAD = 4;

/**
 * @param {string} url
 * @returns {Promise<Layer>}
 */
async function load(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  const pairs = (response.headers.get("Praxino-Pairs") ?? "").split(",").filter(Boolean);
  return { bitmap: await createImageBitmap(await response.blob()), pairs };
}

/** @param {[string, number[]]} [pair] */
function legendEntry([name, rgb] = ["no valid pair", [128, 128, 128]]) {
  const colour = h("span", { class: "pair-colour", style: { background: `rgb(${rgb.join(" ")})` } });
  return h("li", { class: "row" }, colour, name);
}

/**
 * The page includes player_controls.html.
 * @param {Video} video
 * @param {Panel[]} panels
 */
export function playOverlays(video, panels) {
  const slider = find("#frame", HTMLInputElement);
  const shown = find("#shown", HTMLInputElement);
  const play = find("#play", HTMLButtonElement);
  const count = Number(slider.max) + 1;
  let playing = false;
  /** @param {boolean} on */
  const setPlaying = (on) => {
    playing = on;
    play.textContent = on ? "Pause" : "Play";
  };
  /** @param {number} frame */
  const urlsAt = (frame) => [`${video.frames}${frame}/`, ...panels.map((p) => p.overlay(frame, p.choice.value))];

  /** @type {Map<string, Promise<Layer>>} The layers on screen and those of the next few frames. */
  let loading = new Map();
  let busy = false;

  /** @param {number} frame */
  function layersAt(frame) {
    const wanted = Array.from({ length: playing ? AHEAD : 1 }, (_, k) => urlsAt((frame + k) % count));
    loading = new Map(wanted.flat().map((url) => [url, loading.get(url) ?? load(url)]));
    for (const [url, layer] of loading) layer.catch(() => loading.delete(url));
    return Promise.all(wanted[0].map((url) => /** @type {Promise<Layer>} */ (loading.get(url))));
  }

  /**
   * @param {number} frame
   * @param {Layer[]} layers
   */
  function draw(frame, [picture, ...overlays]) {
    panels.forEach(({ canvas, legend }, side) => {
      const { bitmap, pairs } = overlays[side];
      for (const image of shown.checked ? [picture.bitmap, bitmap] : [picture.bitmap]) {
        canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
      }
      const entries = pairs.map((id) => legendEntry(video.pairs[id]));
      legend.replaceChildren(...(entries.length ? entries : [h("li", { class: "muted" }, "Only background")]));
    });
    find("#position").textContent = `Frame ${frame} / ${count - 1}`;
  }

  /** Draw until the pictures agree with the controls, moving them on while playing. */
  async function follow() {
    if (busy) return;
    busy = true;
    const asked = () => urlsAt(slider.valueAsNumber).join();
    try {
      for (let drawn = ""; playing || drawn !== asked(); ) {
        const frame = slider.valueAsNumber;
        drawn = asked();
        const due = playing && sleep(1000 / video.fps);
        draw(frame, await layersAt(frame));
        await due;
        if (playing && slider.valueAsNumber === frame) slider.valueAsNumber = (frame + 1) % count;
      }
    } catch (error) {
      setPlaying(false);
      toastError(error);
    } finally {
      busy = false;
    }
  }

  play.addEventListener("click", () => {
    setPlaying(!playing);
    follow();
  });
  for (const control of [slider, shown, ...panels.map(({ choice }) => choice)]) control.addEventListener("input", follow);
  follow();
}
