/** Saying who an actor is, what it does, and that a frame is complete. */
import { keyFrames, spanAt } from "../../model/keys.js";
import { withComplete } from "../../model/patch.js";
import { paint, untilNextChange } from "../../model/spans.js";
import { nameOf } from "../../model/taxonomy.js";
import { ICONS } from "../icons.js";
/** @import {Shape, Stretch, Track} from "../../model/types.js" */
/** @import {Editor} from "../editor.js" */
/** @import {Command} from "./registry.js" */

const DIGITS = [..."123456789"];

/** The selected track, if there is one. It must be open to change. @param {Editor} editor */
function target(editor) {
  const track = editor.selected;
  if (track && !editor.canChange(track)) throw new Error("This track is locked. Press L to unlock it.");
  return track;
}

/** Relabels the selected actor, and the next one drawn. Actions that it cannot do are taken off.
 * @param {Editor} editor @param {string} actor */
export function setActor(editor, actor) {
  const { taxonomy, pen } = editor;
  const track = target(editor);
  editor.pen = { actor, action: pen.action && taxonomy.allows(actor, pen.action) ? pen.action : null };
  if (!track) return;
  const actions = track.actions.filter(({ action }) => taxonomy.allows(actor, action));
  editor.editTrack("Change the actor", { ...track, actor, actions });
  const lost = new Set(track.actions.filter((span) => !actions.includes(span)).map(({ action }) => action));
  if (lost.size) editor.say(`Took off ${[...lost].join(", ")}: not an action of ${actor}. Ctrl+Z undoes this.`);
}

/** Sets what the selected actor does, or else what the next one drawn will.
 * @param {Editor} editor @param {string | null} action  Null makes it unknown. */
export function setAction(editor, action) {
  const track = target(editor);
  const actor = track?.actor ?? editor.pen.actor;
  if (action && !editor.taxonomy.allows(actor, action)) throw new Error(`${actor}-${action} is not a valid pair.`);
  if (!track) {
    editor.pen = { actor, action: action === editor.pen.action ? null : action };
    return;
  }
  editor.editTrack("Set the action", { ...track, actions: paint(track.actions, reach(editor, track), action) });
  editor.range = null;
}

/** The frames that an action key labels: the marked stretch, or else from here to the next change.
 * An actor's first action, given while paused or on its first key frame, holds from its start.
 * @param {Editor} editor @param {Track} track @returns {Stretch} */
export function reach({ range, frame, player }, track) {
  if (range) return range;
  const [, end] = untilNextChange(track.actions, frame, player.last);
  const sinceUnseen = frame <= keyFrames(track)[0] && spanAt(track, frame);
  if (track.actions.length || player.playing) return [sinceUnseen ? sinceUnseen.start : frame, end];
  const start = track.polygons.length ? player.first : Math.max(player.first, track.boxes[0]?.frame ?? 0);
  return [Math.min(start, frame), player.last];
}

/** Marks this frame complete, if every actor on it has its label, and goes to the next that is not.
 * @param {Editor} editor */
function complete(editor) {
  const { frame, taxonomy } = editor;
  for (const track of editor.doc.tracks) {
    const gap = taxonomy.gap(track, editor.shapes(track), frame);
    if (gap) {
      editor.select(track.id);
      throw new Error(`Not complete yet: ${gap}.`);
    }
  }
  const absent = editor
    .shown()
    .filter(({ shape }) => shape.ghost)
    .map(({ track }) => nameOf(track));
  const boxed = editor.doc.tracks.filter((track) => hasOnlyBox(editor.shapes(track))).map(nameOf);
  editor.edit("Complete the frame", withComplete(editor.doc, [frame], true));
  const open = editor.config.to_label.filter((n) => !editor.doc.labelled_frames.includes(n));
  if (absent.length) editor.say(`Frame ${frame} is complete without ${absent.join(", ")}.`);
  if (boxed.length) editor.say(`A2D and the baselines need an outline of ${boxed.join(", ")}. Shift+G makes one from a box.`);
  // Alone in a project, this makes the draft count as accepted.
  if (editor.status === "draft") editor.outbox.flush().then(() => editor.outbox.refresh());
  if (open.length) editor.seek(open.find((n) => n > frame) ?? open[0]);
  else if (editor.config.to_label.includes(frame)) editor.say("That was the last frame to label. Ctrl+Enter hands it in.");
}

/** @param {Shape[]} shapes */
const hasOnlyBox = (shapes) => shapes.length > 0 && shapes.every(({ kind }) => kind === "boxes");

/** @param {Editor} editor @returns {Command[]} */
export function labelCommands(editor) {
  /** @param {"actors" | "actions"} list @param {(editor: Editor, label: string) => void} set */
  const byDigit = (list, set) => (/** @type {string} */ name) => {
    const label = editor.taxonomy[list][Number(name.at(-1)) - 1];
    if (label) set(editor, label);
  };
  const actorKeys = DIGITS.flatMap((digit) => [`Shift+${digit}`, `Ctrl+${digit}`]);
  const reopen = () => editor.edit("Reopen the frame", withComplete(editor.doc, [editor.frame], false));
  return [
    {
      id: "actor",
      label: "Choose the actor",
      keys: actorKeys,
      keysLabel: "Shift+1…9",
      run: byDigit("actors", setActor),
    },
    {
      id: "action",
      label: "Action from here on, also while playing",
      keys: DIGITS,
      keysLabel: "1…9",
      run: byDigit("actions", setAction),
    },
    { id: "no-action", label: "End the action here", keys: ["0"], run: () => setAction(editor, null) },
    {
      id: "complete",
      label: "Mark the frame complete, and go on",
      keys: ["Enter"],
      icon: ICONS.check,
      enabled: () => editor.config.tools.includes("polygon"),
      run: () => complete(editor),
    },
    { id: "reopen-frame", label: "Mark the frame not complete", keys: ["Shift+Enter"], run: reopen },
  ].map((command) => ({ group: "Label", edits: true, ...command }));
}
