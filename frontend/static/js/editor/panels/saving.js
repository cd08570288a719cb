/** Says whether the work is saved, and what to do when it cannot be. */
import { find, h } from "../../lib/dom.js";
import { watch } from "./widgets.js";
/** @import {Editor} from "../editor.js" */

const WORDS = {
  saved: "Saved",
  saving: "Saving…",
  offline: "Offline",
  "signed-out": "Signed out",
  refused: "Not saved",
  closed: "Not saved",
};

/** @param {Editor} editor */
export function showSaving(editor) {
  const { outbox, shelf, config } = editor;
  const render = () => {
    const badge = find(".saving");
    badge.dataset.status = config.read_only ? "read-only" : outbox.status;
    badge.textContent = config.read_only ? "Read-only" : WORDS[outbox.status];
    find(".trouble").replaceChildren(...(config.read_only ? [] : trouble(editor)));
  };
  // At once, and not before the next paint: "Saved" must never outlast the truth.
  editor.on("status", render);
  watch(editor, () => [shelf.safe], render);
  addEventListener("online", () => outbox.flush());
  addEventListener("focus", () => outbox.refresh());
  addEventListener("beforeunload", (event) => {
    if (outbox.unsent || editor.tool.busy?.()) event.preventDefault();
  });
}

/** @param {Editor} editor @returns {(Node | string)[]} */
function trouble(editor) {
  const { outbox, shelf, config } = editor;
  const kept = shelf.safe ? "Your edits are kept in this browser" : "Keep this page open: your edits are only here";
  const download = h("button", { type: "button", class: "action" }, "Download my work");
  download.addEventListener("click", () => {
    const href = URL.createObjectURL(new Blob([JSON.stringify(editor.doc)], { type: "application/json" }));
    h("a", { href, download: `${config.video.name}.json` }).click();
  });
  const signIn = config.urls.sign_in ? h("a", { href: config.urls.sign_in, target: "_blank" }, "Sign in again") : "";
  switch (outbox.status) {
    case "offline":
      return [`The server cannot be reached. ${kept}, and will be sent when it is back.`];
    case "signed-out":
      return [`You were signed out. ${kept}, and will be sent once you are back.`, signIn];
    case "refused":
      return [`${outbox.reason} Change that track, or undo. The others are saved.`, download];
    case "closed":
      return [`${outbox.reason} ${kept}.`, download];
    default:
      return [];
  }
}
