/** Commands on the annotation as a whole: undo, saving, and handing the work on. */
import { ICONS } from "../icons.js";
import { ask } from "../panels/dialog.js";
import { showHelp } from "../panels/help.js";
import { showHistory } from "../panels/history.js";
import { showTrim } from "../panels/trim.js";
import { post } from "../server.js";
/** @import {Editor} from "../editor.js" */
/** @import {Command} from "./registry.js" */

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
 * A crowd task has its own rule, of which the server tells. @param {Editor} editor */
async function mayLeaveOpen({ doc, config }) {
  if (config.chrome === "task") return true;
  const outlined = doc.tracks.some(({ polygons }) => polygons.length);
  const open = config.to_label.filter((frame) => !doc.labelled_frames.includes(frame));
  if (!outlined || !open.length || doc.labelled_frames.length >= config.to_label.length) return true;
  const note = `Not marked complete: frame ${open.join(", ")}. Only complete frames count as labelled.`;
  return (await ask({ title: "Some frames are still open", action: `${config.submit_label} anyway`, note })) !== null;
}
