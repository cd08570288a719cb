/** Edits of one track, as functions from a track to a new one. */
import { geometryOf, mapPoints, round, withoutRepeats, hasArea } from "./geometry.js";
import { KINDS, continues, indexAt, keyOn, presence, shapeAt } from "./keys.js";
import { paint } from "./spans.js";
/** @import {Blends} from "./blends.js" */
/** @import {Geometry, Key, Kind, LooseKey, Stretch, Track} from "./types.js" */

/** @param {number} id @param {string} actor @returns {Track} */
export const emptyTrack = (id, actor) => ({ id, actor, actions: [], boxes: [], polygons: [] });

/** @param {Track} track */
export const hasShapes = (track) => KINDS.some((kind) => track[kind].some((key) => !key.outside));

/** A key with every field filled in, so that equal keys look equal. @param {LooseKey} key @returns {Key} */
export function wholeKey(key) {
  const { frame, occluded = false, outside = false, source = "person" } = key;
  const geometry = geometryOf(key.rings?.length ? { parts: [key.rings] } : key);
  return { frame, occluded, outside, source, ...geometry };
}

/** Adds key frames, in place of any on the same frames.
 * @param {Track} track @param {Kind} kind @param {LooseKey[]} keys @returns {Track} */
export function putKeys(track, kind, keys) {
  const byFrame = new Map(track[kind].map((key) => [key.frame, key]));
  for (const key of keys) byFrame.set(key.frame, wholeKey(key));
  return { ...track, [kind]: [...byFrame.values()].sort((a, b) => a.frame - b.frame) };
}

/** @param {Track} track @param {Kind} kind @param {number[]} frames @returns {Track} */
export function dropKeys(track, kind, frames) {
  const dropped = new Set(frames);
  return { ...track, [kind]: track[kind].filter((key) => !dropped.has(key.frame)) };
}

/** A shape as it is stored: rounded, and without the rings that a blend has shrunk to nothing.
 * @param {Geometry} shape @returns {Geometry} */
function tidy(shape) {
  if (!shape.xyxy && !shape.parts) return geometryOf(shape);
  const { xyxy, parts } = mapPoints(shape, ([x, y]) => [round(x), round(y)]);
  const rings = parts?.map((part) => part.map(withoutRepeats).filter(hasArea));
  return geometryOf({ xyxy, parts: rings?.filter((part) => part.length) });
}

/** Makes a shape the track's key frame there, as a person's work unless it says otherwise.
 * @param {Track} track @param {Kind} kind @param {number} frame @param {Partial<Key>} shape */
export function setShape(track, kind, frame, shape) {
  const previous = track[kind][indexAt(track[kind], frame)];
  const { occluded = previous?.occluded && !previous.outside, source = "person" } = shape;
  return putKeys(track, kind, [{ frame, occluded, source, ...tidy(shape) }]);
}

/** The shape to build an edit on, which must be the real one.
 * @param {Track} track @param {Kind} kind @param {number} frame @param {Blends} blends */
function exactShape(track, kind, frame, blends) {
  const shape = shapeAt(track, kind, frame, blends);
  if (shape?.waiting) throw new Error("The outline between these key frames is still loading. Try again.");
  return shape;
}

/** Pins what the track shows on a frame as a key frame, so that edits beside it leave it alone.
 * @param {Track} track @param {number} frame @param {Blends} blends @param {Partial<Key>} [flags] */
export function pin(track, frame, blends, flags) {
  return KINDS.reduce((edited, kind) => {
    const shape = exactShape(track, kind, frame, blends);
    if (!shape) return edited;
    const kept = shape.isKey ? { ...geometryOf(shape), source: shape.source } : tidy(shape);
    return putKeys(edited, kind, [{ frame, occluded: shape.occluded, ...kept, ...flags }]);
  }, track);
}

/** The actor is out of sight from this frame to its next key frame. Earlier frames do not move.
 * @param {Track} track @param {number} frame @param {Blends} blends */
export function leave(track, frame, blends) {
  const left = pin(track, frame, blends, { outside: true, source: "person" });
  const previous = left.polygons[indexAt(left.polygons, frame)];
  if (!previous || previous.outside) return left;
  return endAfter(left, previous.frame);
}

/** Ends an outline with its own frame, so that it does not blend into a later one.
 * @param {Track} track @param {number} frame */
function endAfter(track, frame) {
  return putKeys(track, "polygons", [{ frame: frame + 1, outside: true }]);
}

