/** What the pointer needs to know about shapes: their extent, what is under it, and moving them. */
/** @import {Box, Geometry, Mask, Part, Point, Ring} from "./types.js" */

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/** Drawn coordinates are kept to a hundredth of a pixel. @param {number} value */
export const round = (value) => Math.round(value * 100) / 100;

/** @param {Point} a @param {Point} b */
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** The box with these opposite corners, whichever way it was drawn.
 * @param {Point} a @param {Point} b @returns {Box} */
export function boxBetween([ax, ay], [bx, by]) {
  return [Math.min(ax, bx), Math.min(ay, by), Math.max(ax, bx), Math.max(ay, by)];
}

/** @param {Box} box @returns {Ring} */
export function corners([left, top, right, bottom]) {
  return [
    [left, top],
    [right, top],
    [right, bottom],
    [left, bottom],
  ];
}

/** Calls `visit(x, top, bottom)` for each vertical run of a mask; `bottom` is past its end.
 * @param {Mask} mask @param {(x: number, top: number, bottom: number) => void} visit */
export function eachRun({ size: [height], counts }, visit) {
  let at = 0;
  counts.forEach((count, index) => {
    const end = at + count;
    while (index % 2 && at < end) {
      const top = at % height;
      const length = Math.min(end - at, height - top);
      visit(Math.floor(at / height), top, top + length);
      at += length;
    }
    at = end;
  });
}

/** @param {Geometry} shape @returns {Box} */
export function bounds({ xyxy, parts, mask }) {
  if (xyxy) return xyxy;
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  /** @param {number} x @param {number} y */
  const reach = (x, y) => {
    left = Math.min(left, x);
    top = Math.min(top, y);
    right = Math.max(right, x);
    bottom = Math.max(bottom, y);
  };
  for (const ring of parts?.flat() ?? []) for (const [x, y] of ring) reach(x, y);
  if (mask) {
    eachRun(mask, (x, from, to) => {
      reach(x, from);
      reach(x + 1, to);
    });
  }
  return [left, top, right, bottom];
}

/** The even-odd rule, as exports apply it. @param {Part} part @param {Point} point */
export function partContains(part, [x, y]) {
  let inside = false;
  for (const ring of part) {
    ring.forEach(([ax, ay], index) => {
      const [bx, by] = ring[(index + 1) % ring.length];
      if (ay > y !== by > y && x < ax + ((y - ay) / (by - ay)) * (bx - ax)) inside = !inside;
    });
  }
  return inside;
}

/** @param {Geometry} shape @param {Point} point */
export function contains({ xyxy, parts, mask }, point) {
  const [x, y] = point;
  if (xyxy) return x >= xyxy[0] && x <= xyxy[2] && y >= xyxy[1] && y <= xyxy[3];
  if (parts) return parts.some((part) => partContains(part, point));
  let inside = false;
  if (mask) eachRun(mask, (at, top, bottom) => (inside ||= at === Math.floor(x) && y >= top && y < bottom));
  return inside;
}

/** The point of the segment from `a` to `b` that is nearest to `point`.
 * @param {Point} point @param {Point} a @param {Point} b @returns {Point} */
export function nearestOnSegment([x, y], [ax, ay], [bx, by]) {
  const [dx, dy] = [bx - ax, by - ay];
  const along = clamp(((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy || 1), 0, 1);
  return [ax + along * dx, ay + along * dy];
}

/** A box or an outline with every point passed through `move`.
 * @param {Geometry} shape @param {(point: Point) => Point} move @returns {Geometry} */
export function mapPoints({ xyxy, parts }, move) {
  if (xyxy) return { xyxy: boxBetween(move([xyxy[0], xyxy[1]]), move([xyxy[2], xyxy[3]])) };
  return { parts: parts?.map((part) => part.map((ring) => ring.map(move))) };
}

/** @param {Ring} ring @returns {Ring} */
export function withoutRepeats(ring) {
  return ring.filter((point, index) => distance(point, ring[(index + 1) % ring.length]) > 0);
}

/** Whether a ring encloses anything: three points that are not on one line. @param {Ring} ring */
export function hasArea(ring) {
  const [a, b] = withoutRepeats(ring);
  if (!b) return false;
  return ring.some(([x, y]) => Math.abs((b[0] - a[0]) * (y - a[1]) - (b[1] - a[1]) * (x - a[0])) > 0.01);
}

/** Whether a shape is worth keeping: a box of a pixel or more, or rings that all have area.
 * @param {Geometry} shape */
export function isSound({ xyxy, parts, mask }) {
  if (xyxy) return xyxy[2] - xyxy[0] >= 1 && xyxy[3] - xyxy[1] >= 1;
  return Boolean(mask ?? (parts?.length && parts.flat().every(hasArea)));
}

/** Only the geometry of a key frame or a shape. @param {Geometry} shape @returns {Geometry} */
export function geometryOf({ xyxy, parts, mask }) {
  if (xyxy) return { xyxy };
  if (parts?.length) return { parts };
  return mask ? { mask } : {};
}
