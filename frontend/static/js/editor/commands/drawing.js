/** The drawing tools. */
import { BY_TOUCH } from "../../canvas/surface.js";
import { partContains } from "../../model/geometry.js";
import { BoxTool } from "../../tools/box.js";
import { PolygonTool } from "../../tools/polygon.js";
import { SelectTool } from "../../tools/select.js";
import { ICONS } from "../icons.js";
import { selectedShape, selectedTrack } from "./shapes.js";
/** @import {Geometry, Kind, Part, Ring} from "../../model/types.js" */
/** @import {Editor, ToolSpec} from "../editor.js" */

const RING_HINT = BY_TOUCH
  ? "Tap its points, or trace it. A tap on the first point finishes."
  : "Click its points, or hold the button to trace. Enter finishes, Backspace takes one back.";
const BOX_HINT = BY_TOUCH ? "Drag a box." : "Drag a box, or click two corners. Enter puts one in the middle.";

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
