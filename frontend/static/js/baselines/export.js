/** The export dialog. The format is part of the address, and the rest is its query. */
import { find } from "../lib/dom.js";

const form = find("[data-export]", HTMLFormElement);
form.addEventListener("submit", () => {
  form.action = `${form.dataset.export}${find("#export-format", HTMLSelectElement).value}/`;
});
