/** Drawing the timeline: a ruler, and for each actor its actions above its key frames. */
import { KINDS, presence } from "../model/keys.js";
import { INK, TYPEFACE, actionColour, trackColour } from "./surface.js";
/** @import {Axis} from "../editor/timeline/axis.js" */
/** @import {Track} from "../model/types.js" */
/** @typedef {Record<"surface" | "text" | "line" | "accent" | "done" | "warn", string>} Theme */

/** In pixels; the style sheet's `--ruler` and `--lane` are the same. */
export const RULER = 28;
export const LANE = 34;
export const SPAN_TOP = 4;
export const SPAN_HEIGHT = 17;
const KEYS_MIDDLE = 27;
const FEW_MARKS = 30;
const FONT = `11px ${TYPEFACE}`;

/** @param {CanvasRenderingContext2D} ctx @param {Axis} axis @param {Theme} theme
 * @param {{frame: number, colour: string, filled: boolean}[]} marks */
export function drawRuler(ctx, axis, theme, marks) {
  ctx.fillStyle = theme.surface;
  ctx.fillRect(0, 0, axis.width, RULER);
  Object.assign(ctx, { font: FONT, textBaseline: "middle", textAlign: "center" });
  const [major, minor] = [axis.tickEvery(64), axis.tickEvery(9)];
  ctx.fillStyle = theme.line;
  ctx.fillRect(0, RULER - 1, axis.width, 1);
  for (const step of [minor, major]) {
    for (let frame = Math.ceil(axis.start / step) * step; frame < axis.start + axis.length; frame += step) {
      const [x, height] = [Math.round(axis.x(frame + 0.5)), step === major ? 8 : 4];
      ctx.fillRect(x, RULER - height, 1, height);
      if (step === major) ctx.fillText(String(frame), x, 11);
    }
    ctx.fillStyle = theme.text;
  }
  let previous = -Infinity;
  for (const { frame, colour, filled } of marks) {
    const x = axis.x(frame + 0.5);
    if (x < 0 || x > axis.width || (filled && x >= previous && x - previous < 3)) continue;
    previous = x;
    ctx.beginPath();
    ctx.arc(x, RULER - 6, marks.length > FEW_MARKS ? 2 : 4, 0, 2 * Math.PI);
    Object.assign(ctx, { fillStyle: filled ? colour : theme.surface, strokeStyle: colour, lineWidth: 1.5 });
    ctx.fill();
    ctx.stroke();
  }
  if (axis.length < axis.total) {
    ctx.fillStyle = theme.accent;
    const scale = axis.width / axis.total;
    ctx.fillRect((axis.start - axis.first) * scale, 0, Math.max(6, axis.length * scale), 3);
  }
}

/** Draws at the context's origin. Actions are faint where the actor is not in sight.
 * @param {CanvasRenderingContext2D} ctx @param {Axis} axis @param {Theme} theme @param {Track} track
 * @param {(action: string) => number} indexOf  An action's place in the taxonomy. */
export function drawLane(ctx, axis, theme, track, indexOf) {
  const seen = KINDS.flatMap((kind) => presence(track, kind, axis.first + axis.total - 1));
  /** @param {number} from @param {number} to @returns {[number, number]} */
  const extent = (from, to) => {
    const left = Math.max(axis.x(from), -10);
    return [left, Math.min(axis.x(to + 1), axis.width + 10) - left];
  };
  Object.assign(ctx, { font: `600 ${FONT}`, textBaseline: "middle", textAlign: "left" });
  for (const { start, end, action } of track.actions) {
    const [left, width] = extent(start, end);
    if (width <= 0) continue;
    ctx.save();
    ctx.beginPath();
    ctx.roundRect(left, SPAN_TOP, Math.max(1, width - 1), SPAN_HEIGHT, 4);
    ctx.clip();
    ctx.fillStyle = actionColour(indexOf(action)) + "4d";
    ctx.fill();
    ctx.fillStyle = actionColour(indexOf(action));
    const solid = seen.filter(([from, to]) => from <= end && to >= start).map((ends) => extent(...ends));
    for (const [x, length] of solid) ctx.fillRect(x, SPAN_TOP, length, SPAN_HEIGHT);
    const room = solid.map(([x, length]) => [Math.max(x, left, 0), x + length]).find(([x, right]) => right - x > 50);
    ctx.fillStyle = room || solid[0]?.[0] <= left ? INK : theme.text;
    if (width > 20) ctx.fillText(action, (room?.[0] ?? Math.max(left, 0)) + 6, SPAN_TOP + SPAN_HEIGHT / 2 + 0.5);
    ctx.restore();
  }
  ctx.fillStyle = trackColour(track.id);
  for (const [x, length] of seen.map((ends) => extent(...ends))) {
    if (length > 0) ctx.fillRect(x, KEYS_MIDDLE - 1.5, length, 3);
  }
  drawKeys(ctx, axis, theme, track);
}

/** A person's key frame is a diamond, hollow if outside; a tracker's or a model's is a tick.
 * @param {CanvasRenderingContext2D} ctx @param {Axis} axis @param {Theme} theme @param {Track} track */
function drawKeys(ctx, axis, theme, track) {
  const [solid, hollow] = [new Path2D(), new Path2D()];
  for (const kind of KINDS) {
    let previous = -Infinity;
    for (const { frame, outside, source } of track[kind]) {
      const x = axis.x(frame + 0.5);
      if (x < -5 || x > axis.width + 5 || (x - previous < 4 && !outside)) continue;
      previous = x;
      if (source !== "person" && !outside) {
        ctx.fillRect(x - 0.75, KEYS_MIDDLE - 3.5, 1.5, 7);
        continue;
      }
      const path = outside ? hollow : solid;
      path.moveTo(x - 4.5, KEYS_MIDDLE);
      path.lineTo(x, KEYS_MIDDLE - 4.5);
      path.lineTo(x + 4.5, KEYS_MIDDLE);
      path.lineTo(x, KEYS_MIDDLE + 4.5);
      path.closePath();
    }
  }
  Object.assign(ctx, { strokeStyle: theme.text, lineWidth: 1 });
  ctx.fill(solid);
  ctx.stroke(solid);
  ctx.fillStyle = theme.surface;
  ctx.fill(hollow);
  ctx.stroke(hollow);
}
