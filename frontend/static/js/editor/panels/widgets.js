/** The few pieces that every panel is made of. */
import { h } from "../../lib/dom.js";
import { icon } from "../icons.js";
/** @import {Command} from "../commands/registry.js" */
/** @import {Editor} from "../editor.js" */

/** @type {Record<string, string>} */
const KEY_SIGNS = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc", Delete: "Del" };

/** @type {Set<() => void>} */
const checks = new Set();
let pending = 0;

/** Renders before the next paint, whenever one of the values that `depends` lists has changed.
 * @param {Editor} editor @param {() => unknown[]} depends @param {() => void} render */
export function watch(editor, depends, render) {
  /** @type {unknown[] | undefined} */
  let seen;
  const runAll = () => {
    cancelAnimationFrame(pending);
    pending = 0;
    for (const check of checks) check();
  };
  const soon = () => (pending ||= requestAnimationFrame(runAll));
  if (!checks.size) {
    for (const name of /** @type {const} */ (["change", "select", "state", "status"])) editor.on(name, soon);
    editor.on("frame", runAll);
  }
  checks.add(() => {
    const values = depends();
    if (seen?.length === values.length && values.every((value, at) => value === seen?.[at])) return;
    seen = values;
    render();
  });
  soon();
}

/** @param {string} name */
export const keySign = (name) => name.replace(/\w+$/, (key) => KEY_SIGNS[key] ?? key);

/** @param {Command} command */
export const keysOf = ({ keys = [], keysLabel }) => (keysLabel ? [keysLabel] : keys.map(keySign));

/** A button that runs a command, and follows whether it can run and whether it is on.
 * @param {Editor} editor @param {string} id
 * @param {{text?: string, style?: string, showKey?: boolean}} [look]  With no text, it shows the command's icon. */
export function commandButton(editor, id, { text, style = text ? "action" : "icon", showKey = true } = {}) {
  const command = editor.commands.all.get(id);
  if (!command) return "";
  const [key] = keysOf(command);
  const button = h("button", {
    type: "button",
    class: style,
    title: key ? `${command.label} (${key})` : command.label,
  });
  button.dataset.command = id;
  if (text)
    button.append(
      h("span", {}, text),
      key && showKey ? h("kbd", { "aria-hidden": "true" }, key.replace("Shift+", "⇧")) : "",
    );
  else button.append(icon(command.icon ?? ""));
  if (!text) button.ariaLabel = command.label;
  button.addEventListener("click", () => editor.commands.run(id));
  const state = () => [editor.commands.obstacle(command) !== undefined, command.pressed?.()];
  watch(editor, state, () => {
    const [disabled, pressed] = state();
    button.disabled = Boolean(disabled);
    if (command.pressed) button.ariaPressed = String(pressed);
  });
  return button;
}

/** Replaces an element's children, and keeps the keyboard on the control that it was on.
 * @param {HTMLElement} parent @param {(Node | string)[]} children */
export function refill(parent, children) {
  const controls = () => [...parent.querySelectorAll("button")];
  const focused = controls().findIndex((control) => control === document.activeElement);
  parent.replaceChildren(...children);
  controls()[focused]?.focus({ preventScroll: true });
}

/** A dot of a track's or an action's colour. @param {string} colour */
export function swatch(colour) {
  return h("span", { class: "swatch", style: { background: colour } });
}
