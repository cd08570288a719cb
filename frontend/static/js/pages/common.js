/** Behaviour that any page gets from data attributes. */
import { find } from "../lib/dom.js";
import { reload, returnToPlace } from "../lib/focus.js";
import { send } from "../lib/forms.js";
import { showJob } from "../lib/jobs.js";
import { toast } from "../lib/toast.js";

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (event.defaultPrevented || !(form.dataset.api ?? event.submitter?.dataset.api)) return;
  event.preventDefault();
  send(form, event.submitter);
});

// Back brings a page out of the browser's cache just as it was left.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) for (const form of document.forms) form.ariaBusy = "false";
});

document.addEventListener("click", async ({ target }) => {
  const button = target instanceof Element ? target.closest("button") : null;
  if (!button) return;
  const { open, close, copy } = button.dataset;
  if (open) find(open, HTMLDialogElement).showModal();
  if (close !== undefined) button.closest("dialog")?.close();
  if (copy) {
    const source = find(copy);
    getSelection()?.selectAllChildren(source);
    await navigator.clipboard?.writeText(source.innerText);
    toast(navigator.clipboard ? "Copied." : "Selected: press Ctrl+C to copy.", "good");
  }
});

for (const place of document.querySelectorAll("[data-job]")) {
  const ended = () => reload();
  showJob(Number(place.getAttribute("data-job")), place).then(ended, ended);
}

returnToPlace();
