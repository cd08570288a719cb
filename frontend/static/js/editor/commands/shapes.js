/** The commands that change the selected shape on this frame. */
import { ARROWS } from "../../lib/arrows.js";
import { bounds, geometryOf, mapPoints } from "../../model/geometry.js";
import { ghostAt, keyOn, shapeAt } from "../../model/keys.js";
import { setShape } from "../../model/track-edits.js";
import { post } from "../server.js";
import { framesToLabel } from "./moving.js";
/** @import {Point, Shape, Track} from "../../model/types.js" */
/** @import {Editor} from "../editor.js" */
/** @import {Command} from "./registry.js" */

/** For commands with `onTrack`. @param {Editor} editor */
export const selectedTrack = (editor) => /** @type {Track} */ (editor.selected);

/** The selected track's shape here: its outline if it has both kinds. @param {Editor} editor */
export function selectedShape(editor) {
  const shape = editor.selected ? editor.shapes(editor.selected).at(-1) : undefined;
  return shape?.waiting ? undefined : shape;
}

/** @param {Editor} editor @returns {Command[]} */
export function shapeCommands(editor) {
  let lastTool = editor.config.tools[0];
  editor.on("state", () => {
    if (editor.toolId === "box" || editor.toolId === "polygon") lastTool = editor.toolId;
  });
  /** @type {Shape | undefined} */
  let copied;
  const paste = () => {
    if (!copied) return;
    if (editor.selected) editor.setShape("Paste", editor.selected, copied.kind, copied);
    else editor.addTrack(copied.kind, geometryOf(copied));
  };
  const redraw = () => editor.commands.run(selectedTrack(editor).polygons.length ? "redraw-polygon" : "redraw-box");
  const hasShape = { onTrack: true, enabled: () => Boolean(selectedShape(editor)) };
  const arrows = (/** @type {string[]} */ ...held) =>
    held.flatMap((keys) => Object.keys(ARROWS).map((arrow) => `${keys}+${arrow}`));
  const nudging = { ...hasShape, repeats: true };
  return [
    { id: "again", label: "Draw another; finish an outline", keys: ["N"], run: () => editor.commands.run(lastTool) },
    { id: "redraw", label: "Redraw this actor here", keys: ["Shift+N"], onTrack: true, run: redraw },
    { id: "carry", label: "Carry the outline forward", keys: ["Ctrl+B"], run: () => carry(editor) },
    {
      id: "nudge",
      label: "Move the shape",
      keys: arrows("Shift"),
      keysLabel: "Shift+Arrows",
      ...nudging,
      run: (/** @type {string} */ name) => nudge(editor, name, false),
    },
    {
      id: "resize",
      label: "Resize the shape",
      keys: arrows("Alt+Shift"),
      keysLabel: "Alt+Shift+Arrows",
      ...nudging,
      run: (/** @type {string} */ name) => nudge(editor, name, true),
    },
    {
      id: "copy",
      label: "Copy the shape",
      keys: ["Ctrl+C"],
      ...hasShape,
      edits: false,
      run: () => (copied = selectedShape(editor)),
    },
    { id: "paste", label: "Paste, onto the selected actor if any", keys: ["Ctrl+V"], run: paste },
    {
      id: "trace",
      label: "Turn the mask into an outline",
      onTrack: true,
      run: () => trace(editor),
      enabled: () => Boolean(selectedShape(editor)?.mask),
    },
  ].map((command) => ({ group: "Draw", edits: true, ...command }));
}

/** A step is one video pixel, or more while that is under two on screen. A run of steps is undone as one.
 * @param {Editor} editor @param {string} name  The key. @param {boolean} resize */
function nudge(editor, name, resize) {
  const shape = selectedShape(editor);
  if (!shape || shape.mask) return;
  const step = Math.ceil(2 / editor.view.scale);
  const [dx, dy] = ARROWS[name.slice(name.indexOf("Arrow"))].map((sign) => sign * step);
  const [left, top, right, bottom] = bounds(shape);
  /** @param {Point} point @returns {Point} */
  const move = ([x, y]) =>
    resize ? [x + (dx * (x - left)) / (right - left), y + (dy * (y - top)) / (bottom - top)] : [x + dx, y + dy];
  const moved = mapPoints(shape, (point) => editor.view.confine(move(point)));
  editor.setShape(`Nudge track ${editor.selectedId}`, selectedTrack(editor), shape.kind, moved);
  editor.store.joinRepeats();
}

/** Brings the ghosts on this frame to life. If there are none, copies the outlines here to the next
 * frame to label and goes there. It takes the selected actor, or else all. @param {Editor} editor */
function carry(editor) {
  const { selected, frame, blends } = editor;
  const tracks = selected ? [selected] : [...new Set(editor.shown().map(({ track }) => track))];
  const free = tracks.filter((track) => editor.canChange(track));
  const ghosts = free.filter((track) => !editor.shapes(track).length && ghostAt(track, frame));
  const target = ghosts.length ? frame : (framesToLabel(editor).find((n) => n > frame) ?? frame + 1);
  const carried = (ghosts.length ? ghosts : free).flatMap((track) => {
    const shape = ghosts.length ? ghostAt(track, frame) : shapeAt(track, "polygons", frame, blends);
    if (!shape || shape.waiting || target > editor.player.last) return [];
    const there = keyOn(track.polygons, target);
    return there && !there.outside ? track : setShape(track, "polygons", target, geometryOf(shape));
  });
  if (!carried.length) return editor.say("There is no outline to carry forward from here.");
  editor.editTrack("Carry", ...carried);
  editor.seek(target);
}

/** @param {Editor} editor */
async function trace(editor) {
  const { frame, selectedId } = editor;
  const { parts } = await post(editor.config.urls.outlines, { mask: selectedShape(editor)?.mask });
  const track = editor.track(selectedId);
  if (track) editor.editTrack("Turn into an outline", setShape(track, "polygons", frame, { parts }));
}
