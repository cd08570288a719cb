/** The side panel: the selected actor's label, or the next one's, and what can be done to it. */
import { actionColour, trackColour } from "../../canvas/surface.js";
import { find, h } from "../../lib/dom.js";
import { refill } from "../../lib/focus.js";
import { spanAt } from "../../model/keys.js";
import { nameOf } from "../../model/taxonomy.js";
import { reach, setAction, setActor } from "../commands/labels.js";
import { commandButton, swatch, watch } from "./widgets.js";
/** @import {Editor} from "../editor.js" */

/** Digits reach this many labels; a longer list gets a search box, and shows at most `MOST_SHOWN`. */
const BY_KEY = 9;
const MOST_SHOWN = 30;

/** @param {Editor} editor */
export function showLabels(editor) {
  const search = find(".label-search", HTMLInputElement);
  const actor = () => editor.selected?.actor ?? editor.pen.actor;
  const action = () => (editor.selected ? spanAt(editor.selected, editor.frame)?.action : editor.pen.action);
  const fixed = () => (editor.selected ? !editor.canChange(editor.selected) : editor.config.read_only);

  /** @param {string[]} names @param {string | null | undefined} chosen @param {string} shift
   * @param {(name: string) => boolean} allowed @param {(editor: Editor, name: string) => void} choose */
  const choices = (names, chosen, shift, allowed, choose) => {
    const wanted = search.value.trim().toLowerCase();
    const listed = names.filter(
      (name) => name.toLowerCase().includes(wanted) && (names.length <= BY_KEY || allowed(name)),
    );
    return listed
      .filter((name, at) => at < MOST_SHOWN || name === chosen)
      .map((name) => {
        const index = names.indexOf(name);
        const button = h("button", {
          type: "button",
          class: "choice",
          title: name,
          "aria-pressed": String(name === chosen),
        });
        button.disabled = fixed() || !allowed(name);
        if (!shift) button.append(swatch(actionColour(index)));
        button.append(
          h("span", {}, name),
          index < BY_KEY ? h("kbd", { "aria-hidden": "true" }, `${shift}${index + 1}`) : "",
        );
        button.addEventListener("click", () => editor.attempt(() => choose(editor, name)));
        return button;
      });
  };
  watch(
    editor,
    () => [editor.selectedId, actor(), action(), fixed(), editor.taxonomy, search.value],
    () => {
      const { selected, taxonomy } = editor;
      refill(find(".subject"), selected ? [swatch(trackColour(selected.id)), nameOf(selected)] : ["Next actor drawn"]);
      refill(
        find(".actors"),
        choices(taxonomy.actors, actor(), "⇧", () => true, setActor),
      );
      refill(
        find(".actions"),
        choices(taxonomy.actions, action(), "", (name) => taxonomy.allows(actor(), name), setAction),
      );
      search.hidden = Math.max(taxonomy.actors.length, taxonomy.actions.length) <= BY_KEY;
      find(".labelling").hidden = editor.config.read_only && !selected;
      find(".look").hidden = !find(".labelling").hidden;
    },
  );
  const frames = () => (editor.selected && !fixed() ? `sets frames ${reach(editor, editor.selected).join("–")}` : "");
  watch(
    editor,
    () => [frames()],
    () => (find(".reach").textContent = frames()),
  );
  listenToSearch(editor, search);
  if (!editor.config.read_only) showTrackButtons(editor);
}

/** Enter takes the first match. @param {Editor} editor @param {HTMLInputElement} search */
function listenToSearch(editor, search) {
  search.addEventListener("input", () => editor.emit("state"));
  search.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== "Escape") return;
    const match = document.querySelector(".labelling .choice:enabled");
    if (event.key === "Enter" && search.value && match instanceof HTMLElement) match.click();
    search.value = "";
    find(".stage").focus();
    editor.emit("state");
  });
  const enabled = () => !search.hidden;
  editor.addCommand({
    id: "find-label",
    label: "Search a long list of labels",
    group: "Label",
    keys: [";"],
    edits: true,
    enabled,
    run: () => search.focus(),
  });
}

/** @param {Editor} editor */
function showTrackButtons(editor) {
  /** @param {Record<string, string>} texts */
  const buttons = (texts) => Object.entries(texts).map(([id, text]) => commandButton(editor, id, { text }));
  const carry = editor.config.tools.includes("polygon") ? buttons({ carry: "Carry on" }) : [];
  find(".on-frame").append(...buttons({ key: "Key frame", occluded: "Occluded", outside: "Outside" }), ...carry);
  find(".on-frame").append(...buttons({ trace: "Edit the mask as an outline" }));
  find(".on-track").append(...buttons({ end: "End here", split: "Split", merge: "Merge", delete: "Delete" }));
  find(".on-range").append(...buttons({ clear: "Clear", trim: "Trim" }));
  watch(
    editor,
    () => [editor.selectedId, Boolean(editor.selected), editor.range],
    () => {
      find(".track-buttons").hidden = !editor.selected;
      find(".range-buttons").hidden = !editor.range;
      find(".range-buttons h2").textContent = `Frames ${editor.range?.join("–")}`;
    },
  );
}
