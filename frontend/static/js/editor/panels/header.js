/** The bar at the top: undo, history, trimming, and handing the work on. */
import { allPages, api } from "../../lib/api.js";
import { find, h } from "../../lib/dom.js";
import { showJob } from "../../lib/jobs.js";
import { toast } from "../../lib/toast.js";
import { ICONS } from "../icons.js";
import { post } from "../server.js";
import { ask, openDialog } from "./dialog.js";
import { showHelp } from "./help.js";
import { commandButton, watch } from "./widgets.js";
/** @import {Command} from "../commands/registry.js" */
/** @import {Editor} from "../editor.js" */

/** @param {Editor} editor @returns {Command[]} */
export function workCommands(editor) {
  const { store, config } = editor;
  const { urls } = config;
  /** Shows where the step was made, since that may be far from here. @param {"undo" | "redo"} way */
  const reverse = (way) => () => {
    if (editor.tool.busy?.()) return;
    const step = store[way]();
    editor.outbox.changed();
    if (step && !editor.player.playing) editor.seek(step.frame);
  };
  const leave = async (url = urls.next) => {
    await editor.saved();
    if (url) location.assign(url);
  };
  const reviewNext = () => leave(`${urls.next}&review=1`);
  const submit = async (url = "") => {
    await editor.saved();
    if (await mayLeaveOpen(editor)) await leave((await post(url))?.next ?? urls.next);
  };
  const sendBack = async (url = "") => {
    const field = { label: "What should change?", required: false, maxlength: 4000 };
    const comment = await ask({
      title: "Send back",
      action: "Send back",
      note: "Your pinned comments go with it.",
      field,
    });
    if (comment !== null) await post(url, { comment }).then(reviewNext);
  };
  const accept = (url = "") => post(url, { version: editor.outbox.version }).then(reviewNext);
  const copy = async (url = "") => location.assign(`?annotation=${(await post(url)).id}&frame=${editor.frame}`);
  /** A command that exists only where the page gives its address.
   * @param {string | undefined} url @param {Omit<Command, "run" | "group">} command @param {(url: string) => unknown} run */
  const offer = (url, command, run) => (url ? [{ ...command, run: () => run(url) }] : []);
  const undoing = { edits: true, repeats: true };
  return [
    {
      id: "undo",
      label: "Undo",
      keys: ["Ctrl+Z"],
      icon: ICONS.undo,
      ...undoing,
      enabled: () => store.done.length > 0,
      run: reverse("undo"),
    },
    {
      id: "redo",
      label: "Redo",
      keys: ["Ctrl+Shift+Z", "Ctrl+Y"],
      icon: ICONS.redo,
      ...undoing,
      enabled: () => store.undone.length > 0,
      run: reverse("redo"),
    },
    {
      id: "save",
      label: "Save now (it saves by itself)",
      keys: ["Ctrl+S"],
      run: () => editor.saved().then(() => editor.say("Everything is saved.")),
    },
    ...offer(urls.history, { id: "history", label: "History", icon: ICONS.history }, (url) => showHistory(editor, url)),
    ...offer(urls.trim, { id: "trim", label: "Trim the stretch into a new clip", icon: ICONS.trim }, (url) =>
      showTrim(editor, url),
    ),
    ...offer(urls.submit, { id: "submit", label: config.submit_label, keys: ["Ctrl+Enter"] }, submit),
    ...offer(urls.accept, { id: "accept", label: "Accept", keys: ["Ctrl+Enter"] }, accept),
    ...offer(urls.send_back, { id: "send-back", label: "Send back", keys: ["Ctrl+Backspace"] }, sendBack),
    ...offer(urls.copy, { id: "copy-annotation", label: "Edit a copy" }, copy),
    ...offer(urls.next, { id: "next-video", label: "Next video", keys: ["Alt+N"] }, leave),
    { id: "help", label: "Shortcuts", keys: ["?", "F1"], icon: ICONS.help, run: () => showHelp(editor) },
  ].map((command) => ({ group: "Work", ...command }));
}

/** Outlines on a frame that is not complete are left out of pixel exports, so say so first.
 * @param {Editor} editor */
async function mayLeaveOpen({ doc, config }) {
  const outlined = doc.tracks.some(({ polygons }) => polygons.length);
  const open = config.to_label.filter((frame) => !doc.labelled_frames.includes(frame));
  if (!outlined || !open.length || doc.labelled_frames.length >= config.to_label.length) return true;
  const note = `Not marked complete: frame ${open.join(", ")}. Only complete frames count as labelled.`;
  return (await ask({ title: "Some frames are still open", action: `${config.submit_label} anyway`, note })) !== null;
}

/** @param {Editor} editor */
export function showHeader(editor) {
  const icons = [...(editor.config.read_only ? [] : ["undo", "redo"]), "trim", "history", "help"];
  find(".bar-buttons").append(...icons.map((id) => commandButton(editor, id)));
  for (const id of ["copy-annotation", "next-video", "send-back", "accept", "submit"]) {
    const style = id === "accept" || id === "submit" ? "primary" : "action";
    find(".hand-in").append(
      commandButton(editor, id, { text: editor.commands.all.get(id)?.label, style, showKey: false }),
    );
  }
  const badge = document.querySelector(".annotation-status");
  watch(
    editor,
    () => [editor.status],
    () => {
      badge?.setAttribute("class", `badge annotation-status ${editor.status}`);
      badge?.replaceChildren(editor.status.replace("_", " "));
    },
  );
}

/** @param {Editor} editor @param {string} url */
async function showHistory(editor, url) {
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
      h("td", {}, `${track_count} ${track_count === 1 ? "track" : "tracks"}`),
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

/** @param {Editor} editor @param {string} url */
function showTrim(editor, url) {
  const { first, last, fps } = editor.player;
  const [start, end] = editor.range ?? [editor.frame, Math.min(last, editor.frame + Math.round(5 * fps) - 1)];
  const [from, to] = [start, end].map((value) =>
    h("input", { type: "number", required: true, min: first, max: last, value }),
  );
  const name = h("input", { maxlength: 200, placeholder: "Named after this video" });
  const button = h("button", { class: "primary" }, "Make the clip");
  const trim = async () => {
    button.disabled = true;
    try {
      await editor.saved();
      const clip = { start: from.valueAsNumber, end: to.valueAsNumber, name: name.value || undefined };
      const answer = await api("POST", url, { clips: [clip], annotation: editor.config.annotation });
      await showJob(answer.job?.id ?? answer.job ?? answer.id, form);
      toast("The clip is in the project's list of videos.", "good");
      editor.range = null;
    } finally {
      dialog.close();
      editor.emit("state");
    }
  };
  const form = h(
    "form",
    {},
    h("p", { class: "muted" }, "These frames become a new video of this project, with their labels."),
    h(
      "div",
      { class: "row" },
      h("label", { class: "grow" }, "First frame", from),
      h("label", { class: "grow" }, "Last frame", to),
    ),
    h("label", {}, "Name", name),
    button,
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    editor.attempt(trim);
  });
  const dialog = openDialog("Trim into a new clip", form);
}
