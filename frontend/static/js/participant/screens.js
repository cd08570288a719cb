/** One function for each kind of step. Each resolves with the participant's reply. */

import { sleep } from "../lib/time.js";
import { Playback } from "./playback.js";

const stage = /** @type {HTMLElement} */ (document.getElementById("stage"));
const never = new Promise(() => {});

/**
 * Puts a template on the stage, with text in its `data-text` slots.
 * @param {string} name
 * @param {Record<string, any>} [texts]
 */
export function show(name, texts = {}) {
  const template = /** @type {HTMLTemplateElement} */ (document.getElementById(`screen-${name}`));
  stage.replaceChildren(template.content.cloneNode(true));
  for (const slot of stage.querySelectorAll("[data-text]")) {
    slot.textContent = texts[slot.getAttribute("data-text") ?? ""] ?? "";
  }
  stage.dataset.screen = name;
  scrollTo(0, 0);
  // The button that led here is gone: reading, and Tab, go on from the new heading.
  part("h1").tabIndex = -1;
  part("h1").focus({ preventScroll: true });
}

/**
 * @param {string} selector
 * @returns {any}
 */
const part = (selector) => stage.querySelector(selector);

/**
 * The form's fields once it is sent, with the button that sent it.
 * @returns {Promise<Record<string, any>>}
 */
function submitted() {
  /** @type {HTMLFormElement} */
  const form = part("form");
  return new Promise((resolve) => {
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const fields = Object.fromEntries(new FormData(form, event.submitter));
      for (const button of form.querySelectorAll("button")) button.disabled = true;
      resolve(fields);
    });
  });
}

/** @param {any} step */
function reading(step) {
  show(step.type, step);
  return submitted();
}

/** @param {Record<string, string[]>} choices */
function fillChoices(choices) {
  for (const [name, options] of Object.entries(choices)) {
    part(`select[name=${name}]`).append(...options.map((option) => new Option(option)));
  }
}

let loadFailures = 0;

/** @param {any} step */
async function trial(step) {
  show("trial", { title: step.example ? "Practice" : "What do you see?" });
  for (const fields of stage.querySelectorAll(`[data-form]:not([data-form=${step.form}])`)) {
    fields.remove();
  }
  fillChoices(step.choices ?? {});
  const playback = new Playback(part("canvas"));
  const answer = submitted();
  try {
    await playback.play(step.stimulus);
  } catch {
    loadFailures++;
    show("message", { text: "The clip did not load. Trying again…" });
    await sleep(2000);
    return null;
  }
  part("fieldset").disabled = false;
  // On a phone the keyboard would cover the clip.
  if (matchMedia("(pointer: fine)").matches) part("input, select").focus({ preventScroll: true });
  const reply = { ...(await answer), playback: { ...playback.finish(), load_failures: loadFailures } };
  loadFailures = 0;
  if (step.example && !("leave" in reply)) await reading({ type: "example", ...step.example });
  return reply;
}

/** @param {any} step */
async function wait(step) {
  if (stage.dataset.screen !== "wait") show("wait");
  await sleep(1000 * step.seconds * (0.5 + Math.random()));
  return null;
}

/** @param {any} step */
function work(step) {
  location.assign(step.url);
  return never;
}

/** @param {any} step */
function end(step) {
  show(step.type, step);
  part("[data-leave]").hidden = !step.leave_url;
  part("[data-leave]").href = step.leave_url ?? "";
  if (!step.code) part("[data-code]")?.remove();
  if (!step.nothing_shown) part("[data-nothing]")?.remove();
  if (!step.may_come_back) part("[data-come-back]")?.remove();
  return never;
}

/**
 * A reply of null asks for the current step again.
 * @type {Record<string, (step: any) => Promise<any>>}
 */
export const screens = {
  consent: reading,
  instructions: reading,
  unframe: reading,
  trial,
  wait,
  work,
  done: end,
  declined: end,
};
