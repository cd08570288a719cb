/** Choosing Prolific's screeners. The list comes from Prolific, and the rules go back in its shape. */
import { api } from "../lib/api.js";
import { find, h, pageData } from "../lib/dom.js";
import { messageOf } from "../lib/toast.js";

/**
 * @typedef {{filter_id: string, title?: string, question?: string, type: string, data_type?: string,
 *   choices?: Record<string, string>, min?: number | string, max?: number | string}} Screener
 * @typedef {{filter_id: string, selected_values?: string[], selected_range?: Record<string, any>}} Rule
 */

/**
 * Until the list has come, the form has no field for the rules, so saving keeps the stored ones.
 * @param {HTMLDetailsElement} details
 */
export function mountScreeners(details) {
  const body = find("div", HTMLElement, details);
  async function load() {
    if (!details.open || body.querySelector("select")) return;
    body.replaceChildren(h("p", { class: "muted" }, "Asking Prolific…"));
    try {
      showRules(body, await api("GET", details.dataset.url ?? ""), pageData("requirements").filters ?? []);
    } catch (error) {
      body.replaceChildren(h("p", { class: "notice bad", role: "alert" }, messageOf(error)));
    }
  }
  details.addEventListener("toggle", load);
  details.addEventListener("invalid", () => (details.open = true), true);
  load();
}

/**
 * @param {HTMLElement} body
 * @param {Screener[]} screeners
 * @param {Rule[]} rules
 */
function showRules(body, screeners, rules) {
  const field = h("input", { type: "hidden", name: "requirements.filters", "data-json": true });
  const titled = screeners.map(({ filter_id, title }) => new Option(title ?? filter_id, filter_id));
  const menu = h("select", {}, new Option("Choose…", ""), titled.sort((a, b) => a.text.localeCompare(b.text)));
  const adding = h("div", { class: "row bottom" },
    h("label", { class: "grow" }, "Add a screener", menu),
    h("button", { type: "button", onclick: add }, "Add"));

  function store() {
    field.value = JSON.stringify(rules);
    for (const option of titled) option.disabled = rules.some((rule) => rule.filter_id === option.value);
  }

  /** @param {Rule} rule */
  function show(rule) {
    const screener = screeners.find(({ filter_id }) => filter_id === rule.filter_id);
    const title = screener?.title ?? rule.filter_id;
    const remove = () => {
      rules.splice(rules.indexOf(rule), 1);
      group.remove();
      changed();
      menu.focus();
    };
    const group = h("div", { class: "screener stack tight", role: "group", "aria-label": title },
      h("div", { class: "row" },
        h("strong", { class: "grow" }, title),
        h("button", { type: "button", class: "small quiet", onclick: remove }, "Remove")),
      screener?.question && h("p", { class: "muted small" }, screener.question),
      screener && editorOf(screener, rule));
    adding.before(group);
    return group;
  }

  function add() {
    if (!menu.value) return;
    const rule = { filter_id: menu.value };
    rules.push(rule);
    menu.value = "";
    show(rule).querySelector("input")?.focus();
    changed();
  }

  const changed = () => field.dispatchEvent(new Event("input", { bubbles: true }));
  body.addEventListener("input", store);
  body.replaceChildren(field, adding);
  rules.forEach(show);
  store();
}

/**
 * Fields that keep `rule` up to date, and that will not let the form go while it asks for nothing.
 * @param {Screener} screener
 * @param {Rule} rule
 */
function editorOf(screener, rule) {
  const hasChoices = Object.keys(screener.choices ?? {}).length;
  const editor = (screener.type === "range" ? range : hasChoices ? choices : ids)(screener, rule);
  function check() {
    const given = rule.selected_values ?? Object.values(rule.selected_range ?? {});
    find("input", HTMLInputElement, editor).setCustomValidity(given.length ? "" : "Fill this screener in, or remove it.");
  }
  editor.addEventListener("input", check);
  check();
  return editor;
}

/**
 * @param {Screener} screener
 * @param {Rule} rule
 */
function choices(screener, rule) {
  const entries = Object.entries(screener.choices ?? {});
  const oninput = () => (rule.selected_values = boxes.filter((box) => box.checked).map((box) => box.value));
  const boxes = entries.map(([value]) =>
    h("input", { type: "checkbox", value, checked: rule.selected_values?.includes(value), oninput }));
  return h("div", { class: "choices" }, boxes.map((box, index) => h("label", {}, box, String(entries[index][1]))));
}

/**
 * @param {Screener} _screener
 * @param {Rule} rule
 */
function ids(_screener, rule) {
  const oninput = () => (rule.selected_values = input.value.match(/[^\s,;]+/g) ?? []);
  const input = h("input", { value: rule.selected_values?.join(", "), oninput });
  return h("label", {}, "Ids, with commas between", input);
}

/**
 * @param {Screener} screener
 * @param {Rule} rule
 */
function range({ data_type, min, max }, rule) {
  const type = data_type === "date" ? "date" : "number";
  const bounds = (rule.selected_range ??= {});
  const ends = Object.entries({ lower: "From", upper: "To" }).map(([end, label]) => {
    const input = h("input", { type, min, max, step: data_type === "float" && "any", value: bounds[end] });
    input.addEventListener("input", () => {
      if (input.value) bounds[end] = type === "date" ? input.value : input.valueAsNumber;
      else delete bounds[end];
    });
    return h("label", {}, label, input);
  });
  return h("div", { class: "fields" }, ends);
}
