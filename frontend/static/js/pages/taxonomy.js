/** The taxonomy editor: actors down, actions across, a tick and a colour for each valid pair. */
import { ARROWS } from "../lib/arrows.js";
import { find, h, pageData } from "../lib/dom.js";
import { refill } from "../lib/focus.js";
import { send } from "../lib/forms.js";

/** @typedef {{name: string, was?: string}} Term `was` is its stored name. */
/** @typedef {{valid: boolean, id?: number, rgb?: number[]}} Cell */
/** @typedef {Term & {cells: Map<Term, Cell>}} Actor */

/** @type {{actors: string[], actions: string[], pairs: {id: number, actor: string, action: string, rgb: number[]}[]}} */
const stored = pageData("taxonomy");
/** @type {Term[]} */
const actions = stored.actions.map((name) => ({ name, was: name }));
/** @type {Actor[]} */
const actors = stored.actors.map((name) => ({ name, was: name, cells: new Map() }));
for (const { actor, action, id, rgb } of stored.pairs) {
  actors[stored.actors.indexOf(actor)].cells.set(actions[stored.actions.indexOf(action)], { valid: true, id, rgb });
}

/** Each gives a control its spoken name again, after a term is renamed. @type {(() => void)[]} */
let labellers = [];

/** @param {HTMLElement} control @param {() => string} name */
function label(control, name) {
  control.ariaLabel = name();
  labellers.push(() => (control.ariaLabel = name()));
}

/**
 * @param {Term} term
 * @param {Term[]} list
 * @param {string} kind
 */
function heading(term, list, kind) {
  const input = h("input", { value: term.name, required: true, maxlength: 80, "aria-label": `Name of the ${kind}` });
  input.oninput = () => {
    term.name = input.value.trim();
    for (const relabel of labellers) relabel();
  };
  const remove = () => {
    list.splice(list.indexOf(term), 1);
    draw();
  };
  const button = h("button", { type: "button", class: "quiet small", onclick: remove }, "×");
  label(button, () => `Remove ${term.name}`);
  return h("th", { scope: list === actors ? "row" : "col" }, h("div", {}, input, button));
}

/**
 * @param {Actor} actor
 * @param {Term} action
 */
function pairCell(actor, action) {
  const cell = actor.cells.get(action) ?? { valid: false };
  actor.cells.set(action, cell);
  const tick = h("input", { type: "checkbox", checked: cell.valid });
  tick.onchange = () => (cell.valid = tick.checked);
  const hex = (cell.rgb ?? [160, 160, 160]).map((level) => level.toString(16).padStart(2, "0")).join("");
  const colour = h("input", { type: "color", value: `#${hex}` });
  colour.oninput = () => (cell.rgb = [1, 3, 5].map((at) => parseInt(colour.value.slice(at, at + 2), 16)));
  label(tick, () => `${actor.name}-${action.name}`);
  label(colour, () => `Colour of ${actor.name}-${action.name}`);
  return h("td", {}, tick, colour);
}

function draw() {
  labellers = [];
  const head = h("tr", {}, h("td"), actions.map((action) => heading(action, actions, "action")));
  const rows = actors.map((actor) =>
    h("tr", {}, heading(actor, actors, "actor"), actions.map((action) => pairCell(actor, action))),
  );
  refill(find("#grid"), [h("table", {}, h("thead", {}, head), h("tbody", {}, rows))]);
}

/** Arrow keys go from tick to tick. @param {KeyboardEvent} event */
function walk(event) {
  const ticks = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("#grid [type=checkbox]")]);
  const at = ticks.findIndex((tick) => tick === event.target);
  if (at < 0 || !ARROWS[event.key] || event.altKey) return;
  event.preventDefault();
  const [right, down] = ARROWS[event.key];
  ticks[at + right + down * actions.length]?.focus();
}

/** @param {Term[]} terms Two terms given one name are merged. */
const names = (terms) => [...new Set(terms.map((term) => term.name))];
/** @param {Term[]} terms */
const renames = (terms) => Object.fromEntries(terms.flatMap(({ was, name }) => (was ? [[was, name]] : [])));

function pairs() {
  const found = new Map();
  for (const actor of actors) {
    for (const action of actions) {
      const { valid, id, rgb } = actor.cells.get(action) ?? {};
      const key = JSON.stringify([actor.name, action.name]);
      if (valid && !found.has(key)) found.set(key, { id, rgb, actor: actor.name, action: action.name });
    }
  }
  return [...found.values()];
}

const form = find("#editor", HTMLFormElement);
form.onsubmit = (event) => {
  event.preventDefault();
  const merges = names(actors).length < actors.length || names(actions).length < actions.length;
  if (merges && !confirm("Two names are equal, so their labels will be merged for good. Go on?")) return;
  const taxonomy = { actors: names(actors), actions: names(actions), pairs: pairs() };
  send(form, event.submitter, { ...taxonomy, renamed_actors: renames(actors), renamed_actions: renames(actions) });
};
find("#grid").addEventListener("keydown", walk);
document.querySelector("#add-actor")?.addEventListener("click", () => {
  actors.push({ name: "", cells: new Map() });
  draw();
  find("#grid tbody tr:last-child input").focus();
});
document.querySelector("#add-action")?.addEventListener("click", () => {
  actions.push({ name: "" });
  draw();
  find("#grid thead th:last-child input").focus();
});
draw();
