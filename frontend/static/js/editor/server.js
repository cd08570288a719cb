/** The outbox's connections: to the server, and back to the editor. */
import { api } from "../lib/api.js";
import { toast } from "../lib/toast.js";
import { Outbox } from "../model/outbox.js";
import { Taxonomy, nameOf } from "../model/taxonomy.js";
/** @import {Editor} from "./editor.js" */

/** A request that hangs counts as lost, and is sent again. */
const PATIENCE_MS = 60_000;
const NO_ANNOTATION = { version: 0, tracks: [], labelled_frames: [], taxonomy: { actors: [], actions: [], pairs: [] } };

/** @param {string} url @param {unknown} [body] */
export const post = (url, body = {}) => api("POST", url, body, { signal: AbortSignal.timeout(PATIENCE_MS) });

/** @param {Editor} editor */
export function connect(editor) {
  const { edits } = editor.config.urls;
  const server = {
    send: (/** @type {unknown} */ edit) => post(edits ?? "", edit),
    /** @param {number} [known] */
    async fetch(known) {
      if (!edits) return NO_ANNOTATION;
      const url = known === undefined ? edits : `${edits}?known=${known}`;
      return api("GET", url, undefined, { cache: "no-store", signal: AbortSignal.timeout(PATIENCE_MS) });
    },
  };
  return new Outbox(editor.store, server, editor.shelf, {
    onStatus: () => editor.emit("status"),
    onState({ status, taxonomy }) {
      editor.status = status ?? editor.status;
      if (taxonomy) editor.taxonomy = new Taxonomy(taxonomy);
      if (!editor.taxonomy.actors.includes(editor.pen.actor))
        editor.pen = { actor: editor.taxonomy.actors[0], action: null };
      editor.emit("state");
    },
    onMerge({ moved, copies, hadUnsent }) {
      editor.select(moved.get(editor.selectedId ?? 0) ?? editor.selectedId);
      const names = copies.flatMap((id) => editor.track(id) ?? []).map(nameOf);
      const news = "This annotation has been changed elsewhere.";
      if (names.length) toast(`${news} Both changed one track, so yours is kept as ${names.join(", ")}.`, "warn");
      else if (!editor.reloading) toast(`${news} ${hadUnsent ? "Your edits are merged in." : "This is the latest."}`);
    },
  });
}
