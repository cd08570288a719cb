/** The tools beside the video, and the line over it that says what to do or what is wrong. */
import { find, h } from "../../lib/dom.js";
import { commandButton, watch } from "./widgets.js";
/** @import {Editor} from "../editor.js" */

const NOTICEABLE_MS = 250;

/** @param {Editor} editor */
export function showToolbar(editor) {
  const { all } = editor.commands;
  const shown = new Set();
  watch(
    editor,
    () => [all.size],
    () => {
      for (const { id, toolbar, group, edits } of all.values()) {
        if (!toolbar || shown.has(id) || (edits && editor.config.read_only)) continue;
        if (shown.size && !shown.has(group)) find(".tools").append(h("hr"));
        shown.add(id).add(group);
        find(".tools").append(commandButton(editor, id));
      }
    },
  );
  find(".bar .zoom").append(...["zoom-in", "zoom-out", "fit"].map((id) => commandButton(editor, id)));
  watch(
    editor,
    () => [hint(editor)],
    () => {
      find(".hint").textContent = hint(editor);
      find(".hint").classList.toggle("failed", Boolean(editor.player.failure));
    },
  );
  dimWhileLoading(editor);
}

/** A frame that comes at once causes no flicker. @param {Editor} editor */
function dimWhileLoading(editor) {
  const stage = find(".stage");
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  const render = () => {
    clearTimeout(timer);
    if (editor.player.ready) stage.removeAttribute("aria-busy");
    else timer = setTimeout(() => (stage.ariaBusy = "true"), NOTICEABLE_MS);
  };
  watch(editor, () => [editor.player.ready, editor.frame], render);
}

/** @param {Editor} editor */
function hint(editor) {
  const { player, config, selected, doc } = editor;
  if (player.failure) return `Frame ${player.wanted} did not load. Drawing is off; trying again…`;
  if (editor.commands.tabLeaves) return "Tab now leaves the video, for the buttons around it.";
  if (player.playing) return "";
  if (editor.aim.point) return aimingHint(editor);
  if (editor.toolId !== "select") return editor.tools.get(editor.toolId)?.hint ?? "";
  if (config.read_only) return "";
  if (!doc.tracks.length) {
    const ways = config.tools.map((tool) => (tool === "box" ? "B to box" : "P to outline"));
    return `Press ${ways.join(" or ")} an actor. To do without a pointer, press A.`;
  }
  if (selected && !selected.actions.length) return "What is it doing? Press a number, or pick an action.";
  const ghosts = doc.tracks.some(({ polygons }) => polygons.length) && editor.shown().some(({ shape }) => shape.ghost);
  if (ghosts) return "Drag a dotted outline into place to carry it here, or press Ctrl+B.";
  const isFirst = !doc.labelled_frames.length && config.to_label.includes(editor.frame);
  return isFirst ? "When every actor is outlined, Enter marks the frame complete." : "";
}

/** @param {Editor} editor */
function aimingHint({ tool, toolId, selected }) {
  if (tool.holding?.()) return "Arrows move it, finely with Shift. Space puts it down, and Esc puts it back.";
  if (toolId !== "select") return "Arrows move the crosshair, finely with Shift. Space clicks, and Enter finishes.";
  const more = selected ? " Tab goes from vertex to vertex." : "";
  return `Arrows move the crosshair, and Space takes hold.${more} A ends this.`;
}
