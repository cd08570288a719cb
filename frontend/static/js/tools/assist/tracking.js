/** One key tracks the selected actor. What comes back is one edit, and so one step to undo. */
import { keyOn } from "../../model/keys.js";
import { dropKeys, putKeys } from "../../model/track-edits.js";
/** @import {Editor} from "../../editor/editor.js" */
/** @import {Kind, LooseKey, Track} from "../../model/types.js" */
/** @import {Helper} from "./helper.js" */

const ICON = "M3 8h8v9H3zM14 12.5h7M18 9.5l3 3-3 3";

/** @param {Editor} editor @param {Helper} helper */
export function installTracking(editor, helper) {
  /** The tracks that a worker has in hand. @type {Set<number>} */
  const busy = new Set();
  /** @param {boolean} backward */
  const run = async (backward) => {
    const { id } = /** @type {Track} */ (editor.selected);
    if (busy.has(id)) return editor.say("This actor is being tracked already.");
    busy.add(id);
    await track(editor, helper, id, backward).finally(() => busy.delete(id));
  };
  const common = { group: "Assist", edits: true, onTrack: true };
  const forward = { id: "track", label: "Track forward", keys: ["T"], icon: ICON, toolbar: true };
  editor.addCommand({ ...common, ...forward, run: () => run(false) });
  editor.addCommand({ ...common, id: "track-back", label: "Track back", keys: ["Shift+T"], run: () => run(true) });
}

/** @param {Editor} editor @param {Helper} helper @param {number} id @param {boolean} backward */
async function track(editor, helper, id, backward) {
  const { frame, selected, doc } = editor;
  const kind = selected && editor.shapes(selected).at(-1)?.kind;
  if (!kind) throw new Error("This actor has no shape on this frame. Draw one, or go to a frame where it has.");
  await editor.saved();
  const url = `/api/v1/annotations/${editor.config.annotation}/tracking/`;
  const result = await helper.run(url, { track: id, kind, frame, backward });
  const now = editor.track(id);
  if (!result || !now) return;
  const completed = editor.doc.labelled_frames.some((n) => !doc.labelled_frames.includes(n));
  if (now[kind] !== selected[kind] || completed || !editor.canChange(now)) {
    return editor.say("The labels changed while the tracker ran, so they were left alone. Track again.");
  }
  const [op] = result.ops;
  const added = apply(editor, now, kind, op[kind], op[`drop_${kind}`]);
  const [doubt] = result.unsure;
  const done = `Tracked ${added} ${added === 1 ? "frame" : "frames"}.`;
  if (doubt === undefined) return editor.say(done);
  editor.say(`${done} It was unsure on frame ${doubt}: put the actor right there, and track again.`);
  if (editor.frame === frame && !editor.player.playing && !editor.tool.busy?.()) editor.seek(doubt);
}

/** Only the tracker's own keys give way, whatever the server says. Gives how many were put.
 * @param {Editor} editor @param {Track} track @param {Kind} kind @param {LooseKey[]} keys @param {number[]} stale */
function apply(editor, track, kind, keys, stale) {
  const free = (/** @type {number} */ frame) => (keyOn(track[kind], frame)?.source ?? "tracker") === "tracker";
  const added = keys.filter((key) => free(key.frame));
  editor.editTrack("Track", putKeys(dropKeys(track, kind, stale.filter(free)), kind, added));
  return added.length;
}
