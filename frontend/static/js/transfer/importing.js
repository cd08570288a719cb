/** An import from the upload, through any questions, to its report. */
import { api, ApiError } from "../lib/api.js";
import { find, h } from "../lib/dom.js";
import { focusOn } from "../lib/focus.js";
import { showJob } from "../lib/jobs.js";
import { messageOf, toastError } from "../lib/toast.js";
import { counted } from "../lib/words.js";
import { takeFiles } from "../upload/taking.js";
import { request } from "../upload/transfer.js";
import { zip } from "../upload/zip.js";
import { askLabels, askVideos } from "./choices.js";
import { remarkTable } from "./remarks.js";

/** @typedef {import("../upload/sources.js").Found} Found */

/**
 * @param {{project: number, taxonomy: import("./choices.js").Taxonomy, unfinished: number | null}} data
 * @param {() => void} onImported
 */
export function mountImport({ project, taxonomy, unfinished }, onImported) {
  const [start, place] = [find("#import-start"), find("#import-status")];
  const optionsForm = find("#import-options", HTMLFormElement);
  const options = () => {
    const values = Object.fromEntries(new FormData(optionsForm));
    return { ...values, frame_offset: values.frame_offset || "0" };
  };
  const justDone = Number(new URLSearchParams(location.search).get("import"));

  /**
   * @param {boolean} busy Whether the files in hand must be dealt with before others.
   * @param {(HTMLElement | string)[]} content
   */
  function show(busy, ...content) {
    const hadFocus = start.matches(":focus-within") || place.matches(":focus-within");
    start.hidden = busy;
    place.replaceChildren(...content);
    if (hadFocus) focusOn(content.length ? place : start.querySelector("button"));
  }

  /** @param {() => Promise<any>} send Gives the import, or is refused with its id. */
  async function run(send) {
    try {
      const id = await send().then((row) => row.id, importIdIn);
      let row = await api("GET", `/api/v1/imports/${id}/`);
      if (row.status === "running") {
        show(true, h("p", {}, `Importing ${row.filename}`));
        await showJob(row.job, place).catch(() => null); // The import itself says what went wrong.
        row = await api("GET", `/api/v1/imports/${id}/`);
      }
      if (row.status !== "done") return ask(row);
      // New labels change both forms, so the page is loaded afresh, and then shows this report.
      if (row.report.labels_added.length && id !== justDone) return location.replace(`?import=${id}`);
      show(false, ...describe(row.report, project));
      onImported();
    } catch (error) {
      show(false, h("p", { class: "notice bad" }, messageOf(error)));
    }
  }

  /** @param {any} row A failed import. */
  function ask({ id, error, filename, options: earlier }) {
    const address = `/api/v1/imports/${id}/`;
    for (const field of optionsForm.querySelectorAll("input, select")) {
      const input = /** @type {HTMLInputElement} */ (field);
      input.value = [earlier[input.name] ?? ""].flat().join("x"); // A size is a pair.
    }
    const question =
      error.code === "unknown_labels"
        ? askLabels(error.details.unknown, taxonomy, place.hasAttribute("data-owner"), earlier.mapping)
        : error.code === "unknown_videos"
          ? askVideos(error, project)
          : { fields: [h("p", { class: "notice bad" }, `${error.message} Nothing was imported.`)], answer: () => ({}) };
    const retry = (/** @type {Event} */ event) => {
      event.preventDefault();
      const body = { ...options(), ...question.answer() };
      show(true, h("progress", { "aria-label": "Importing" }));
      run(() => api("POST", `${address}retry/`, body));
    };
    const discard = () => api("DELETE", address).then(() => show(false), toastError);
    const buttons = h(
      "div",
      { class: "row" },
      h("button", { class: "primary" }, error.code.startsWith("unknown") ? "Import" : "Try again"),
      h("button", { type: "button", onclick: discard }, "Discard"),
    );
    const form = h("form", { class: "stack", onsubmit: retry }, h("h3", {}, filename), question.fields, buttons);
    show(error.code.startsWith("unknown"), form);
    /** @type {HTMLElement | null} */ (form.querySelector("select, input, button"))?.focus();
  }

  /** @param {Found[]} found */
  function upload(found) {
    if (!found.length || start.hidden) return;
    const bar = h("progress", { max: 1, "aria-label": "Upload" });
    const stop = new AbortController();
    const cancel = h("button", { type: "button", class: "small", onclick: () => stop.abort(new Error("Cancelled.")) }, "Cancel");
    show(true, h("div", { class: "job" }, bar, cancel, h("span", {}, `Uploading ${counted(found.length, "file")}`)));
    run(async () => {
      const body = new FormData();
      for (const [name, value] of Object.entries(options())) body.set(name, value);
      body.set("file", await asOneFile(found));
      return request("POST", `/api/v1/projects/${project}/imports/`, body, stop.signal, (share) => (bar.value = share));
    });
  }

  takeFiles(start, upload);
  if (unfinished || justDone) run(async () => ({ id: unfinished || justDone }));
}

/**
 * Several files travel as a zip, which keeps their folders: those name the videos.
 * @param {Found[]} found
 */
async function asOneFile(found) {
  const [first] = found;
  if (found.length === 1 && !first.folder) return first.file;
  const top = first.folder.split("/")[0];
  const inOneFolder = top && found.every(({ folder }) => folder.split("/")[0] === top);
  const files = found.map(({ folder, file }) => {
    const path = folder ? `${folder}/${file.name}` : file.name;
    return new File([file], inOneFolder ? path.slice(top.length + 1) : path);
  });
  return zip(files, `${inOneFolder ? top : "files"}.zip`);
}

/** @param {unknown} error */
function importIdIn(error) {
  if (error instanceof ApiError && error.details.import) return error.details.import;
  throw error;
}

/**
 * @param {any} report
 * @param {number} project
 */
function describe(report, project) {
  const shapes = `${counted(report.boxes, "box", "boxes")}, ${counted(report.outlines, "outline")}`;
  const summary = `Imported ${counted(report.tracks, "track")} (${shapes}) on ${counted(report.annotations.length, "video")}. `;
  const figures = Object.entries({
    "Videos added": report.videos_added,
    Accepted: report.accepted,
    "Waiting for review": report.waiting_for_review,
    Predictions: report.predictions,
  }).filter(([, count]) => count);
  return [
    h("p", { class: "notice good" }, summary, h("a", { href: `/projects/${project}/` }, "See the videos")),
    h("dl", { class: "stats" }, figures.map(([name, count]) => h("div", {}, h("dt", {}, name), h("dd", {}, count)))),
    report.labels_added.length ? h("p", { class: "small" }, `Labels added: ${report.labels_added.join(", ")}`) : "",
    remarkTable("Skipped", report.skipped),
    remarkTable("Notes", report.notes),
  ];
}
