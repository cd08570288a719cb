/** The new batch's form. Chosen frames are sent only with outlines. */
import { find } from "../lib/dom.js";

document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement && target.name === "mode") {
    find("#frames", HTMLFieldSetElement).disabled = target.value !== "outlines";
  }
});
