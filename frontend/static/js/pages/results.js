/** A study's results: its long downloads, and its methods paragraph. */
import { find } from "../lib/dom.js";
import { followDownload } from "../transfer/download.js";

for (const link of document.querySelectorAll("a")) {
  if (!link.dataset.followed) continue;
  link.addEventListener("click", (event) => {
    event.preventDefault();
    const about = { project: Number(link.dataset.followed), title: link.text };
    followDownload(link.href, about, find("#download-progress"));
  });
}

// The paragraph counts every participant, so the page does not wait for it.
const methods = find("#methods");
const response = await fetch(methods.dataset.source ?? "").catch(() => null);
methods.textContent = response?.ok ? (await response.text()).trim() : "Reload the page to see this.";
