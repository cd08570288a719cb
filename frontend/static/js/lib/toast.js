/** Short messages in the corner of the window. */
import { h } from "./dom.js";

const shelf = document.body.appendChild(h("div", { class: "toasts", role: "status", popover: "manual" }));
shelf.showPopover();

/**
 * @param {string} message
 * @param {"info" | "good" | "warn" | "bad"} [kind]
 */
export function toast(message, kind = "info") {
  const note = h("div", { class: `notice ${kind}`, onclick: () => note.remove() }, message);
  if (document.querySelector(":modal")) {
    // What was shown last is on top, so this lifts the messages over the dialog.
    shelf.hidePopover();
    shelf.showPopover();
  }
  for (const earlier of shelf.children) if (earlier.textContent === message) earlier.remove();
  shelf.append(note);
  setTimeout(() => note.remove(), 3000 + 60 * message.length);
  return note;
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {unknown} error */
export function toastError(error) {
  toast(messageOf(error), "bad");
}
