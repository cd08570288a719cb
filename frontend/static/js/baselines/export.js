/** The export dialog. The format is part of the address, and the rest is its query. */
import { find } from "../lib/dom.js";
import { followDownload } from "../transfer/download.js";

const form = find("[data-export]", HTMLFormElement);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  const format = find("#export-format", HTMLSelectElement);
  const query = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));
  const about = { project: Number(form.dataset.project), title: `Export masks as ${format.selectedOptions[0].text}` };
  followDownload(`${form.dataset.export}${format.value}/?${query}`, about, find("#export-progress"));
});
