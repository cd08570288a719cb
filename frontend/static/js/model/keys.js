/**
 * What a track shows on frame N. These are the rules of `core/labels`, which exports follow.
 *
 * Boxes move linearly between key frames, also towards an outside one, and the last one holds to
 * the end. Outlines blend between two polygon key frames, hold still before an outside one that
 * has no shape, and end with the last. A mask is on its own frame only.
 */
import { geometryOf } from "./geometry.js";
/** @import {Blends} from "./blends.js" */
/** @import {Box, Geometry, Key, Kind, Shape, Span, Stretch, Track} from "./types.js" */

/** @type {Kind[]} */
export const KINDS = ["boxes", "polygons"];

/** The index of the last key on or before a frame, or -1.
 * @param {Key[]} keys @param {number} frame */
export function indexAt(keys, frame) {
  let [low, high] = [0, keys.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (keys[middle].frame <= frame) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** @param {Key[]} keys @param {number} frame @returns {Key | undefined} */
export function keyOn(keys, frame) {
  const key = keys[indexAt(keys, frame)];
  return key?.frame === frame ? key : undefined;
}

/** Whether the frames between a key and the next show anything.
 * @param {Kind} kind @param {Key} key @param {Key | undefined} next */
export function continues(kind, key, next) {
  if (key.outside) return false;
  if (kind === "boxes") return true;
  return Boolean(next && !key.mask && !next.mask);
}

/** @param {Track} track @param {Kind} kind @param {number} frame @param {Blends} blends
 * @returns {Shape | undefined} */
export function shapeAt(track, kind, frame, blends) {
  const index = indexAt(track[kind], frame);
  const [key, next] = [track[kind][index], track[kind][index + 1]];
  if (!key || key.outside) return undefined;
  const isKey = key.frame === frame;
  if (!isKey && !continues(kind, key, next)) return undefined;
  const geometry = isKey || !next ? geometryOf(key) : between(key, next, frame, blends);
  return { ...geometry, kind, isKey, occluded: key.occluded, source: key.source };
}

/** @param {Key} key @param {Key} next @param {number} frame @param {Blends} blends
 * @returns {Geometry & {waiting?: boolean}} */
function between(key, next, frame, blends) {
  const share = (frame - key.frame) / (next.frame - key.frame);
  /** @param {number} a @param {number} b */
  const mix = (a, b) => a + (b - a) * share;
  const target = next.xyxy;
  if (key.xyxy && target) return { xyxy: /** @type {Box} */ (key.xyxy.map((a, i) => mix(a, target[i]))) };
  if (!key.parts || !next.parts) return geometryOf(key);
  const match = blends.match(key.parts, next.parts);
  if (!match) return { parts: key.parts, waiting: true };
  const parts = match.start.map((part, p) =>
    part.map((ring, r) =>
      ring.map(([x, y], v) => {
        const [toX, toY] = match.end[p][r][v];
        return /** @type {[number, number]} */ ([mix(x, toX), mix(y, toY)]);
      }),
    ),
  );
  return { parts };
}

/** @param {Track} track @param {number} frame @param {Blends} blends @returns {Shape[]} */
export function shapesAt(track, frame, blends) {
  return KINDS.flatMap((kind) => shapeAt(track, kind, frame, blends) ?? []);
}

/** The nearest outline of an actor that has none on this frame and has not been ended.
 * @param {Track} track @param {number} frame @returns {Shape | undefined} */
export function ghostAt({ polygons }, frame) {
  const key = polygons[Math.max(0, indexAt(polygons, frame))];
  if (!key || key.outside) return undefined;
  return { ...geometryOf(key), kind: "polygons", isKey: false, occluded: false, source: "person", ghost: true };
}

/** The frames of a track's keys, of both kinds, in order. @param {Track} track */
export function keyFrames({ boxes, polygons }) {
  return [...new Set([...boxes, ...polygons].map((key) => key.frame))].sort((a, b) => a - b);
}

/** The unbroken stretches on which a track shows a shape of one kind.
 * @param {Track} track @param {Kind} kind @param {number} last  The video's last frame. */
export function presence(track, kind, last) {
  /** @type {Stretch[]} */
  const stretches = [];
  track[kind].forEach((key, index) => {
    if (key.outside) return;
    const next = track[kind][index + 1];
    const end = continues(kind, key, next) ? (next ? next.frame - 1 : last) : key.frame;
    const previous = stretches.at(-1);
    if (previous && previous[1] + 1 === key.frame) previous[1] = end;
    else stretches.push([key.frame, end]);
  });
  return stretches;
}

/** @param {Track} track @param {number} frame @returns {Span | undefined} */
export function spanAt(track, frame) {
  return track.actions.find((span) => span.start <= frame && frame <= span.end);
}
