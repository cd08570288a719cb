/** The export form: a download link that follows the choices, and what it would leave out. */
import { api } from "../lib/api.js";
import { find, h } from "../lib/dom.js";
import { messageOf } from "../lib/toast.js";
import { counted } from "../lib/words.js";
import { followDownload } from "./download.js";
import { byReason, remarkTable } from "./remarks.js";

/**
 * @param {number} project
 * @param {Record<string, string[]>} optionsByFormat
 * @returns {() => Promise<void>} Checks the export afresh.
 */
export function mountExport(project, optionsByFormat) {
  const form = find("#export", HTMLFormElement);
  const link = find("#download", HTMLAnchorElement);
  const formats = find("[name=format]", HTMLSelectElement, form);
  const place = find("#export-report");
  let latest = new AbortController();

  async function refresh() {
    const format = formats.value;
    const address = `/api/v1/projects/${project}/export/${format}/`;
    const query = chosenOptions(form, optionsByFormat[format] ?? []);
    link.href = address + query;
    latest.abort();
    const { signal } = (latest = new AbortController());
    try {
      const report = await api("GET", `${address}report/${query}`, undefined, { signal });
      link.setAttribute("aria-disabled", String(report.complete && !report.exported));
      place.replaceChildren(...describe(report));
    } catch (error) {
      if (!signal.aborted) place.replaceChildren(h("p", { class: "notice bad" }, messageOf(error)));
    }
  }

  link.addEventListener("click", (event) => {
    event.preventDefault();
    if (link.ariaDisabled === "true") return;
    followDownload(link.href, { project, title: `Export as ${formats.selectedOptions[0].text}` }, find("#export-progress"));
  });
  form.addEventListener("change", refresh);
  link.addEventListener("click", (event) => link.ariaDisabled === "true" && event.preventDefault());
  refresh();
  return refresh;
}

/**
 * Shows the options that the format has, and gives their values as a query.
 * @param {HTMLFormElement} form
 * @param {string[]} options
 */
function chosenOptions(form, options) {
  for (const field of form.querySelectorAll("[data-option]")) {
    field.toggleAttribute("hidden", !options.includes(field.getAttribute("data-option") ?? ""));
  }
  const values = new FormData(form);
  const query = new URLSearchParams(options.filter((name) => values.has(name)).map((name) => [name, "true"]));
  const mapped = [...form.querySelectorAll("select")].filter((select) => select.dataset.pair && select.value);
  if (options.includes("mapping") && mapped.length) {
    const pairs = mapped.map((select) => [select.dataset.pair, select.value]);
    query.set("mapping", JSON.stringify(Object.fromEntries(pairs)));
  }
  return query.size ? `?${query}` : "";
}

/** @param {any} report */
function describe(report) {
  const videos = counted(report.exported, "video");
  const summary = !report.complete
    ? `At least ${videos} will be exported. The zip's export-report.json covers the rest.`
    : report.exported
      ? `${videos} will be exported.`
      : "Nothing to export yet. Exports take each video's accepted annotation.";
  return [
    h("p", { class: `notice ${report.exported ? "good" : "warn"}` }, summary),
    remarkTable("Left out", byReason(report.left_out), "Videos"),
    remarkTable("Notes", report.notes),
    h("p", { class: "muted small" }, h("strong", {}, "This format cannot hold: "), report.cannot_hold),
  ];
}
