/** The dialog in which a researcher points at a part of a node, frame by frame. */
import { ARROWS } from "../lib/arrows.js";
import { find, h } from "../lib/dom.js";
import { send } from "../lib/forms.js";
import { clamp } from "../model/geometry.js";
import { clipOf } from "./nodes.js";

const SIZE = 300;
/** How far an arrow key moves the probe, as a share of the side. */
const STEP = 0.02;

/** @param {import("./nodes.js").Node} node */
export async function askForProbe(node) {
  const dialog = find("#probe", HTMLDialogElement);
  const form = find("form", HTMLFormElement, dialog);
  const clip = await clipOf(node);
  const points = node.frames.map(() => [0.5, 0.5]);
  const placed = new Set();

  const draw = () => canvases.forEach((canvas, index) => {
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    clip.draw(pen, index);
    Object.assign(pen, { strokeStyle: "#ff2020", lineWidth: SIZE / 60 });
    pen.beginPath();
    pen.arc(points[index][0] * SIZE, points[index][1] * SIZE, 0.05 * SIZE, 0, 2 * Math.PI);
    pen.stroke();
  });

  /** @type {(index: number, point: number[]) => void} The frames not yet pointed at follow along. */
  const place = (index, point) => {
    placed.delete(index);
    const inside = point.map((share) => clamp(share, 0, 1));
    for (const other of points.keys()) if (!placed.has(other)) points[other] = inside;
    placed.add(index);
    draw();
  };

  const canvases = points.map((_, index) => {
    const canvas = h("canvas", { width: SIZE, height: SIZE, tabindex: 0, role: "img" });
    canvas.ariaLabel = `Frame ${index + 1}. Arrow keys move the probe.`;
    canvas.onclick = (event) => place(index, [event.offsetX / canvas.clientWidth, event.offsetY / canvas.clientHeight]);
    canvas.onkeydown = (event) => {
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      place(index, points[index].map((share, axis) => share + STEP * ARROWS[event.key][axis]));
    };
    return canvas;
  });

  form.dataset.api = `POST /api/v1/nodes/${node.id}/probes/`;
  form.onsubmit = (event) => {
    event.preventDefault();
    send(form, event.submitter, { points });
  };
  find("#probe-frames").replaceChildren(...canvases);
  draw();
  dialog.showModal();
}
