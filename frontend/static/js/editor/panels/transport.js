/** The bar under the video: playback, the frame's number, and the frames to label. */
import { find, h } from "../../lib/dom.js";
import { refill } from "../../lib/focus.js";
import { framesToLabel } from "../commands/moving.js";
import { ICONS, icon } from "../icons.js";
import { SPEEDS } from "../player.js";
import { commandButton, watch } from "./widgets.js";
/** @import {Editor} from "../editor.js" */

/** With more frames to label than this, a count stands in for their buttons. */
const MOST_CHIPS = 8;

/** @param {number} seconds */
const clock = (seconds) => `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(2).padStart(5, "0")}`;

/** @param {Editor} editor */
export function showTransport(editor) {
  const { player } = editor;
  const ids = ["previous-key", "previous", "reverse", "play", "next", "next-key"];
  find(".playback").append(...ids.map((id) => commandButton(editor, id)));
  watch(
    editor,
    () => [player.playing],
    () => {
      find("[data-command=play]").replaceChildren(icon(player.playing > 0 ? ICONS.pause : ICONS.play));
      find("[data-command=reverse]").replaceChildren(icon(player.playing < 0 ? ICONS.pause : ICONS.reverse));
    },
  );

  const speed = find(".speed", HTMLSelectElement);
  speed.append(...SPEEDS.map((value) => h("option", { value: String(value) }, `${value}×`)));
  // After a choice by pointer the keys are the video's again. Arrow keys go on choosing.
  let byPointer = false;
  for (const name of ["pointerdown", "keydown"]) speed.addEventListener(name, () => (byPointer = name !== "keydown"));
  speed.addEventListener("change", () => {
    player.speed = Number(speed.value);
    if (byPointer) find(".stage").focus();
  });
  watch(
    editor,
    () => [player.speed],
    () => (speed.value = String(player.speed)),
  );

  showPosition(editor);
  showFramesToLabel(editor);
  find(".heads .corner").append(commandButton(editor, "timeline-out"), commandButton(editor, "timeline-in"));
}

/** @param {Editor} editor */
function showPosition(editor) {
  const { player } = editor;
  const [number, time] = [find(".frame-number", HTMLInputElement), find(".clock")];
  const show = () => {
    if (document.activeElement !== number) number.value = String(Math.max(editor.frame, player.first));
    time.textContent = clock(player.timeOf(Math.max(editor.frame, player.first)));
  };
  watch(editor, () => [editor.frame, player.times], show);
  number.addEventListener("blur", show);
  number.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== "Escape") return;
    const typed = /^\s*\d+\s*$/.test(number.value) ? Number(number.value) : undefined;
    if (event.key === "Enter" && typed !== undefined) editor.seek(typed);
    find(".stage").focus(); // Last: it lays the page out, which the frame's request need not wait for.
  });
  const run = () => {
    player.pause();
    number.focus();
    number.select();
  };
  editor.addCommand({ id: "go-to", label: "Type a frame number", group: "Move", keys: ["`"], run });
}

/** @param {Editor} editor */
function showFramesToLabel(editor) {
  const isComplete = (frame = editor.frame) => editor.doc.labelled_frames.includes(frame);
  /** @param {number} frame */
  const chip = (frame) => {
    const label = `Frame ${frame}, ${isComplete(frame) ? "complete" : "to label"}`;
    const attributes = { type: "button", class: isComplete(frame) ? "frame-chip done" : "frame-chip", title: label };
    const button = h("button", { ...attributes, "aria-label": label, "aria-current": String(frame === editor.frame) });
    button.append(isComplete(frame) ? icon(ICONS.check) : "", String(frame));
    button.addEventListener("click", () => editor.seek(frame));
    return button;
  };
  const onOne = () => (isComplete() || editor.config.to_label.includes(editor.frame) ? editor.frame : -1);
  watch(
    editor,
    () => [editor.doc.labelled_frames, onOne()],
    () => {
      const frames = framesToLabel(editor);
      const count = `${editor.doc.labelled_frames.length} of ${frames.length} frames complete`;
      const chips = [h("span", { class: "muted" }, "To label"), ...frames.map(chip)];
      refill(find(".to-label"), frames.length > MOST_CHIPS ? [count] : frames.length ? chips : []);
    },
  );
  if (editor.config.read_only || !editor.config.tools.includes("polygon")) return;
  const mark = commandButton(editor, "complete", { text: "Frame complete" });
  const reopen = commandButton(editor, "reopen-frame", { text: "Reopen frame", style: "action done" });
  watch(
    editor,
    () => [isComplete()],
    () => refill(find(".completion"), [isComplete() ? reopen : mark]),
  );
}
