/**
 * Forms that talk to the REST API, so that a page and a program meet the same rules.
 *
 *   <form data-api="POST /api/v1/projects/" data-then="/projects/{id}/" data-confirm="Sure?">
 *
 * If the answer is a job, or has one as `job`, `data-wait` shows its progress first. `data-then` is
 * an address, filled from the answer, or "stay"; without it the page reloads. The form gets an
 * `answered` event with the answer as its detail. `data-say` is a message for success, and
 * `data-reveal` names a field of the answer that is a secret, to be shown once.
 */
import { api } from "./api.js";
import { h } from "./dom.js";
import { reload } from "./focus.js";
import { showJob } from "./jobs.js";
import { messageOf, toast, toastError } from "./toast.js";

/**
 * A form's fields as JSON. `a.b` nests, `a[]` collects, `data-json` is parsed, and an empty number is left out.
 * @param {HTMLFormElement} form
 * @param {Element | null} [submitter]
 */
function formValues(form, submitter) {
  /** @type {Record<string, any>} */
  const values = {};
  for (const field of /** @type {HTMLInputElement[]} */ ([...form.elements])) {
    const { name, type, value, checked } = field;
    if (!name || field.matches(":disabled") || (type === "submit" && field !== submitter)) continue;
    const path = name.replace(/\[]$/, "").split(".");
    const key = /** @type {string} */ (path.pop());
    const parent = path.reduce((object, step) => (object[step] ??= {}), values);
    if (name.endsWith("[]")) {
      parent[key] ??= [];
      if (type !== "checkbox" || checked) parent[key].push(value);
    } else if ("json" in field.dataset) parent[key] = JSON.parse(value);
    else if (type === "checkbox") parent[key] = checked;
    else if (type === "number" || type === "range") parent[key] = value ? Number(value) : undefined;
    else if (type !== "radio" || checked) parent[key] = value;
  }
  return values;
}

/** @param {string} secret */
function reveal(secret) {
  const buttons = [
    h("button", { "data-close": true }, "Done"),
    h("button", { class: "primary", "data-copy": "#secret", autofocus: true }, "Copy"),
  ];
  const content = [h("h2", {}, "Copy this now"), h("p", {}, "It is not shown again."), h("pre", { id: "secret" }, secret)];
  const dialog = h("dialog", { "aria-label": "Copy this now" }, h("div", { class: "stack" }, content, h("div", { class: "row" }, buttons)));
  document.body.appendChild(dialog).showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.remove())));
}

/**
 * The form stays busy until the next page has come, so a second press sends nothing.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} submitter A button's own data attributes go before the form's.
 * @param {object} [more] Values that the page holds outside the form's fields.
 */
export async function send(form, submitter, more) {
  const options = { ...form.dataset, ...submitter?.dataset };
  if (form.ariaBusy === "true" || (options.confirm && !confirm(options.confirm))) return;
  const [method, url] = (options.api ?? "").split(" ");
  const hasFiles = form.querySelector("[type=file]");
  const body = hasFiles ? new FormData(form, submitter) : { ...formValues(form, submitter), ...more };
  clearProblem(form);
  form.ariaBusy = "true";
  try {
    const answer = await api(method, url, method === "DELETE" ? undefined : body);
    if ("wait" in options) await showJob(answer.job?.id ?? answer.job ?? answer.id, form);
    form.dispatchEvent(new CustomEvent("answered", { detail: answer, bubbles: true }));
    if (options.reveal) await reveal(answer[options.reveal]);
    if (!options.then) return reload(options.say);
    if (options.then !== "stay") return location.assign(options.then.replace(/{(\w+)}/g, (_, key) => answer[key]));
    if (options.say) toast(options.say, "good");
  } catch (error) {
    showProblem(form, error);
  }
  form.ariaBusy = "false";
}

/** In the form if it has room, and otherwise in the corner. @param {HTMLFormElement} form @param {unknown} error */
function showProblem(form, error) {
  if (!form.matches(".stack")) return toastError(error);
  const notice = form.appendChild(h("p", { class: "notice bad", role: "alert" }, messageOf(error)));
  notice.scrollIntoView({ block: "nearest" });
}

/** @param {HTMLFormElement} form */
export function clearProblem(form) {
  form.querySelector(":scope > [role=alert]")?.remove();
}
