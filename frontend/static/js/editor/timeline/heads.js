/** The names beside the timeline's lanes, with each track's hide and lock buttons. */
import { trackColour } from "../../canvas/surface.js";
import { find, h } from "../../lib/dom.js";
import { refill } from "../../lib/focus.js";
import { nameOf } from "../../model/taxonomy.js";
import { ICONS, icon } from "../icons.js";
import { swatch } from "../panels/widgets.js";
/** @import {Track} from "../../model/types.js" */
/** @import {Editor} from "../editor.js" */

/** @param {Editor} editor @param {Track[]} tracks  Those in view. @param {number} top  Of the first. */
export function showHeads(editor, tracks, top) {
  const list = find(".heads ul");
  list.style.marginTop = `${top}px`;
  refill(
    list,
    tracks.map((track) => head(editor, track)),
  );
  find(".lanes .empty-lanes").hidden = editor.doc.tracks.length > 0;
}

/** @param {Editor} editor @param {Track} track */
function head(editor, track) {
  /** @param {Set<number>} set @param {string} verb @param {string} on @param {string} off */
  const toggle = (set, verb, on, off) => {
    const label = `${verb} ${nameOf(track)}`;
    const pressed = set.has(track.id);
    const attributes = {
      type: "button",
      class: "icon",
      title: label,
      "aria-label": label,
      "aria-pressed": String(pressed),
    };
    const button = h("button", attributes, icon(pressed ? on : off));
    button.addEventListener("click", () => editor.attempt(() => set.delete(track.id) || set.add(track.id)));
    return button;
  };
  const warning = editor.taxonomy.rejects(track) ? h("span", { class: "relabel" }, "relabel") : "";
  const name = h(
    "button",
    { type: "button", class: "name" },
    swatch(trackColour(track.id)),
    h("span", {}, nameOf(track)),
    warning,
  );
  name.addEventListener("click", () => editor.select(track.id));
  return h(
    "li",
    { "aria-current": String(track.id === editor.selectedId) },
    name,
    toggle(editor.hidden, "Hide", ICONS.hidden, ICONS.shown),
    toggle(editor.locked, "Lock", ICONS.locked, ICONS.unlocked),
  );
}
