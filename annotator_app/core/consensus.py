"""Merge several labellings of one video into what most of them say.

Ties keep things: an actor that half of the labellings have stays, for a reviewer to judge. A tie
between labels goes to the earliest labelling.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from annotator_app.core import geometry
from annotator_app.core.grouping import Group, group_tracks
from annotator_app.core.labels import ActionSpan, Boxes, Labelling, Outline, Track
from annotator_app.core.labels.checks import Extent
from annotator_app.core.labels.patches import window_around
from annotator_app.core.labels.track import joined

GROUPING = 0.2  # Its usual share of the time.
TOLERANCE = 0.7  # Pixels by which a merged polygon may leave the merged mask.


def consensus(
    labellings: Sequence[Labelling],
    video: Extent,
    progress: Callable[[float], None] = lambda share: None,
) -> Labelling:
    groups = group_tracks(labellings, video, lambda share: progress(GROUPING * share))
    groups = [g for g in groups if 2 * len(g) >= len(labellings)]
    tracks: list[Track] = []

    def report(done: float) -> None:
        progress(GROUPING + (1 - GROUPING) * done / len(groups))

    for done, group in enumerate(groups):
        report(done)
        outlines = []
        for outline in _merged_outlines(group, labellings, video):
            report(done + outline.frame / video.frame_count)
            outlines.append(outline)
        members = list(group.values())
        actor = Counter(track.actor for track in members).most_common(1)[0][0]
        # An action that suits the losing class might not make a valid pair with the winner.
        actions = _vote_actions([track for track in members if track.actor == actor])
        track = Track(len(tracks) + 1, actor, actions, outlines, _merge_boxes(members))
        if track.visible_ranges(video.frame_count):
            tracks.append(track)
    votes = Counter(frame for labelling in labellings for frame in labelling.labelled_frames)
    return Labelling(
        tracks, sorted(f for f, count in votes.items() if 2 * count >= len(labellings))
    )


def _vote_actions(tracks: list[Track]) -> list[ActionSpan]:
    edges = {edge for track in tracks for s in track.actions for edge in (s.start, s.end + 1)}
    spans = []
    for start, stop in pairwise(sorted(edges)):
        votes = Counter(filter(None, (track.action_at(start) for track in tracks)))
        spans += [ActionSpan(start, stop - 1, action) for action, _ in votes.most_common(1)]
    return joined(spans)


def _merge_boxes(tracks: list[Track]) -> Boxes:
    """The median box, on every key frame, and on each frame before someone comes or goes."""
    keys = [track.boxes for track in tracks if len(track.boxes)]
    if not keys:
        return Boxes()
    turns = [boxes.frames[np.diff(boxes.outside, prepend=True)] - 1 for boxes in keys]
    frames = np.unique(np.concatenate([*(boxes.frames for boxes in keys), *turns]).clip(0))
    xyxy = np.full((len(keys), len(frames), 4), np.nan)
    occluded = np.zeros(len(frames))
    for row, boxes in zip(xyxy, keys, strict=True):
        seen = boxes.at(frames)
        places = np.searchsorted(frames, seen.frames)
        row[places] = seen.xyxy
        occluded[places] += seen.occluded
    votes = np.isfinite(xyxy[..., 0]).sum(axis=0)
    inside = 2 * votes >= len(keys)
    kept = inside | np.diff(inside, prepend=False)
    medians = np.nanmedian(xyxy[:, inside], axis=0)
    last_inside = (np.cumsum(inside) - 1)[kept]
    return Boxes.of(frames[kept], medians[last_inside], (2 * occluded > votes)[kept], ~inside[kept])


def _merged_outlines(
    group: Group, labellings: Sequence[Labelling], video: Extent
) -> Iterator[Outline]:
    frames = sorted({key.frame for track in group.values() for key in track.outlines})
    seen = {n: {o.frame: o for o in track.outlines_at(frames)} for n, track in group.items()}
    outline = None
    for frame in frames:
        outlines = [by_frame[frame] for by_frame in seen.values() if frame in by_frame]
        # Someone who never looked at this frame has no vote on it.
        against = sum(
            frame in labellings[n].labelled_frames or _is_marked_outside(track, frame)
            for n, track in group.items()
            if frame not in seen[n]
        )
        was_seen = outline is not None
        outline = _median_outline(outlines, video) if len(outlines) >= max(against, 1) else None
        if outline or was_seen:
            yield outline or Outline(frame, outside=True)


def _is_marked_outside(track: Track, frame: int) -> bool:
    keys_so_far = bisect_right(track.outlines, frame, key=attrgetter("frame"))
    return keys_so_far > 0 and track.outlines[keys_so_far - 1].outside


def _median_outline(outlines: list[Outline], video: Extent) -> Outline | None:
    """The pixels that most outlines cover. Where the vote is tied, the edge runs halfway."""
    if len(outlines) == 1:
        return outlines[0]
    window = window_around(outlines, video)
    depths = [_depth(outline.to_mask(video.width, video.height)[window]) for outline in outlines]
    ranked = np.sort(depths, axis=0)
    inside = ranked[(len(ranked) - 1) // 2] + ranked[len(ranked) // 2] > 0  # Twice the median.
    frame, occluded = outlines[0].frame, 2 * sum(o.occluded for o in outlines) > len(outlines)
    if not inside.any():
        return None
    if all(o.parts for o in outlines) and (parts := geometry.trace(inside, TOLERANCE)):
        corner = window[1].start, window[0].start
        moved = [[ring + corner for ring in rings] for rings in parts]
        return Outline(frame, moved, occluded=occluded)
    mask = np.zeros((video.height, video.width), dtype=bool)
    mask[window] = inside
    return Outline(frame, mask=geometry.RunLengths.encode(mask), occluded=occluded)


def _depth(mask: geometry.Mask) -> NDArray[np.float32]:
    """Each pixel's distance from the mask's edge, negative outside."""
    import cv2

    inside, outside = (
        cv2.distanceTransform(m.astype(np.uint8), cv2.DIST_L2, 3) for m in (mask, ~mask)
    )
    return np.clip(inside - outside, -1e4, 1e4)
