/** The dialog in which a researcher points at a part of a node, frame by frame. */
import { api } from "../lib/api.js";
import { find, h } from "../lib/dom.js";
import { formValues } from "../lib/forms.js";
import { toastError } from "../lib/toast.js";
import { clipOf } from "./nodes.js";

const SIZE = 300;
/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-0.02, 0], ArrowRight: [0.02, 0], ArrowUp: [0, -0.02], ArrowDown: [0, 0.02] };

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
    const inside = point.map((share) => Math.max(0, Math.min(1, share)));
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
      place(index, points[index].map((share, axis) => share + ARROWS[event.key][axis]));
    };
    return canvas;
  });

  form.onsubmit = async (event) => {
    event.preventDefault();
    form.inert = true;
    try {
      const probe = await api("POST", `/api/v1/nodes/${node.id}/probes/`, { ...formValues(form), points });
      location.assign(`/searches/${probe.id}/`);
    } catch (error) {
      form.inert = false;
      toastError(error);
    }
  };
  find("#probe-frames").replaceChildren(...canvases);
  draw();
  dialog.showModal();
}
