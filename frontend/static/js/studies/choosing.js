/** What the forms for a new search and a new list share. */
import { api } from "../lib/api.js";
import { find, pageData } from "../lib/dom.js";
import { toastError } from "../lib/toast.js";

/** @typedef {{id: number, name: string, width: number, height: number, frame_count: number}} Video */

/**
 * Lists the project's ready videos now, and again as the user types in #find.
 * @param {(videos: Video[], query: string) => void} show
 */
export function offerVideos(show) {
  const box = find("#find", HTMLInputElement);
  const list = async () => {
    const query = box.value;
    const filter = new URLSearchParams({ status: "ready", search: query, page_size: "500" });
    const page = await api("GET", `/api/v1/projects/${pageData("page-data").project}/videos/?${filter}`);
    if (query === box.value) show(page.results, query);
  };
  box.addEventListener("input", () => list().catch(toastError));
  box.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  list().catch(toastError);
}

/**
 * Choosing a known action type fills in the words last used for it, and so keeps its verdicts.
 * @param {HTMLFormElement} form
 */
export function recallWords(form) {
  const known = new Map(Object.entries(pageData("page-data").words));
  const type = find("[name=action_type]", HTMLInputElement, form);
  type.addEventListener("input", () => {
    for (const [name, phrases] of Object.entries(known.get(type.value) ?? {})) {
      find(`[name="words.${name}"]`, HTMLInputElement, form).value ||= phrases.join(", ");
    }
  });
}
