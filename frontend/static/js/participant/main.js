/** A participant's visit: show the step that the server names, send the reply, and repeat. */

import { Refusal, browserId, post } from "./connection.js";
import { screens, show } from "./screens.js";

const offline = /** @type {HTMLElement} */ (document.getElementById("offline"));

/**
 * @param {string} url
 * @param {object} body
 */
const send = (url, body) => post(url, body, (lost) => (offline.hidden = !lost));

/** On the plain link, opens the visit and takes its address, so that a reload returns to it. */
async function arrive() {
  if (!document.querySelector("[data-join]")) return send("step/", {});
  const id = browserId();
  if (!id) return { type: "unframe" };
  const { url, step } = await send(location.href, { browser_id: id });
  history.replaceState(null, "", url);
  return step;
}

try {
  let step = await arrive();
  for (;;) {
    const reply = await screens[step.type](step);
    step = await send("step/", reply ? { ...reply, turn: step.turn } : {});
  }
} catch (error) {
  const known = error instanceof Refusal;
  show("message", { text: known ? error.message : "Something went wrong. Please reload the page." });
  if (!known) throw error;
}
