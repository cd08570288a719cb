/** The methods paragraph counts every participant, so the page does not wait for it. */
import { find } from "../lib/dom.js";

const methods = find("#methods");
const response = await fetch(methods.dataset.source ?? "").catch(() => null);
methods.textContent = response?.ok ? (await response.text()).trim() : "Reload the page to see this.";
