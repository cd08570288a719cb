/** Action spans: in order, never overlapping, and joined where equal actions touch. */
/** @import {Span, Stretch} from "./types.js" */

/** Gives a stretch one action, or none, over whatever it had.
 * @param {Span[]} spans @param {Stretch} stretch @param {string | null} action */
export function paint(spans, [start, end], action) {
  const pieces = spans.flatMap((span) => [
    { ...span, end: Math.min(span.end, start - 1) },
    { ...span, start: Math.max(span.start, end + 1) },
  ]);
  if (action !== null) pieces.push({ start, end, action });
  /** @type {Span[]} */
  const joined = [];
  for (const span of pieces.filter((s) => s.start <= s.end).sort((a, b) => a.start - b.start)) {
    const previous = joined.at(-1);
    if (previous?.action === span.action && previous.end + 1 === span.start) previous.end = span.end;
    else joined.push(span);
  }
  return joined;
}

/** From a frame up to the next change of action: what a key pressed on that frame labels.
 * @param {Span[]} spans @param {number} frame @param {number} last @returns {Stretch} */
export function untilNextChange(spans, frame, last) {
  const span = spans.find(({ end }) => end >= frame);
  if (!span) return [frame, last];
  return [frame, Math.min(last, span.start > frame ? span.start - 1 : span.end)];
}

/** Gives a span new ends. A neighbour that touched the one end that moved goes on touching it.
 * @param {Span[]} spans @param {Span} span @param {Stretch} stretch */
export function moveSpan(spans, span, [start, end]) {
  const before = end === span.end && spans.find((other) => other.end + 1 === span.start);
  const after = start === span.start && spans.find((other) => other.start - 1 === span.end);
  const vacated = paint(spans, [span.start, span.end], (before || after || { action: null }).action);
  return paint(vacated, [start, end], span.action);
}
