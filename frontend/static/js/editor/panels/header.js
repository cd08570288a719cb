/** The bar at the top: the annotation's status, and the buttons for the work as a whole. */
import { find } from "../../lib/dom.js";
import { commandButton, watch } from "./widgets.js";
/** @import {Editor} from "../editor.js" */

/** @param {Editor} editor */
export function showHeader(editor) {
  const icons = [...(editor.config.read_only ? [] : ["undo", "redo"]), "trim", "history", "help"];
  find(".bar-buttons").append(...icons.map((id) => commandButton(editor, id)));
  for (const id of ["copy-annotation", "next-video", "send-back", "accept", "submit"]) {
    const style = id === "accept" || id === "submit" ? "primary" : "action";
    find(".hand-in").append(
      commandButton(editor, id, { text: editor.commands.all.get(id)?.label, style, showKey: false }),
    );
  }
  const badge = document.querySelector(".annotation-status");
  watch(
    editor,
    () => [editor.status],
    () => {
      badge?.setAttribute("class", `badge annotation-status ${editor.status}`);
      badge?.replaceChildren(editor.status.replace("_", " "));
    },
  );
}
