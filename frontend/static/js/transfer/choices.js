/** What an import asks when its files name labels or videos that the project lacks. */
import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { toastError } from "../lib/toast.js";
import { counted } from "../lib/words.js";

/** @typedef {{actors: string[], actions: string[], pairs: {actor: string, action: string}[]}} Taxonomy */
/** @typedef {{kind: "actor" | "action" | "pair", label: string, count: number}} Unknown */
/** @typedef {{fields: (HTMLElement | string)[], answer: () => Record<string, any>}} Question */

const [ADD, LEAVE_OUT] = ["\tadd", "\tleave out"]; // No label holds a tab.

/**
 * Each label is mapped, added or left out, and nothing is chosen for the user.
 * @param {Unknown[]} unknown
 * @param {Taxonomy} taxonomy
 * @param {boolean} mayAdd
 * @param {Record<string, string>} earlier The mapping so far.
 * @returns {Question}
 */
export function askLabels(unknown, taxonomy, mayAdd, earlier) {
  const selects = unknown.map((row) => labelSelect(row, taxonomy, mayAdd));
  const rows = unknown.map(({ kind, label, count }, index) => {
    const name = h("th", { scope: "row" }, label, h("small", {}, `${kind}, on ${counted(count, "track")}`));
    return h("tr", {}, name, h("td", {}, selects[index]));
  });
  const head = h("tr", {}, ["In the files", "In this project"].map((text) => h("th", { scope: "col" }, text)));
  const addRest = () => selects.forEach((select) => (select.value ||= ADD));
  return {
    fields: [
      h("p", { class: "notice info" }, "The files have labels that this project lacks. Say what each should become."),
      h("table", { class: "remarks" }, h("thead", {}, head), h("tbody", {}, rows)),
      mayAdd && unknown.length > 1
        ? h("div", {}, h("button", { type: "button", class: "small", onclick: addRest }, "Add all the rest"))
        : "",
    ],
    answer() {
      const chosen = unknown.map(({ label }, index) => [label, selects[index]?.value ?? ""]);
      const mapped = chosen.filter(([, to]) => to !== ADD).map(([label, to]) => [label, to === LEAVE_OUT ? "" : to]);
      return { mapping: { ...earlier, ...Object.fromEntries(mapped) }, add_labels: mapped.length < chosen.length };
    },
  };
}

/**
 * @param {Unknown} unknown
 * @param {Taxonomy} taxonomy
 * @param {boolean} mayAdd
 */
function labelSelect({ kind, label }, taxonomy, mayAdd) {
  const pairs = taxonomy.pairs.filter(({ actor }) => kind === "actor" || label.startsWith(`${actor}-`));
  const groups = {
    Actors: kind === "actor" ? taxonomy.actors : [],
    Actions: kind === "action" ? taxonomy.actions : [],
    "Actor and action": kind === "action" ? [] : pairs.map(({ actor, action }) => `${actor}-${action}`),
  };
  return h(
    "select",
    { required: true, "aria-label": `Import ${label} as` },
    h("option", { value: "" }, "Choose…"),
    mayAdd && h("option", { value: ADD }, `Add as a new ${kind}`),
    h("option", { value: LEAVE_OUT }, "Leave out"),
    Object.entries(groups).map(
      ([title, names]) => names.length > 0 && h("optgroup", { label: title }, names.map((name) => h("option", {}, name))),
    ),
  );
}

/**
 * One video can be chosen by name. Of several, the missing ones can be skipped.
 * @param {{message: string, details: {videos_in_files: number}}} error
 * @param {number} project
 * @returns {Question}
 */
export function askVideos({ message, details }, project) {
  const notice = h("p", { class: "notice warn" }, message);
  if (details.videos_in_files > 1) {
    const skip = h("input", { type: "checkbox" });
    return {
      fields: [notice, h("label", {}, skip, "Skip the missing videos")],
      answer: () => ({ skip_missing: skip.checked }),
    };
  }
  const names = h("datalist", { id: "video-names" });
  const input = h("input", { list: names.id, placeholder: "Type its name", oninput: () => suggest() });
  const suggest = () =>
    api("GET", `/api/v1/projects/${project}/videos/?page_size=20&search=${encodeURIComponent(input.value)}`)
      .then((page) => names.replaceChildren(...page.results.map((/** @type {any} */ v) => h("option", {}, v.name))))
      .catch(toastError);
  suggest();
  return {
    fields: [notice, h("label", {}, "These labels belong to the video", input), names],
    answer: () => ({ video: input.value }),
  };
}
