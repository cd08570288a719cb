/** The drawing tools, and the commands that change the selected shape on this frame. */
import { bounds, geometryOf, mapPoints, partContains } from "../../model/geometry.js";
import { ghostAt, keyOn, shapeAt } from "../../model/keys.js";
import { setShape } from "../../model/track-edits.js";
import { BoxTool } from "../../tools/box.js";
import { PolygonTool } from "../../tools/polygon.js";
import { SelectTool } from "../../tools/select.js";
import { ICONS } from "../icons.js";
import { post } from "../server.js";
import { framesToLabel } from "./moving.js";
/** @import {Geometry, Kind, Part, Point, Ring, Shape, Track} from "../../model/types.js" */
/** @import {Editor, ToolSpec} from "../editor.js" */
/** @import {Command} from "./registry.js" */

const RING_HINT = "Click its points, or hold the button to trace. Enter finishes, Backspace takes one back.";
const BOX_HINT = "Drag a box, or click two corners. Enter puts one in the middle.";
/** @type {Record<string, Point>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** For commands with `onTrack`. @param {Editor} editor */
export const selectedTrack = (editor) => /** @type {Track} */ (editor.selected);

/** The selected track's shape here: its outline if it has both kinds. @param {Editor} editor */
function selectedShape(editor) {
  const shape = editor.selected ? editor.shapes(editor.selected).at(-1) : undefined;
  return shape?.waiting ? undefined : shape;
}

/** @param {Editor} editor @returns {ToolSpec[]} */
export function drawingTools(editor) {
  const offers = (/** @type {"box" | "polygon"} */ tool) => editor.config.tools.includes(tool);
  /** @param {Kind} kind @param {Geometry} shape */
  const add = (kind, shape) => {
    editor.addTrack(kind, shape);
    editor.useTool("select");
  };
  /** @param {string} label @param {Kind} kind @param {Geometry} shape */
  const change = (label, kind, shape) => {
    editor.setShape(label, selectedTrack(editor), kind, shape);
    editor.useTool("select");
  };
  const parts = () => selectedShape(editor)?.parts ?? [];
  /** @param {(ring: Ring) => void} finish */
  const ringTool = (finish) => () => new PolygonTool(editor, finish);
  /** @param {(shape: Geometry) => void} finish */
  const boxTool = (finish) => () => new BoxTool(editor, (xyxy) => finish({ xyxy }));
  const begin = () => editor.select(null);
  const onOutline = { onTrack: true, enabled: () => parts().length > 0 };
  /** @type {Omit<ToolSpec, "group">[]} */
  const outlines = [
    {
      id: "polygon",
      label: "Outline a new actor",
      keys: ["P"],
      icon: ICONS.polygon,
      hint: RING_HINT,
      begin,
      create: ringTool((ring) => add("polygons", { parts: [[ring]] })),
    },
    {
      id: "part",
      label: "Add a part",
      keys: ["Shift+P"],
      icon: ICONS.part,
      hint: RING_HINT,
      ...onOutline,
      create: ringTool((ring) => change("Add a part", "polygons", { parts: [...parts(), [ring]] })),
    },
    {
      id: "hole",
      label: "Cut a hole",
      keys: ["X"],
      icon: ICONS.hole,
      hint: RING_HINT,
      ...onOutline,
      create: ringTool((ring) => change("Cut a hole", "polygons", { parts: withHole(parts(), ring) })),
    },
    {
      id: "redraw-polygon",
      label: "Outline this actor",
      keys: ["Alt+P"],
      hint: RING_HINT,
      onTrack: true,
      toolbar: false,
      create: ringTool((ring) => change("Redraw", "polygons", { parts: [[ring]] })),
    },
  ];
  /** @type {Omit<ToolSpec, "group">[]} */
  const boxes = [
    {
      id: "box",
      label: "Box a new actor",
      keys: ["B"],
      icon: ICONS.box,
      hint: BOX_HINT,
      begin,
      create: boxTool((shape) => add("boxes", shape)),
    },
    {
      id: "redraw-box",
      label: "Box this actor",
      keys: ["Alt+B"],
      hint: BOX_HINT,
      onTrack: true,
      toolbar: false,
      create: boxTool((shape) => change("Redraw", "boxes", shape)),
    },
  ];
  const select = {
    id: "select",
    label: "Select and move",
    icon: ICONS.select,
    edits: false,
    create: () => new SelectTool(editor),
  };
  const offered = [select, ...(offers("polygon") ? outlines : []), ...(offers("box") ? boxes : [])];
  return offered.map((tool) => ({ group: "Draw", ...tool }));
}

/** A ring that stuck out would add area by the even-odd rule, so a hole must lie inside.
 * @param {Part[]} parts @param {Ring} ring */
function withHole(parts, ring) {
  const holders = parts.filter((part) => ring.every((point) => partContains(part, point)));
  if (!holders.length) throw new Error("A hole must lie inside the outline. Backspace takes back a point.");
  return parts.map((part) => (holders.includes(part) ? [...part, ring] : part));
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
