/** One video under two sets of labels. A frame is drawn on both sides at once, or not at all. */
import { find, h, pageData } from "../lib/dom.js";
import { toastError } from "../lib/toast.js";

/** @typedef {{bitmap: ImageBitmap, pairs: string[]}} Layer */

const AHEAD = 4;

/** @type {{video: string, fps: number, pairs: Record<string, [string, number[]]>}} */
const data = pageData("page-data");
const slider = find("#frame", HTMLInputElement);
const shown = find("#shown", HTMLInputElement);
const play = find("#play", HTMLButtonElement);
const count = Number(slider.max) + 1;
const panels = [...document.querySelectorAll(".panel")].map((panel) => ({
  source: find("select", HTMLSelectElement, panel),
  canvas: find("canvas", HTMLCanvasElement, panel),
  legend: find("ul", HTMLUListElement, panel),
}));

/** @type {Map<string, Promise<Layer>>} The layers on screen and those of the next few frames. */
let loading = new Map();
let busy = false;

const playing = () => play.ariaPressed === "true";

/** @param {number} frame */
function urlsAt(frame) {
  return [`frames/${frame}/`, ...panels.map(({ source }) => `overlays/${source.value}/${frame}/`)];
}

/**
 * @param {string} url
 * @returns {Promise<Layer>}
 */
async function load(url) {
  const response = await fetch(data.video + url);
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  const pairs = (response.headers.get("Praxino-Pairs") ?? "").split(",").filter(Boolean);
  return { bitmap: await createImageBitmap(await response.blob()), pairs };
}

/** @param {number} frame */
function layersAt(frame) {
  const wanted = Array.from({ length: playing() ? AHEAD : 1 }, (_, k) => urlsAt((frame + k) % count));
  loading = new Map(wanted.flat().map((url) => [url, loading.get(url) ?? load(url)]));
  for (const [url, layer] of loading) layer.catch(() => loading.delete(url));
  return Promise.all(wanted[0].map((url) => /** @type {Promise<Layer>} */ (loading.get(url))));
}

/** @param {string} id */
function legendEntry(id) {
  const [name, rgb] = data.pairs[id] ?? ["no valid pair", [128, 128, 128]];
  const colour = h("span", { class: "pair-colour", style: { background: `rgb(${rgb.join(" ")})` } });
  return h("li", { class: "row" }, colour, name);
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
    legend.replaceChildren(...(pairs.length ? pairs.map(legendEntry) : [h("li", { class: "muted" }, "No actor on this frame")]));
  });
  find("#position").textContent = `Frame ${frame} of 0–${count - 1}`;
}

/** Draw until both sides agree with the controls, moving them on while playing. */
async function follow() {
  if (busy) return;
  busy = true;
  const asked = () => urlsAt(slider.valueAsNumber).join();
  try {
    for (let drawn = ""; playing() || drawn !== asked(); ) {
      const frame = slider.valueAsNumber;
      drawn = asked();
      const due = playing() && new Promise((resolve) => setTimeout(resolve, 1000 / data.fps));
      draw(frame, await layersAt(frame));
      await due;
      if (playing() && slider.valueAsNumber === frame) slider.valueAsNumber = (frame + 1) % count;
    }
  } catch (error) {
    play.ariaPressed = "false";
    toastError(error);
  } finally {
    busy = false;
  }
}

play.addEventListener("click", () => {
  play.ariaPressed = String(!playing());
  follow();
});
for (const control of [slider, shown, ...panels.map(({ source }) => source)]) control.addEventListener("input", follow);
follow();
