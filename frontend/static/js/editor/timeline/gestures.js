/** What a press on the timeline takes hold of: the playhead, a stretch, or an action's span. */
import { LANE, SPAN_HEIGHT, SPAN_TOP } from "../../canvas/lanes.js";
import { clamp } from "../../model/geometry.js";
import { keyFrames } from "../../model/keys.js";
import { moveSpan } from "../../model/spans.js";
import { framesToLabel } from "../commands/moving.js";
/** @import {Span, Stretch, Track} from "../../model/types.js" */
/** @import {Editor} from "../editor.js" */
/** @import {Axis} from "./axis.js" */

/**
 * @typedef {object} Gesture
 * @property {string} cursor
 * @property {(x: number) => Track | void} drag  Gives the track as it would be, if it changes one.
 * @property {() => void} click
 */

const REACH = 5;

/** @param {Editor} editor @param {Axis} axis @param {number} x
 * @param {number} y  From the top of the first lane; negative on the ruler.
 * @param {boolean} shift @returns {Gesture} */
export function gestureAt(editor, axis, x, y, shift) {
  const track = y < 0 ? undefined : editor.doc.tracks[Math.floor(y / LANE)];
  const from = axis.frameAt(x);
  const marks = track ? keyFrames(track) : framesToLabel(editor);
  const gap = (/** @type {number} */ frame) => Math.abs(axis.x(frame + 0.5) - x);
  const mark = marks.filter((frame) => gap(frame) <= REACH).sort((a, b) => gap(a) - gap(b))[0];
  const click = () => {
    if (track) editor.select(track.id);
    editor.seek(mark ?? from);
  };
  if (shift) {
    /** @param {number} to */
    const drag = (to) => {
      if (track) editor.select(track.id);
      editor.range = [Math.min(from, axis.frameAt(to)), Math.max(from, axis.frameAt(to))];
    };
    return { cursor: "text", click, drag };
  }
  const onSpans = track && editor.canChange(track) && y % LANE <= SPAN_TOP + SPAN_HEIGHT;
  const held = onSpans && spanGesture(editor, axis, track, x);
  if (held) return { ...held, click };
  return { cursor: mark === undefined ? "default" : "pointer", click, drag: (to) => editor.seek(axis.frameAt(to)) };
}

/** Dragging an end shows the frame under it, so that it can be put on the very frame.
 * @param {Editor} editor @param {Axis} axis @param {Track} track @param {number} x
 * @returns {Omit<Gesture, "click"> | undefined} */
function spanGesture(editor, axis, track, x) {
  const { first, last } = editor.player;
  /** @param {Span} span @param {number} slack */
  const covers = ({ start, end }, slack) => x >= axis.x(start) - slack && x < axis.x(end + 1) + slack;
  const span = track.actions.find((s) => covers(s, 0)) ?? track.actions.find((s) => covers(s, REACH));
  if (!span) return undefined;
  const [toStart, toEnd] = [x - axis.x(span.start), axis.x(span.end + 1) - x];
  const grip = Math.min(toStart, toEnd) > REACH ? "whole" : toStart < toEnd ? "start" : "end";
  /** @param {number} to @returns {Stretch} */
  const ends = (to) => {
    const edge = Math.round(axis.position(to));
    if (grip === "start") return [clamp(edge, first, span.end), span.end];
    if (grip === "end") return [span.start, clamp(edge - 1, span.start, last)];
    const by = clamp(Math.round((to - x) / axis.cell), first - span.start, last - span.end);
    return [span.start + by, span.end + by];
  };
  return {
    cursor: grip === "whole" ? "grab" : "col-resize",
    drag(to) {
      const stretch = ends(to);
      editor.select(track.id);
      editor.seek(stretch[grip === "end" ? 1 : 0]);
      return { ...track, actions: moveSpan(track.actions, span, stretch) };
    },
  };
}
