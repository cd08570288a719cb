/** Commands on the selected track: its key frames, its flags, and edits over a range of frames. */
import { contains } from "../../model/geometry.js";
import { KINDS, keyOn } from "../../model/keys.js";
import { withTracks } from "../../model/patch.js";
import { nameOf } from "../../model/taxonomy.js";
import { clear, comeBack, dropKeys, leave, merge, pin, split } from "../../model/track-edits.js";
import { ask } from "../panels/dialog.js";
import { selectedTrack } from "./shapes.js";
/** @import {Track} from "../../model/types.js" */
/** @import {Editor, ToolSpec} from "../editor.js" */
/** @import {Command} from "./registry.js" */

/** @param {Editor} editor @returns {Command[]} */
export function trackCommands(editor) {
  const { blends, player } = editor;
  const track = () => selectedTrack(editor);
  const shapes = () => (editor.selected ? editor.shapes(editor.selected) : []);
  const inSight = () => shapes().length > 0;
  const isKey = () => KINDS.some((kind) => keyOn(editor.selected?.[kind] ?? [], editor.frame));
  const isOccluded = () => shapes().some((shape) => shape.occluded);
  const isOutside = () =>
    Boolean(editor.selected) && !inSight() && !editor.shown().some((s) => s.track === editor.selected);

  const dropKey = () => {
    const edited = KINDS.reduce((each, kind) => dropKeys(each, kind, [editor.frame]), track());
    editor.editTrack("Remove key frame", edited);
  };
  const toggleKey = () => (isKey() ? dropKey() : editor.editTrack("Key frame", pin(track(), editor.frame, blends)));
  const toggleOccluded = () =>
    editor.editTrack("Occluded", pin(track(), editor.frame, blends, { occluded: !isOccluded(), source: "person" }));
  const toggleOutside = () => {
    const left = leave(track(), editor.frame, blends);
    editor.editTrack("Outside", left === track() ? comeBack(left, editor.frame) : left);
  };
  const endHere = () =>
    editor.editTrack("End the track", clear(track(), [editor.frame, player.last], player.last, blends));
  const splitHere = () => {
    const [before, after] = split(track(), editor.frame, editor.store.newId(), player.last, blends);
    editor.editTrack("Split", before, after);
    editor.select(after.id);
  };
  /** @param {string} name */
  const remove = (name) => {
    const doomed = track();
    if (!name.startsWith("Shift") && editor.locked.has(doomed.id)) throw new Error("This track is locked.");
    editor.edit("Delete", withTracks(editor.doc, [], [doomed.id]));
    editor.select(null);
    editor.say(`Deleted ${nameOf(doomed)} on every frame. Ctrl+Z brings it back.`);
  };
  return [
    { id: "key", label: "Key frame", keys: ["K"], enabled: () => inSight() || isKey(), pressed: isKey, run: toggleKey },
    { id: "drop-key", label: "Remove this key frame", keys: ["Backspace"], enabled: isKey, run: dropKey },
    { id: "occluded", label: "Occluded", keys: ["Q", "/"], enabled: inSight, pressed: isOccluded, run: toggleOccluded },
    { id: "outside", label: "Outside", keys: ["O"], pressed: isOutside, run: toggleOutside },
    { id: "end", label: "End the track here", keys: ["Shift+O"], run: endHere },
    { id: "split", label: "Split the track here", keys: ["Alt+M"], run: splitHere },
    { id: "renumber", label: "Change the track's number", keys: ["F2"], run: () => renumber(editor) },
    {
      id: "delete",
      label: "Delete the track",
      keys: ["Delete", "Shift+Delete"],
      onTrack: false,
      enabled: () => Boolean(editor.selected),
      run: remove,
    },
  ].map((command) => ({ group: "Track", edits: true, onTrack: true, ...command }));
}

/** @param {Editor} editor */
async function renumber(editor) {
  const old = selectedTrack(editor).id;
  const field = { label: "Number", type: "number", min: 1, max: 2 ** 31 - 1, value: String(old) };
  const answer = await ask({ title: "Change the track's number", action: "Change", field });
  const [id, track] = [Number(answer), editor.track(old)];
  if (answer === null || id === old || !track) return;
  if (editor.track(id)) throw new Error(`There is a track ${id} already. Merge the two, if they are one actor.`);
  editor.edit("Change the number", withTracks(editor.doc, [{ ...track, id }], [old]));
  editor.select(id);
}

/** Picks a second track, on any frame, to join to the selected one. @param {Editor} editor @returns {ToolSpec} */
export function mergeTool(editor) {
  /** @type {number | null} */
  let firstId = null;
  const finish = () => {
    const pair = /** @type {Track[]} */ ([editor.track(firstId), editor.selected].filter(Boolean));
    if (new Set(pair).size < 2) throw new Error("Select the other track first.");
    if (!pair.every((track) => editor.canChange(track))) throw new Error("One of these tracks is locked.");
    const [kept, other] = pair.sort((a, b) => a.id - b.id);
    editor.edit("Merge", withTracks(editor.doc, [merge(kept, other, editor.player.last)], [other.id]));
    editor.select(kept.id);
    editor.useTool("select");
  };
  return {
    id: "merge",
    label: "Merge with another track",
    group: "Track",
    keys: ["M"],
    onTrack: true,
    toolbar: false,
    hint: "Select the other track, on any frame or in the timeline, and press M again.",
    begin: () => (firstId = editor.selectedId),
    create: () => ({
      cursor: "pointer",
      down({ free }) {
        const hit = editor.shown().find(({ track, shape }) => track.id !== firstId && contains(shape, free));
        if (hit) editor.select(hit.track.id);
      },
      key(name) {
        if (name === "M" || name === "Enter") finish();
        return name === "M" || name === "Enter";
      },
    }),
  };
}

/** @param {Editor} editor @returns {Command[]} */
export function rangeCommands(editor) {
  const { player } = editor;
  const markStart = () => (editor.range = [editor.frame, Math.max(editor.frame, editor.range?.[1] ?? 0)]);
  const markEnd = () => (editor.range = [Math.min(editor.frame, editor.range?.[0] ?? player.first), editor.frame]);
  const clearRange = () => {
    const { range, selected } = editor;
    if (!range) return editor.say("Mark a stretch first: I at its start and Shift+I at its end.");
    const tracks = (selected ? [selected] : editor.doc.tracks).filter((track) => editor.canChange(track));
    editor.editTrack("Clear a stretch", ...tracks.map((track) => clear(track, range, player.last, editor.blends)));
    editor.range = null;
  };
  return [
    { id: "range-start", label: "Start a stretch here", keys: ["I"], run: markStart },
    { id: "range-end", label: "End the stretch here", keys: ["Shift+I"], run: markEnd },
    { id: "clear", label: "Clear the stretch, of one track or all", keys: ["Shift+X"], edits: true, run: clearRange },
  ].map((command) => ({ group: "Track", ...command }));
}
