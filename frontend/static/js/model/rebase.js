/** Replaying a change on a document that someone else has changed meanwhile, losing neither. */
import { apply, applyToTrack, diffTrack, findTrack, same, withTracks } from "./patch.js";
/** @import {Change, DeleteOp, Doc, Track, TrackOp} from "./types.js" */

/**
 * A track's change goes in as it is when the other side left alone what it touches. Otherwise
 * their track stays, and ours is kept beside it under a new id. A track that they changed and we
 * deleted stays; one that they deleted and we changed comes back.
 *
 * @param {Doc} theirs
 * @param {Change} change
 * @param {Doc} [ours]  Our whole document, while it is still in memory.
 * @returns {{doc: Doc, moved: Map<number, number>, copies: number[]}}  `moved` gives the new id of
 *   each of our tracks that needed one; `copies` are those that now stand beside their original.
 */
export function rebase(theirs, { ops, undo }, ours) {
  const ids = [...theirs.tracks, ...(ours?.tracks ?? []), ...ops].map((item) => ("id" in item ? item.id : 0));
  let nextId = ids.reduce((a, b) => Math.max(a, b), 0) + 1;
  let doc = theirs;
  const moved = new Map();
  const copies = [];
  for (const op of ops) {
    if ("frames" in op) {
      doc = apply(doc, [op]);
      continue;
    }
    const back = /** @type {TrackOp | DeleteOp} */ (undo.find((other) => "id" in other && other.id === op.id));
    const current = findTrack(doc, op.id);
    const isNew = back.op === "delete";
    const merged = applyToTrack(isNew ? undefined : current, keepTheirActor(op, back, current));
    if (!diffTrack(current, merged)) continue;
    if (same(diffTrack(merged, current), keepTheirActor(back, op, current))) {
      doc = withTracks(doc, merged ? [merged] : [], [op.id]);
    } else if (merged) {
      const mine = (ours && findTrack(ours, op.id)) ?? merged;
      const id = current ? nextId++ : op.id;
      doc = withTracks(doc, [{ ...mine, id }]);
      if (current) moved.set(op.id, id);
      if (current && !isNew) copies.push(id);
    }
  }
  return { doc, moved, copies };
}

/** Operations always name the actor; where ours did not change it, theirs holds.
 * @param {TrackOp | DeleteOp} op @param {TrackOp | DeleteOp} inverse @param {Track | undefined} theirs */
function keepTheirActor(op, inverse, theirs) {
  const untouched = op.op === "track" && inverse.op === "track" && op.actor === inverse.actor;
  return untouched && theirs ? { ...op, actor: theirs.actor } : op;
}

/** @param {Change} change @param {Map<number, number>} moved @returns {Change} */
export function renumber({ ops, undo }, moved) {
  /** @param {Change["ops"][number]} op */
  const follow = (op) => ("id" in op ? { ...op, id: moved.get(op.id) ?? op.id } : op);
  return { ops: ops.map(follow), undo: undo.map(follow) };
}
