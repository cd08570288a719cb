"""Cutting a long video into overlapping segments, and stitching their tracks back together.

As in VATIC, neighbouring segments share some frames, and two tracks are one actor when their
boxes agree there. Each segment then speaks for its own half of the shared frames.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from annotator_app.core.agreement import best_pairs
from annotator_app.core.geometry.boxes import box_iou
from annotator_app.core.labels import ActionSpan, Boxes, Labelling, Track
from annotator_app.core.labels.track import joined

Span = tuple[int, int]
"""A first and a last frame, both included."""

LEAST_MATCH = 0.3
"""The mean IoU over the shared frames from which two tracks are one actor."""


def segments(frame_count: int, length: int, overlap: int) -> list[Span]:
    """The fewest segments of at most `length` frames, all about as long as each other."""
    if frame_count <= length:
        return [(0, frame_count - 1)]
    count = -(-(frame_count - overlap) // (length - overlap))
    starts = [k * (frame_count - overlap) // count for k in range(count + 1)]
    return [(start, following + overlap - 1) for start, following in pairwise(starts)]


def tracks_within(labelling: Labelling, span: Span, frame_count: int) -> Labelling:
    """The boxes and actions of these frames alone. No actor is in view outside them."""
    tracks = [_cut(track, span, frame_count) for track in labelling.tracks]
    return Labelling([track for track in tracks if not track.boxes.outside.all()])


def outlines_on(labelling: Labelling, frames: Sequence[int]) -> Labelling:
    """The outlines of these frames alone, which count as labelled."""
    tracks = [
        Track(track.id, track.actor, track.actions, list(track.outlines_at(frames)))
        for track in labelling.tracks
    ]
    return Labelling([track for track in tracks if track.outlines], list(frames))


def stitch(pieces: Sequence[tuple[Span, Labelling]], frame_count: int) -> Labelling:
    """One labelling from those of overlapping segments, given in order."""
    spans = [span for span, _ in pieces]
    middles = [(left[1] + right[0] + 1) // 2 for left, right in pairwise(spans)]
    cuts = [spans[0][0], *middles, spans[-1][1] + 1]
    chains: list[list[Track]] = []
    previous: list[list[Track]] = []
    for index, (span, labelling) in enumerate(pieces):
        earlier = pieces[index - 1][1].tracks if index else []
        matches = match_tracks(earlier, labelling.tracks, (span[0], spans[index - 1][1]))
        current = [
            previous[matches[k]] if k in matches else [] for k in range(len(labelling.tracks))
        ]
        for chain, track in zip(current, labelling.tracks, strict=True):
            if not chain:
                chains.append(chain)
            chain.append(_cut(track, (cuts[index], cuts[index + 1] - 1), frame_count))
        previous = current
    tracks = [track for track in map(_join, chains) if not track.boxes.outside.all()]
    return Labelling([replace(track, id=number) for number, track in enumerate(tracks, 1)])


def match_tracks(left: Sequence[Track], right: Sequence[Track], shared: Span) -> dict[int, int]:
    """For each position in `right` that continues a track, that track's position in `left`.

    Tracks are paired by mean IoU, the best pair first. A frame on which only one of the two
    is in view counts as 0.
    """
    if not left or not right:
        return {}
    first, second = _dense(left, shared)[:, None], _dense(right, shared)[None]
    either = np.count_nonzero(first.any(axis=-1) | second.any(axis=-1), axis=-1)
    scores = box_iou(first, second).sum(axis=-1) / np.maximum(either, 1)
    scores *= np.array([[a.actor == b.actor for b in right] for a in left])
    return {column: row for row, column in best_pairs(scores, LEAST_MATCH)}


def _dense(tracks: Sequence[Track], span: Span) -> np.ndarray:
    """Boxes as (track, frame, 4), all zero where a track is out of view."""
    frames = np.arange(span[0], span[1] + 1)
    boxes = np.zeros((len(tracks), len(frames), 4))
    for row, track in zip(boxes, tracks, strict=True):
        seen = track.boxes.at(frames)
        row[seen.frames - span[0]] = seen.xyxy
    return boxes


def _cut(track: Track, span: Span, frame_count: int) -> Track:
    first, last = span
    keys = track.boxes
    rows = [keys.at(span).rows, keys[(keys.frames >= first) & (keys.frames <= last)].rows]
    if len(leaving := keys.at(last)) and last + 1 < frame_count:
        rows.append(Boxes.of([last + 1], leaving.xyxy, outside=True).rows)
    actions = [
        ActionSpan(max(action.start, first), min(action.end, last), action.action)
        for action in track.actions
        if action.start <= last and action.end >= first
    ]
    return Track(track.id, track.actor, actions, boxes=_merged(rows))


def _join(chain: Sequence[Track]) -> Track:
    actions = joined(action for track in chain for action in track.actions)
    return Track(0, chain[0].actor, actions, boxes=_merged([track.boxes.rows for track in chain]))


def _merged(rows: Sequence[np.ndarray]) -> Boxes:
    """Key frames in order. Where a frame is given twice, the later entry wins."""
    latest_first = np.concatenate(rows)[::-1]
    return Boxes(latest_first[np.unique(latest_first["frame"], return_index=True)[1]])
