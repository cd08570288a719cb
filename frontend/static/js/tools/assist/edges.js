/** Help that needs no model: an outline from a box, and points and outlines that snap to edges. */
import { find } from "../../lib/dom.js";
import { setShape } from "../../model/track-edits.js";
import { BoxTool } from "../box.js";
import { nearestEdge } from "./magnet.js";
/** @import {Editor} from "../../editor/editor.js" */
/** @import {Box, Part, Point, Track} from "../../model/types.js" */
/** @import {Helper} from "./helper.js" */

const BOX_ICON = "M3 7V3h4M17 3h4v4M21 17v4h-4M7 21H3v-4M8 16l-1-6 5-3 5 4-2 6z";
const MAGNET_ICON = "M5 4h4v8a3 3 0 0 0 6 0V4h4v8a7 7 0 0 1-14 0zM5 8h4M15 8h4";
/** How far a point is pulled, in screen pixels. */
const PULL = 9;

/** @param {Editor} editor @param {Helper} helper */
export function installEdges(editor, helper) {
  /** Gives an actor the outline that the server finds. @param {string} label @param {Track} track @param {object} prompt */
  const outline = async (label, track, prompt) => {
    const { frame } = editor;
    const parts = await helper.outline(frame, prompt);
    const now = editor.track(track.id);
    if (!parts || now?.polygons !== track.polygons || !editor.canChange(now)) return;
    editor.editTrack(label, setShape(now, "polygons", frame, { parts: found(parts) }));
  };
  /** @param {Box} box */
  const outlineNew = async (box) => {
    const { frame } = editor;
    editor.useTool("select");
    const parts = await helper.outline(frame, { box });
    if (parts && editor.frame === frame) editor.addTrack("polygons", { parts: found(parts) });
    else if (parts) editor.say(`The outline for frame ${frame} came after you had moved on, and was not added.`);
  };
  editor.addTool({
    id: "outline-box",
    label: "Outline a new actor from a box",
    group: "Assist",
    keys: ["G"],
    icon: BOX_ICON,
    hint: "Drag a tight box around the actor.",
    begin: () => editor.select(null),
    create: () => new BoxTool(editor, (box) => editor.attempt(() => outlineNew(box))),
  });
  editor.addCommand({
    id: "tighten",
    label: "Snap this outline to the edges, or outline this box",
    group: "Assist",
    keys: ["Shift+G"],
    edits: true,
    onTrack: true,
    run: () => {
      const track = /** @type {Track} */ (editor.selected);
      const shape = editor.shapes(track).at(-1);
      if (shape?.parts && !shape.waiting) return outline("Snap to edges", track, { parts: shape.parts });
      if (!shape?.xyxy) throw new Error("This actor has no box or polygon on this frame.");
      return outline("Outline the box", track, { box: confined(editor, shape.xyxy) });
    },
  });
  installMagnet(editor);
}

/** @param {Part[]} parts */
function found(parts) {
  if (!parts.length) throw new Error("No outline was found there. Try a tighter box, or draw it with P.");
  return parts;
}

/** The part of a box that lies on the picture. @param {Editor} editor @param {Box} box @returns {Box} */
export function confined({ view }, [left, top, right, bottom]) {
  return [...view.confine([left, top]), ...view.confine([right, bottom])];
}

/** @param {Editor} editor */
function installMagnet(editor) {
  const picture = /** @type {CanvasRenderingContext2D} */ (find(".picture", HTMLCanvasElement).getContext("2d"));
  let on = false;
  editor.snap = (/** @type {Point} */ point) => {
    if (!on) return point;
    const { width, height, scale } = editor.view;
    const reach = Math.min(Math.max(PULL / scale, 2), 40);
    const [left, top] = point.map((value) => Math.max(Math.floor(value - reach) - 2, 0));
    const side = Math.ceil(2 * reach) + 5;
    const patch = picture.getImageData(left, top, Math.min(side, width - left), Math.min(side, height - top));
    const [x, y] = nearestEdge(patch, [point[0] - left, point[1] - top], reach);
    return [x + left, y + top];
  };
  editor.addCommand({
    id: "magnet",
    label: "Snap points to edges",
    group: "Assist",
    keys: ["U"],
    icon: MAGNET_ICON,
    toolbar: true,
    edits: true,
    pressed: () => on,
    run: () => (on = !on),
  });
}
