/** The places where a shape can be taken hold of, and what dragging each one does. */
import { boxBetween, corners, distance, hasArea, nearestOnSegment } from "../model/geometry.js";
/** @import {Box, Geometry, Part, Point, Ring} from "../model/types.js" */

/**
 * @typedef {object} Handle
 * @property {Point} point
 * @property {string} cursor
 * @property {(to: Point) => Geometry} dragged  The shape with this handle moved.
 * @property {() => Geometry} [removed]  The shape without this vertex.
 * @property {boolean} [inserts]  On an edge: taking it makes a vertex.
 */

/** @param {Geometry} shape @returns {Point[]} */
export const vertices = ({ xyxy, parts }) => (xyxy ? corners(xyxy) : (parts?.flat(2) ?? []));

/** @param {Geometry} shape @param {Point} point @param {number} reach  In video pixels.
 * @returns {Handle | undefined} */
export function handleAt({ xyxy, parts }, point, reach) {
  return xyxy ? boxHandle(xyxy, point, reach) : parts && outlineHandle(parts, point, reach);
}

/** @param {Box} box @param {Point} point @param {number} reach @returns {Handle | undefined} */
function boxHandle(box, point, reach) {
  /** Which of the box's four numbers the pointer is on, along one axis. @param {number} axis */
  const sideOn = (axis) => {
    const [low, high, at] = [box[axis], box[axis + 2], point[axis]];
    const inward = Math.min(reach, (high - low) / 4);
    if (at < low - reach || at > high + reach) return NaN;
    return at <= low + inward ? axis : at >= high - inward ? axis + 2 : -1;
  };
  const [across, down] = [sideOn(0), sideOn(1)];
  if (Number.isNaN(across + down) || (across < 0 && down < 0)) return undefined;
  const direction = across < 0 ? "ns" : down < 0 ? "ew" : down - across === 1 ? "nwse" : "nesw";
  return {
    point: [box[across] ?? point[0], box[down] ?? point[1]],
    cursor: `${direction}-resize`,
    dragged([x, y]) {
      const [left, top, right, bottom] = box.map((value, side) => (side === across ? x : side === down ? y : value));
      return { xyxy: boxBetween([left, top], [right, bottom]) };
    },
  };
}

/** The nearest vertex in reach or, failing that, the nearest edge.
 * @param {Part[]} parts @param {Point} point @param {number} reach @returns {Handle | undefined} */
function outlineHandle(parts, point, reach) {
  for (const onEdge of [false, true]) {
    /** @type {{ring: Ring, index: number, spot: Point} | undefined} */
    let best;
    let least = onEdge ? reach * 0.7 : reach;
    for (const ring of parts.flat()) {
      for (const [index, vertex] of ring.entries()) {
        const spot = onEdge ? nearestOnSegment(point, vertex, ring[(index + 1) % ring.length]) : vertex;
        const gap = distance(point, spot);
        if (gap < least) [best, least] = [{ ring, index, spot }, gap];
      }
    }
    if (!best) continue;
    const { ring, index, spot } = best;
    if (onEdge) {
      const dragged = (/** @type {Point} */ to) => withRing(parts, ring, ring.toSpliced(index + 1, 0, to));
      return { point: spot, cursor: "copy", inserts: true, dragged };
    }
    return {
      point: spot,
      cursor: "crosshair",
      dragged: (to) => withRing(parts, ring, ring.with(index, to)),
      removed: () => withoutVertex(parts, ring, index),
    };
  }
  return undefined;
}

/** @param {Part[]} parts @param {Ring} old @param {Ring} ring @returns {Geometry} */
function withRing(parts, old, ring) {
  return { parts: parts.map((part) => part.map((each) => (each === old ? ring : each))) };
}

/** A ring that is left with no area goes, and an outer ring takes its holes with it.
 * @param {Part[]} parts @param {Ring} ring @param {number} index @returns {Geometry} */
function withoutVertex(parts, ring, index) {
  const shorter = ring.toSpliced(index, 1);
  if (hasArea(shorter)) return withRing(parts, ring, shorter);
  const others = parts.filter((part) => part[0] !== ring);
  return { parts: others.map((part) => part.filter((each) => each !== ring)) };
}
