/** A video under a model's labels. A frame is drawn only together with its own overlay. */
import { find, h, pageData } from "../lib/dom.js";
import { toastError } from "../lib/toast.js";

/** @typedef {{picture: ImageBitmap, overlay: ImageBitmap, pairs: string[]}} Layers */

const AHEAD = 4;

/** @type {{frames: string, maps: string, fps: number, pairs: Record<string, [string, number[]]>}} */
const data = pageData("page-data");
const stage = find("#stage", HTMLCanvasElement);
const slider = find("#frame", HTMLInputElement);
const model = find("#choices [name=model]", HTMLSelectElement);
const shown = find("#shown", HTMLInputElement);
const play = find("#play", HTMLButtonElement);
const count = Number(slider.max) + 1;

/** @type {Map<string, Promise<Layers>>} The frame on screen and the next few. */
let loading = new Map();
let busy = false;

/** @param {string} url */
async function fetchImage(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return { bitmap: await createImageBitmap(await response.blob()), headers: response.headers };
}

/**
 * @param {number} frame
 * @returns {Promise<Layers>}
 */
async function load(frame) {
  const [picture, overlay] = await Promise.all([
    fetchImage(`${data.frames}${frame}/`),
    fetchImage(`${data.maps}${frame}/?kind=overlay&model=${model.value}`),
  ]);
  const pairs = (overlay.headers.get("Praxino-Pairs") ?? "").split(",").filter(Boolean);
  return { picture: picture.bitmap, overlay: overlay.bitmap, pairs };
}

/** @param {number} frame */
function layersAt(frame) {
  const wanted = Array.from({ length: playing() ? AHEAD : 1 }, (_, k) => (frame + k) % count);
  const kept = loading;
  loading = new Map();
  for (const number of wanted) {
    const key = `${model.value} ${number}`;
    const layers = kept.get(key) ?? load(number);
    layers.catch(() => loading.delete(key));
    loading.set(key, layers);
  }
  return /** @type {Promise<Layers>} */ (loading.get(`${model.value} ${frame}`));
}

/**
 * @param {number} frame
 * @param {Layers} layers
 */
function draw(frame, { picture, overlay, pairs }) {
  const context = stage.getContext("2d");
  context?.drawImage(picture, 0, 0, stage.width, stage.height);
  if (shown.checked) context?.drawImage(overlay, 0, 0, stage.width, stage.height);
  find("#position").textContent = `Frame ${frame} of 0–${count - 1}`;
  const entries = pairs.map((id) => {
    const [name, rgb] = data.pairs[id];
    const colour = h("span", { class: "pair-colour", style: { background: `rgb(${rgb.join(" ")})` } });
    return h("li", { class: "row" }, colour, name);
  });
  find("#legend").replaceChildren(...(entries.length ? entries : [h("li", { class: "muted" }, "Only background")]));
}

function playing() {
  return play.ariaPressed === "true";
}

/** Draw until the picture agrees with the controls, moving them on while playing. */
async function follow() {
  if (busy) return;
  busy = true;
  try {
    for (let drawn = ""; playing() || drawn !== `${model.value} ${slider.value}`; ) {
      const frame = slider.valueAsNumber;
      drawn = `${model.value} ${frame}`;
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
model.addEventListener("input", () => {
  find("#export [name=model]", HTMLSelectElement).value = model.value;
});
for (const control of [slider, model, shown]) control.addEventListener("input", follow);
follow();
