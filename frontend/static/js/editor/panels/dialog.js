/** The editor's dialogs. */
import { h } from "../../lib/dom.js";

/** Shows a dialog, which is removed when it closes. @param {string} title @param {(Node | string)[]} content */
export function openDialog(title, ...content) {
  const close = h("button", { type: "button", class: "icon close", "aria-label": "Close" }, "×");
  const dialog = h("dialog", { class: "sheet", "aria-label": title }, h("h2", {}, title), ...content, close);
  close.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Asks for one value or, with no field, for a yes. Gives null if the user backs out.
 * @param {{title: string, action: string, note?: string, field?: {label: string} & Record<string, unknown>}} question
 * @returns {Promise<string | null>} */
export function ask({ title, action, note, field }) {
  const { label, ...attributes } = field ?? {};
  const input = h("input", { required: true, autocomplete: "off", ...attributes });
  const form = h(
    "form",
    { method: "dialog" },
    note && h("p", { class: "muted" }, note),
    field && h("label", {}, label, input),
    h("button", { class: "primary", value: "yes" }, action),
  );
  const dialog = openDialog(title, form);
  input.select();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue ? input.value : null));
  });
}
