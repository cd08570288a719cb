/** The grading queue. A key press shows the next answer at once; verdicts are sent in order behind it. */
import { api } from "../lib/api.js";
import { find, h } from "../lib/dom.js";
import { focusOn, refill } from "../lib/focus.js";
import { sleep } from "../lib/time.js";
import { toastError } from "../lib/toast.js";
import { counted, twoPlaces } from "../lib/words.js";
import { verdictButton } from "../studies/verdicts.js";

/** @type {Record<string, string>} */
const EMPTY = {
  waiting: "Nothing is waiting. New answers appear here as they come.",
  second: "Nothing that another grader has judged is left for you.",
  disputed: "No second opinion stands against a verdict.",
};

const { study, grade } = find("#grading").dataset;
const mayGrade = grade !== undefined;
let queue = "waiting";
/** @type {any[]} */
let ahead = [];
/** @type {any[]} */
let behind = [];
let left = 0;
/** @type {Promise<unknown>} */
let sending = Promise.resolve();

/** @param {any} phrase */
function describe({ text, part, action_type: type, words }) {
  const [object, action] = text.split("|").map((/** @type {string} */ box) => box.trim() || "(nothing)");
  /** @type {(name: string, said: string, accepted: string[]) => HTMLElement} */
  const box = (name, said, accepted) =>
    h("div", {}, h("dt", {}, `${name} (such as ${accepted.slice(0, 6).join(", ")})`), h("dd", {}, said));
  const boxes = part
    ? [box("Part", object, words.objects)]
    : [box("Object", object, words.objects), box("Action", action, words.actions)];
  const question = part ? `Does this name the ${part}?` : `${type}: does this name both the object and the action?`;
  return [h("h2", {}, question), h("dl", { class: "stack tight" }, boxes)];
}

function draw() {
  find("#phrase").replaceChildren(...(ahead.length ? describe(ahead[0]) : [h("p", { class: "muted" }, EMPTY[queue])]));
  find("#left").textContent = `${left} left`;
  if (!mayGrade) return;
  const focused = document.activeElement;
  for (const id of ["#right", "#wrong", "#skip"]) find(id, HTMLButtonElement).disabled = !ahead.length;
  find("#back", HTMLButtonElement).disabled = !behind.length;
  if (focused?.matches(":disabled")) focusOn(find("#phrase")); // Not on a neighbour: one more Enter would grade.
}

/** Adds what is new to the end of the queue, so the answer on screen never changes under a key press. */
async function fill() {
  const asked = queue;
  await sending;
  const page = await api("GET", `${study}phrases/?queue=${asked}&page_size=200`);
  if (asked !== queue) return;
  const stillOpen = new Set(page.results.map((/** @type {any} */ { id }) => id));
  ahead = ahead.filter(({ id }, place) => !place || stillOpen.has(id)); // Others grade too.
  const known = new Set([...ahead, ...behind].map(({ id }) => id));
  const wasEmpty = !ahead.length;
  ahead.push(...page.results.filter((/** @type {any} */ { id }) => !known.has(id)));
  left = page.count;
  if (wasEmpty) draw();
  else find("#left").textContent = `${left} left`;
}

/** @param {boolean} right */
function judge(right) {
  const phrase = ahead.shift();
  if (!phrase) return;
  behind.push(phrase);
  left = Math.max(0, left - 1);
  const body = { right, blind: queue !== "disputed" };
  sending = sending.then(() => api("POST", `/api/v1/phrases/${phrase.id}/grades/`, body)).catch((error) => {
    toastError(error);
    behind = behind.filter((other) => other !== phrase); // It comes back with the next fill.
  });
  draw();
}

function skip() {
  ahead.push(...ahead.splice(0, 1));
  draw();
}

function back() {
  if (!behind.length) return;
  ahead.unshift(behind.pop());
  left++;
  draw();
}

async function showVerdicts() {
  const box = find("#find", HTMLInputElement);
  const search = box.value;
  const { results, count } = await api("GET", `${study}phrases/?${new URLSearchParams({ queue: "all", search })}`);
  if (search !== box.value) return;
  const rows = results.map((/** @type {any} */ phrase) => h("tr", {},
    h("td", {}, phrase.text.replace(/ \| $/, "").replace("|", "·"),
      h("div", { class: "muted" }, [phrase.part || phrase.action_type, phrase.by_grader && "by a grader"].filter(Boolean).join(", "))),
    h("td", {}, verdictButton(phrase.id, phrase.verdict, mayGrade ? showVerdicts : null))));
  const caption = h("caption", {}, `${results.length} of ${counted(count, "distinct answer")}`);
  refill(find("#verdicts"), [h("table", { class: "answers" }, caption, h("tbody", {}, rows))]);
}

async function showAgreement() {
  const { pairs } = await api("GET", `${study}grader-agreement/`);
  find("#agreement").replaceChildren(...pairs.map((/** @type {any} */ { graders, share, answers, kappa }) => {
    const figure = kappa === null ? "" : ` (Cohen's κ = ${twoPlaces(kappa)})`;
    return h("p", {}, `${graders.join(" and ")} agree on ${Math.round(100 * share)}% of ${counted(answers, "answer")}${figure}.`);
  }));
}

const queueButtons = document.querySelectorAll("[data-queue]");
for (const button of queueButtons) {
  button.addEventListener("click", () => {
    queue = button.getAttribute("data-queue") ?? "";
    for (const other of queueButtons) other.ariaPressed = String(other === button);
    [ahead, behind] = [[], []];
    fill().catch(toastError);
  });
}

if (mayGrade) {
  const verbs = { right: () => judge(true), wrong: () => judge(false), skip, back };
  for (const [id, verb] of Object.entries(verbs)) find(`#${id}`).addEventListener("click", verb);
  const keys = new Map(Object.entries({ j: verbs.right, f: verbs.wrong, s: skip, z: back }));
  addEventListener("keydown", (event) => {
    if (event.target instanceof HTMLInputElement || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    keys.get(event.key.toLowerCase())?.();
  });
}

const verdicts = find("#verdicts-open", HTMLDetailsElement);
verdicts.addEventListener("toggle", () => showVerdicts().catch(toastError));
find("#find").addEventListener("input", () => {
  verdicts.open = true;
  showVerdicts().catch(toastError);
});

for (;;) {
  if (!document.hidden) await Promise.all([fill(), showAgreement()]).catch(toastError);
  await sleep(4000);
}
