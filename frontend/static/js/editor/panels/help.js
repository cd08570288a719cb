/** The `?` sheet, made from the commands themselves. */
import { h } from "../../lib/dom.js";
import { openDialog } from "./dialog.js";
import { keysOf } from "./widgets.js";
/** @import {Editor} from "../editor.js" */

/** @type {[string, string[]][]} */
const POINTER = [
  ["Zoom", ["Wheel"]],
  ["Pan", ["Drag", "Ctrl+drag"]],
  ["Insert a vertex", ["Drag an edge"]],
  ["Delete a vertex", ["Alt+click"]],
  ["Move one part", ["Alt+drag"]],
  ["Carry a dotted outline here", ["Drag it"]],
  ["Mark a stretch of the timeline", ["Shift+drag"]],
  ["Zoom the timeline", ["Ctrl+wheel"]],
  ["Scroll the timeline", ["Shift+wheel"]],
];

/** @type {[string, string[]][]} */
const AIMING = [
  ["Move the crosshair", ["Arrows"]],
  ["Move it finely", ["Shift+Arrows"]],
  ["Click; take hold; put down", ["Space"]],
  ["Shift+click or Alt+click", ["Shift+Space"]],
  ["Next vertex", ["Tab"]],
];

/** @param {Editor} editor */
export function showHelp(editor) {
  /** @type {Map<string, [string, string[]][]>} */
  const groups = new Map();
  for (const command of editor.commands.all.values()) {
    if (!command.keys || (command.edits && editor.config.read_only)) continue;
    groups.set(command.group, [...(groups.get(command.group) ?? []), [command.label, keysOf(command)]]);
  }
  const sections = [...groups.set("Pointer", POINTER).set("Pointing with the keyboard", AIMING)].map(([heading, rows]) => {
    const entries = rows.map(([label, keys]) =>
      h("div", {}, h("dt", {}, label), h("dd", {}, ...keys.map((key) => h("kbd", {}, key)))),
    );
    return h("section", {}, h("h3", {}, heading), h("dl", {}, ...entries));
  });
  openDialog("Shortcuts", h("div", { class: "shortcuts" }, ...sections)).classList.add("wide");
}
