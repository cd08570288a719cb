/** The few pieces that every panel is made of. */
import { find, h } from "../../lib/dom.js";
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
const keySign = (name) => name.replace(/\w+$/, (key) => KEY_SIGNS[key] ?? key);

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
  const sign = key && showKey ? h("kbd", { "aria-hidden": "true" }, key.replace("Shift+", "⇧")) : "";
  if (text) button.append(h("span", {}, text), sign);
  else Object.assign(button, { ariaLabel: command.label }).append(icon(command.icon ?? ""));
  button.addEventListener("click", () => {
    if (editor.tools.has(id)) find(".stage").focus(); // A tool's keys are pressed on the video.
    editor.commands.run(id);
  });
  const state = () => [editor.commands.obstacle(command) !== undefined, command.pressed?.()];
  watch(editor, state, () => {
    const [disabled, pressed] = state();
    if (disabled && button === document.activeElement) find(".stage").focus();
    button.disabled = Boolean(disabled);
    if (command.pressed) button.ariaPressed = String(pressed);
  });
  return button;
}

/** A dot of a track's or an action's colour. @param {string} colour */
export function swatch(colour) {
  return h("span", { class: "swatch", style: { background: colour } });
}
