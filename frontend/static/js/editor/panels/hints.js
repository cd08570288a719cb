/** What the line over the video says: what is wrong, or what to do next. */
import { BY_TOUCH } from "../../canvas/surface.js";
/** @import {Editor} from "../editor.js" */

/** @param {Editor} editor */
export function hint(editor) {
  const { player, config } = editor;
  if (player.failure) return `Frame ${player.wanted} did not load. Drawing is off; trying again…`;
  if (editor.commands.tabLeaves) return "Tab now leaves the video, for the buttons around it.";
  if (player.playing) return "";
  if (editor.tool.waiting) return editor.tool.waiting;
  if (editor.aim.point) return aimingHint(editor);
  if (editor.toolId !== "select") return editor.tools.get(editor.toolId)?.hint ?? "";
  const [byKeys, byTouch] = config.read_only ? [] : nextStep(editor);
  return (BY_TOUCH ? byTouch : byKeys) ?? "";
}

/** Said for keys, and for touch. @param {Editor} editor @returns {string[]} */
function nextStep(editor) {
  const { config, selected, doc } = editor;
  if (!doc.tracks.length) {
    const ways = config.tools.map((tool) => (tool === "box" ? "B to box" : "P to outline")).join(" or ");
    return [`Press ${ways} an actor. To do without a pointer, press A.`, "Pick a drawing tool, and mark an actor."];
  }
  if (selected && !selected.actions.length) {
    return ["What is it doing? Press a number, or pick an action.", "What is it doing? Pick an action."];
  }
  if (doc.tracks.some(({ polygons }) => polygons.length) && editor.shown().some(({ shape }) => shape.ghost)) {
    return ["Drag a dotted outline into place to carry it here, or press Ctrl+B.", "Drag a dotted outline into place."];
  }
  if (doc.labelled_frames.length || !config.to_label.includes(editor.frame)) return [];
  return ["When every actor is outlined, Enter marks the frame complete.", "Outline every actor, then tap Frame complete."];
}

/** @param {Editor} editor */
function aimingHint({ tool, tools, toolId, selected }) {
  if (tool.holding?.()) return "Arrows move it, finely with Shift. Space puts it down, and Esc puts it back.";
  const pressing = tools.get(toolId)?.aimHint ?? "Space clicks, and Enter finishes.";
  if (toolId !== "select") return `Arrows move the crosshair, finely with Shift. ${pressing}`;
  const more = selected ? " Tab goes from vertex to vertex." : "";
  return `Arrows move the crosshair, and Space takes hold.${more} A ends this.`;
}
