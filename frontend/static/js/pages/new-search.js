/** The picker: a square, a few frames, and their loop as people will first see it. */
import { find, h } from "../lib/dom.js";
import { refill } from "../lib/focus.js";
import { toast } from "../lib/toast.js";
import { offerVideos, recallWords } from "../studies/choosing.js";
import { Loop } from "../studies/loop.js";
import { SquarePicker } from "../studies/square.js";

const MOST_FRAMES = 5;
const form = find("#picker", HTMLFormElement);
const videoList = find("#videos", HTMLSelectElement);
const scrub = find("#scrub", HTMLInputElement);
const addButton = find("#add-frame", HTMLButtonElement);
const loopCanvas = find("#loop", HTMLCanvasElement);

/** @param {string} name */
const field = (name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));

/** @type {import("../studies/choosing.js").Video[]} */
let videos = [];
/** @type {{number: number, picture: HTMLImageElement, still: HTMLCanvasElement}[]} */
let chosen = [];
/** @type {Loop | undefined} */
let loop;

const picker = new SquarePicker(find("#frame", HTMLCanvasElement), (square) => {
  for (const [name, value] of Object.entries(square)) field(name).value = String(value);
  drawStills();
});

/** @param {number} number */
function frameImage(number) {
  return h("img", { src: `/api/v1/videos/${field("video").value}/frames/${number}/` });
}

/** Each chosen frame's square, at the starting size. */
function drawStills() {
  const { x, y, extent } = picker.square;
  const side = Math.min(field("side").valueAsNumber || 50, 200);
  for (const { picture, still } of chosen) {
    still.width = still.height = side;
    const pen = /** @type {CanvasRenderingContext2D} */ (still.getContext("2d"));
    pen.imageSmoothingQuality = "high";
    if (picture.naturalWidth) pen.drawImage(picture, x, y, extent, extent, 0, 0, side, side);
  }
  const tooSmall = `The square must be at least the starting size, ${side} px.`;
  field("extent").setCustomValidity(extent < side ? tooSmall : "");
}

function applySettings() {
  const size = Math.min(field("display_px").valueAsNumber || 100, 400);
  loopCanvas.width = loopCanvas.height = size;
  find(".preview").classList.toggle("grey", field("greyscale").checked);
  for (const label of form.querySelectorAll("[data-strategy]")) {
    label.toggleAttribute("hidden", label.getAttribute("data-strategy") !== field("strategy").value);
  }
  drawStills();
  loop?.stop();
  if (!chosen.length) return;
  loop = new Loop(loopCanvas, {
    count: chosen.length,
    hz: field("rate_hz").valueAsNumber || 2,
    draw(pen, index) {
      pen.imageSmoothingQuality = "high";
      pen.drawImage(chosen[index].still, 0, 0, size, size);
    },
  });
}

/** @param {number[]} numbers */
function choose(numbers) {
  chosen = [...new Set(numbers)].sort((a, b) => a - b).map((number) => {
    const picture = frameImage(number);
    picture.addEventListener("load", drawStills);
    return { number, picture, still: h("canvas", { onclick: () => goTo(number) }) };
  });
  const items = chosen.map(({ number, still }) => {
    const drop = () => choose(numbers.filter((other) => other !== number));
    const remove = { type: "button", class: "small", "aria-label": `Remove frame ${number}`, onclick: drop };
    const value = h("input", { type: "hidden", name: "video_frames[]", value: number });
    return h("li", {}, still, h("button", remove, `${number} ×`), value);
  });
  refill(find("#chosen"), items);
  scrub.setCustomValidity(chosen.length < 2 ? "Add at least two frames." : "");
  applySettings();
  goTo(scrub.valueAsNumber);
}

/** @param {number} number */
function goTo(number) {
  scrub.valueAsNumber = number;
  addButton.textContent = `Add frame ${number}`;
  addButton.disabled = chosen.length >= MOST_FRAMES || chosen.some((frame) => frame.number === number);
  const picture = frameImage(number);
  const video = field("video").value;
  picture.addEventListener("error", () => toast(`Frame ${number} did not load.`, "bad"));
  picture.addEventListener("load", () => {
    if (scrub.valueAsNumber !== number || field("video").value !== video) return;
    picker.picture = picture;
    picker.draw();
  });
}

function openVideo() {
  const video = videos.find(({ id }) => String(id) === videoList.value);
  if (!video || videoList.value === field("video").value) return;
  field("video").value = videoList.value;
  scrub.max = String(video.frame_count - 1);
  scrub.valueAsNumber = Math.floor(video.frame_count / 3);
  picker.reset(video);
  choose([scrub.valueAsNumber, Math.min(scrub.valueAsNumber + 12, video.frame_count - 1)]);
}

offerVideos((found, query) => {
  videos = found;
  form.hidden = !found.length && !query;
  find("#no-videos").hidden = !form.hidden;
  const isOpen = (/** @type {number} */ id) => String(id) === field("video").value;
  videoList.replaceChildren(...found.map(({ id, name }) => h("option", { value: id, selected: isOpen(id) }, name)));
  openVideo();
});
recallWords(form);
videoList.addEventListener("change", openVideo);
scrub.addEventListener("input", () => goTo(scrub.valueAsNumber));
addButton.addEventListener("click", () => {
  choose([...chosen.map(({ number }) => number), scrub.valueAsNumber]);
  scrub.focus(); // The button is off until another frame is shown.
});
for (const name of ["x", "y", "extent"]) {
  field(name).addEventListener("change", () => picker.set({ ...picker.square, [name]: field(name).valueAsNumber || 0 }));
}
find("details", HTMLElement, form).addEventListener("input", applySettings);
