/** The tools beside the video, and the line over it that says what to do or what is wrong. */
import { find, h } from "../../lib/dom.js";
import { hint } from "./hints.js";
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
