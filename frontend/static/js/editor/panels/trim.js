/** The dialog that makes a stretch of the video into a new clip. */
import { api } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { showJob } from "../../lib/jobs.js";
import { toast } from "../../lib/toast.js";
import { openDialog } from "./dialog.js";
/** @import {Editor} from "../editor.js" */

/** @param {Editor} editor @param {string} url */
export function showTrim(editor, url) {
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
      { class: "two-up" },
      h("label", {}, "First frame", from),
      h("label", {}, "Last frame", to),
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