/** Keeps an edit from blending an outline onto frames that were called complete without it.
 * @param {Track} before @param {Track} after @param {number[]} complete @param {number} last */
export function keepAbsent(before, after, complete, last) {
  const seen = presence(before, "polygons", last);
  return complete.reduce((track, frame) => {
    const index = indexAt(track.polygons, frame);
    const [key, next] = [track.polygons[index], track.polygons[index + 1]];
    const blended = key && key.frame < frame && continues("polygons", key, next);
    const wasSeen = seen.some(([from, to]) => from <= frame && frame <= to);
    return blended && !wasSeen ? endAfter(track, key.frame) : track;
  }, after);
}

/** The actor is back in sight from this frame, where it was last seen.
 * @param {Track} track @param {number} frame */
export function comeBack(track, frame) {
  return KINDS.reduce((edited, kind) => {
    const index = Math.max(0, indexAt(track[kind], frame));
    const seen = track[kind].slice(0, index + 1).findLast((key) => key.xyxy ?? key.parts ?? key.mask);
    return seen ? putKeys(edited, kind, [{ frame, ...geometryOf(seen) }]) : edited;
  }, track);
}

/** Takes a track's shapes and actions off a stretch. Every other frame shows what it did before.
 * @param {Track} track @param {Stretch} stretch @param {number} last @param {Blends} blends */
export function clear(track, [start, end], last, blends) {
  const pinned = end < last ? pin(track, end + 1, blends) : track;
  let cleared = { ...pinned, actions: paint(track.actions, [start, end], null) };
  for (const kind of KINDS) {
    const within = track[kind].map((key) => key.frame).filter((n) => n >= start && n <= end);
    cleared = dropKeys(cleared, kind, within);
    const previous = track[kind][indexAt(track[kind], start - 1)];
    if (!previous || previous.outside) continue;
    const shape = exactShape(track, kind, start, blends) ?? keyOn(track[kind], start);
    if (shape) {
      cleared = putKeys(cleared, kind, [{ frame: start, outside: true, ...tidy(shape) }]);
    } else if (previous.parts && cleared[kind].some((key) => key.frame > end)) {
      cleared = endAfter(cleared, previous.frame);
    }
  }
  return cleared;
}

/** The track before a frame, and from that frame on as a new track.
 * @param {Track} track @param {number} frame @param {number} newId @param {number} last
 * @param {Blends} blends @returns {[Track, Track]} */
export function split(track, frame, newId, last, blends) {
  const before = clear(track, [frame, last], last, blends);
  const after = clear(track, [0, frame - 1], last, blends);
  if (!hasShapes(before) || !hasShapes(after)) {
    throw new Error("To split a track, go to a frame after its start and before its end.");
  }
  return [before, { ...after, id: newId }];
}

/** One track from two, with the first's id and actor. Where both are in sight on a key frame, or
 * both have an action, the first wins; an outside key goes if the other track is in sight there.
 * @param {Track} kept @param {Track} other @param {number} last @returns {Track} */
export function merge(kept, other, last) {
  if (kept.actor !== other.actor) {
    throw new Error(`These are different actors, ${kept.actor} and ${other.actor}. Relabel one first.`);
  }
  let merged = { ...kept, actions: other.actions };
  for (const kind of KINDS) {
    /** @param {Track} track @param {Track} rival */
    const keysOf = (track, rival) => {
      const seen = presence(rival, kind, last);
      const lastKey = rival[kind].at(-1)?.frame ?? -1;
      /** @param {number} n */
      const covered = (n) => n <= lastKey && seen.some(([from, to]) => from <= n && n <= to);
      return track[kind].filter((key) => !key.outside || !covered(key.frame));
    };
    merged = putKeys({ ...merged, [kind]: [] }, kind, [...keysOf(other, kept), ...keysOf(kept, other)]);
  }
  for (const span of kept.actions) {
    // An action that runs on past the end of its own track must not hide the other's.
    const end = kept.actions.at(-1) === span ? lastSeen(kept, last, span.end) : span.end;
    if (end >= span.start) merged.actions = paint(merged.actions, [span.start, end], span.action);
  }
  return merged;
}

/** The last frame on which a track is in sight, up to `limit`.
 * @param {Track} track @param {number} last @param {number} limit */
function lastSeen(track, last, limit) {
  return Math.min(limit, Math.max(...KINDS.map((kind) => presence(track, kind, last).at(-1)?.[1] ?? -1)));
}
