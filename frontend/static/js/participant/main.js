/** A participant's visit: show the step that the server names, send the reply, and repeat. */

import { Refusal, browserId, post, remember, remembered } from "./connection.js";
import { screens, show } from "./screens.js";

const offline = /** @type {HTMLElement} */ (document.getElementById("offline"));

/**
 * @param {string} url
 * @param {object} body
 */
const send = (url, body) => post(url, body, (lost) => (offline.hidden = !lost));

/**
 * The first step. At an entrance, consent comes before the visit is opened; the page then takes the
 * visit's own address, so that a reload returns to it.
 */
async function arrive() {
  const first = JSON.parse(document.getElementById("step")?.textContent ?? "");
  const by = document.querySelector("[data-join]")?.getAttribute("data-join");
  if (!by) return first;
  const who = by === "link" ? { browser_id: browserId() } : {};
  if (who.browser_id === null) return { type: "unframe" };
  // An entrance that is not open has no consent step, but still lets its participants back in.
  const reply = first && !remembered(location.href) ? await screens.consent(first) : {};
  if (by === "link" && reply.agree === "false") return { type: "declined" };
  const lastEntry = `entered:${who.browser_id ?? location.href}`; // A restored server may have forgotten it.
  const { url, step, entered_at } = await send(location.href, { ...who, ...reply, entered_at: remembered(lastEntry) });
  remember(lastEntry, entered_at);
  remember(location.href, "entered");
  history.replaceState(null, "", url);
  return step;
}

/**
 * Only a preview loads what it takes to call the API as a member.
 * @param {any} step
 * @param {object} reply
 */
async function stepAfter(step, reply) {
  const preview = document.querySelector("[data-preview]")?.getAttribute("data-preview");
  if (!preview) return send("step/", reply);
  const { api } = await import("../lib/api.js");
  return api("POST", preview, { ...reply, state: step.state });
}

try {
  let step = await arrive();
  for (;;) {
    const reply = await screens[step.type](step);
    step = await stepAfter(step, reply ? { ...reply, turn: step.turn } : {});
  }
} catch (error) {
  const known = error instanceof Refusal;
  show("message", { text: known ? error.message : "Something went wrong. Please reload the page." });
  if (!known) throw error;
}
