/** The difference between two documents as operations of the edit protocol, and applying them. */
import { KINDS } from "./keys.js";
import { dropKeys, emptyTrack, putKeys, wholeKey } from "./track-edits.js";
/** @import {Change, DeleteOp, Doc, Op, Track, TrackOp} from "./types.js" */

/** Deep equality, blind to the rounding that storing a coordinate may bring.
 * @param {any} a @param {any} b @returns {boolean} */
export function same(a, b) {
  if (a === b) return true;
  if (typeof a === "number" && typeof b === "number") return Math.abs(a - b) < 0.005;
  if (!a || !b || typeof a !== "object" || typeof b !== "object") return false;
  const names = Object.keys(a);
  return names.length === Object.keys(b).length && names.every((name) => same(a[name], b[name]));
}

/** A document from the REST shape. @param {any} wire @returns {Doc} */
export function readDoc({ tracks, labelled_frames }) {
  /** @param {Track} track @returns {Track} */
  const read = ({ id, actor, actions = [], boxes = [], polygons = [] }) => ({
    id,
    actor,
    actions: actions.map(({ start, end, action }) => ({ start, end, action })),
    boxes: boxes.map(wholeKey),
    polygons: polygons.map(wholeKey),
  });
  return withTracks({ tracks: [], labelled_frames }, tracks.map(read));
}

/** @param {Doc} doc @param {number | null} id */
export const findTrack = (doc, id) => doc.tracks.find((track) => track.id === id);

/** A document with these tracks added or replaced, and those ids removed.
 * @param {Doc} doc @param {Track[]} tracks @param {number[]} [removed] @returns {Doc} */
export function withTracks(doc, tracks, removed = []) {
  const byId = new Map(doc.tracks.map((track) => [track.id, track]));
  for (const id of removed) byId.delete(id);
  for (const track of tracks) byId.set(track.id, track);
  return { ...doc, tracks: [...byId.values()].sort((a, b) => a.id - b.id) };
}

/** @param {Doc} doc @param {number[]} frames @param {boolean} complete @returns {Doc} */
export function withComplete(doc, frames, complete) {
  const others = doc.labelled_frames.filter((frame) => !frames.includes(frame));
  return { ...doc, labelled_frames: complete ? [...others, ...frames].sort((a, b) => a - b) : others };
}

/** The operation that turns one state of a track into another, if they differ.
 * @param {Track | undefined} before @param {Track | undefined} after
 * @returns {TrackOp | DeleteOp | undefined} */
export function diffTrack(before, after) {
  if (before === after) return undefined;
  if (!after) return before && { op: "delete", id: before.id };
  const old = before ?? emptyTrack(after.id, "");
  /** @type {TrackOp} */
  const op = { op: "track", id: after.id, actor: after.actor };
  if (!same(old.actions, after.actions)) op.actions = after.actions;
  for (const kind of KINDS) {
    const oldKeys = new Map(old[kind].map((key) => [key.frame, key]));
    const put = after[kind].filter((key) => !same(oldKeys.get(key.frame), key));
    for (const key of after[kind]) oldKeys.delete(key.frame);
    if (put.length) op[kind] = put;
    if (oldKeys.size) op[`drop_${kind}`] = [...oldKeys.keys()];
  }
  return old.actor !== after.actor || Object.keys(op).length > 3 ? op : undefined;
}

/** @param {Doc} before @param {Doc} after @returns {Op[]} */
export function diff(before, after) {
  const [old, now] = [before, after].map((doc) => new Map(doc.tracks.map((track) => [track.id, track])));
  /** @type {Op[]} */
  const ops = [...new Set([...old.keys(), ...now.keys()])].flatMap((id) => diffTrack(old.get(id), now.get(id)) ?? []);
  /** @param {"complete" | "reopen"} op @param {Doc} has @param {Doc} lacks */
  const mark = (op, has, lacks) => {
    const known = new Set(lacks.labelled_frames);
    const frames = has.labelled_frames.filter((frame) => !known.has(frame));
    if (frames.length) ops.push({ op, frames });
  };
  if (before.labelled_frames === after.labelled_frames) return ops;
  mark("complete", after, before);
  mark("reopen", before, after);
  return ops;
}

/** @param {Doc} before @param {Doc} after @returns {Change} */
export const changeBetween = (before, after) => ({ ops: diff(before, after), undo: diff(after, before) });

/** @param {Track | undefined} track @param {TrackOp | DeleteOp} op @returns {Track | undefined} */
export function applyToTrack(track, op) {
  if (op.op === "delete") return undefined;
  const base = track ?? emptyTrack(op.id, op.actor);
  return KINDS.reduce(
    (edited, kind) => putKeys(dropKeys(edited, kind, op[`drop_${kind}`] ?? []), kind, op[kind] ?? []),
    { ...base, actor: op.actor, actions: op.actions ?? base.actions },
  );
}

/** @param {Doc} doc @param {Op[]} ops @returns {Doc} */
export function apply(doc, ops) {
  return ops.reduce((edited, op) => {
    if ("frames" in op) return withComplete(edited, op.frames, op.op === "complete");
    const track = applyToTrack(findTrack(edited, op.id), op);
    return withTracks(edited, track ? [track] : [], [op.id]);
  }, doc);
}
