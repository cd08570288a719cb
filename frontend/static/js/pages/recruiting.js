/** The recruiting page: launch checks, the bonus and rejection dialogs, and figures kept fresh. */
import { api } from "../lib/api.js";
import { find, h } from "../lib/dom.js";
import { toastError } from "../lib/toast.js";
import { mountScreeners } from "../studies/screeners.js";

const REFRESH_MS = 5000;

/** @param {HTMLElement} button */
async function runChecks(button) {
  const list = find("#checks");
  list.replaceChildren(h("li", { class: "muted" }, "Checking…"));
  /** @type {{name: string, problem: string}[]} */
  const checks = await api("POST", button.dataset.url ?? "").finally(() => list.replaceChildren());
  list.append(
    ...checks.map(({ name, problem }) =>
      h("li", {}, h("span", { class: `badge ${problem ? "bad" : "good"}` }, name), " ", problem || "Passed."),
    ),
  );
}

/** @param {string} submission An id, or nothing for everyone who is approved. */
function aimBonus(submission) {
  const one = find("#bonus [name='submissions[]']", HTMLInputElement);
  one.value = submission;
  one.disabled = !submission;
  find("#bonus [name=everyone]", HTMLInputElement).disabled = Boolean(submission);
  find("#bonus-for").textContent = submission ? "For this person." : "For everyone who got the reward so far.";
}

/**
 * A newly connected account is the one that the researcher means to use.
 * @param {Event} event
 */
async function chooseAccount(event) {
  const url = /** @type {HTMLElement} */ (event.target).dataset.choose;
  if (!url) return;
  await api("PATCH", url, { account: /** @type {CustomEvent} */ (event).detail.id });
  location.reload();
}

/**
 * Swap in new figures, unless the researcher is using the old ones.
 * @param {HTMLElement} books
 */
async function refresh(books) {
  const inUse = () => books.matches(":focus-within, :has(form:hover, :checked)") || document.querySelector("dialog[open], #terms:focus-within");
  if (document.hidden || inUse()) return;
  const html = await (await fetch(location.href)).text();
  const fresh = new DOMParser().parseFromString(html, "text/html").getElementById("books");
  if (!fresh || inUse() || fresh.isEqualNode(books)) return;
  if (fresh.dataset.state === books.dataset.state) books.replaceChildren(...fresh.childNodes);
  else location.reload();
}

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement)) return;
  const { bonus, reject } = target.dataset;
  if (target.id === "run-checks") runChecks(target).catch(toastError);
  if (bonus !== undefined) aimBonus(bonus);
  if (reject) {
    find("#reject form").dataset.api = `POST ${reject}`;
    find("#rejected").textContent = target.dataset.submission ?? "";
  }
});
document.addEventListener("answered", (event) => chooseAccount(event).catch(toastError));
document.querySelector(".columns > #terms")?.addEventListener("input", () => {
  find("#launch fieldset", HTMLFieldSetElement).disabled = true;
  find("#unsaved").hidden = false;
});

const screeners = document.getElementById("screeners");
if (screeners instanceof HTMLDetailsElement) mountScreeners(screeners);

const books = document.getElementById("books");
if (books) setInterval(() => refresh(books).catch(() => {}), REFRESH_MS);
