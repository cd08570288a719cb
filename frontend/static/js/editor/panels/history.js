/** The dialog that lists an annotation's earlier states, and restores one. */
import { allPages } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { toast } from "../../lib/toast.js";
import { counted } from "../../lib/words.js";
import { post } from "../server.js";
import { openDialog } from "./dialog.js";
/** @import {Editor} from "../editor.js" */

/** @param {Editor} editor @param {string} url */
export async function showHistory(editor, url) {
  /** @param {number} id */
  const restore = async (id) => {
    await editor.saved();
    await post(`/api/v1/revisions/${id}/restore/`);
    dialog.close();
    await editor.reload();
    toast("Restored. The state before it is in the history, and Ctrl+Z goes back to it.", "good");
  };
  const rows = (await allPages(url)).map(({ id, created_at, reason, track_count }) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, new Date(created_at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })),
      h("td", { class: "muted" }, reason),
      h("td", {}, counted(track_count, "track")),
      h("td", { class: "number" }, h("button", { onclick: () => editor.attempt(() => restore(id)) }, "Restore")),
    ),
  );
  const none = h(
    "p",
    { class: "muted" },
    "Nothing yet. A copy is kept every five minutes of work, and on each hand-in.",
  );
  const dialog = openDialog("History", rows.length ? h("table", {}, h("tbody", {}, rows)) : none);
}
