"""The labels of a stretch of a video, renumbered for a clip that starts there."""

import numpy as np

from annotator_app.core.labels import ActionSpan, Boxes, Labelling, Outline, Track


def cut_labelling(labelling: Labelling, start: int, end: int) -> Labelling:
    """What is seen from `start` to `end`, both included. Tracks keep their ids."""
    labelled = [frame for frame in labelling.labelled_frames if start <= frame <= end]
    tracks = []
    for track in labelling.tracks:
        cut = Track(
            track.id,
            track.actor,
            _cut_actions(track.actions, start, end),
            _cut_outlines(track, start, end, labelled),
            _cut_boxes(track.boxes, start, end),
        )
        never_drawn = not (track.outlines or len(track.boxes))
        if cut.outlines or len(cut.boxes) or (never_drawn and cut.actions):
            tracks.append(cut)
    return Labelling(tracks, [frame - start for frame in labelled])


def _cut_actions(spans: list[ActionSpan], start: int, end: int) -> list[ActionSpan]:
    return [
        ActionSpan(max(span.start, start) - start, min(span.end, end) - start, span.action)
        for span in spans
        if span.start <= end and span.end >= start
    ]


def _cut_outlines(track: Track, start: int, end: int, labelled: list[int]) -> list[Outline]:
    """A blend that is cut through would match its vertices afresh, so what it showed at the cut
    and on labelled frames becomes key frames."""
    keys = {key.frame: key for key in track.outlines if start <= key.frame <= end}
    first, last = min(keys, default=end), max(keys, default=start)
    pinned = {start, end, *(frame for frame in labelled if not first < frame < last)}
    keys |= {outline.frame: outline for outline in track.outlines_at(sorted(pinned))}
    if all(key.outside for key in keys.values()):
        return []
    return [keys[frame].on(frame - start) for frame in sorted(keys)]


def _cut_boxes(boxes: Boxes, start: int, end: int) -> Boxes:
    """A box that is still moving at a cut gets a key frame there."""
    inside = boxes[(boxes.frames >= start) & (boxes.frames <= end)]
    cuts = [start, end] if (boxes.frames > end).any() else [start]
    rows = np.concatenate([inside.rows, boxes.at(np.setdiff1d(cuts, inside.frames)).rows])
    rows = rows[np.argsort(rows["frame"])]
    rows["frame"] -= start
    return Boxes() if rows["outside"].all() else Boxes(rows)
