"""Tracks laid out frame by frame, as most formats want them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from annotator_app.core.formats.building import FILLED, closed
from annotator_app.core.formats.writing import LabelledVideo
from annotator_app.core.geometry import Ring
from annotator_app.core.labels import Boxes, Outline, Track

FRAMES_AT_ONCE = 500


def box_rows(track: Track, frame_count: int) -> tuple[Boxes, np.ndarray]:
    """A row for every frame of the track's life, outside ones too, and which are key frames.

    A track that has only outlines gives their bounds.
    """
    keys = track.boxes
    if not len(keys):
        ranges = track.visible_ranges(frame_count)
        keys = track.boxes_at([f for start, end in ranges for f in range(start, end + 1)])
        drawn = np.isin(keys.frames, [outline.frame for outline in track.outlines])
        keys.rows["source"][~drawn] = FILLED
        keys = closed(keys)
        keys = keys[keys.frames < frame_count]
    if not len(keys):
        return keys, np.zeros(0, bool)
    frames = np.arange(keys.frames[0], keys.frames[-1] + 1 if keys.outside[-1] else frame_count)
    rows = keys.rows[np.searchsorted(keys.frames, frames, side="right") - 1]
    is_key = rows["frame"] == frames
    rows["frame"] = frames
    for side, column in enumerate(keys.xyxy.T):
        rows["xyxy"][:, side] = np.interp(frames, keys.frames, column)
    return Boxes(rows), is_key


def action_texts(track: Track, frames: np.ndarray, template: str, escape: Any) -> list[bytes]:
    """For each frame, `template` filled with its action; empty where that is unknown."""
    column = [b""] * len(frames)
    for span in track.actions:
        first, last = np.searchsorted(frames, [span.start, span.end + 1]).tolist()
        column[first:last] = [template.format(escape(span.action)).encode()] * (last - first)
    return column


def bridged(rings: list[Ring]) -> Ring:
    """One ring with the same even-odd fill: each hole hangs on a cut of no width."""
    if len(rings) == 1:
        return rings[0]
    start = rings[0][:1]
    return np.concatenate([piece for ring in rings for piece in (ring, ring[:1], start)])


@dataclass
class Sighting:
    """One actor on one frame. `hints` go beside a shape, so that it reads back as it was."""

    track: Track
    frame: int
    box: list[float] | None = None
    box_hints: dict[str, Any] | None = None
    outline: Outline | None = None
    outline_hints: dict[str, Any] | None = None


def frames_to_write(video: LabelledVideo, interpolate: bool) -> list[int]:
    """Labelled frames, and those with a box or a drawn outline; blended outlines on request."""
    wanted = np.zeros(video.frame_count, bool)
    wanted[video.labelling.labelled_frames] = True
    for track in video.labelling.tracks:
        counted = track if interpolate else Track(track.id, track.actor, boxes=track.boxes)
        for start, end in counted.visible_ranges(video.frame_count):
            wanted[start : end + 1] = True
        wanted[[key.frame for key in track.outlines if not key.outside]] = True
    return np.flatnonzero(wanted).tolist()


def lacks_frames(video: LabelledVideo) -> str | None:
    return None if frames_to_write(video, False) else "It has no shape and no labelled frame."


def sightings(video: LabelledVideo, frames: list[int]) -> Iterator[tuple[int, list[Sighting]]]:
    """Each of `frames`, with what is seen on it, back to front."""
    lives = [(track, track.visible_ranges(video.frame_count)) for track in video.labelling.tracks]
    for start in range(0, len(frames), FRAMES_AT_ONCE):
        batch = frames[start : start + FRAMES_AT_ONCE]
        seen = defaultdict(list)
        for track, ranges in lives:
            if ranges and ranges[0][0] <= batch[-1] and ranges[-1][1] >= batch[0]:
                for sighting in track_sightings(track, batch):
                    seen[sighting.frame].append(sighting)
        yield from ((frame, seen[frame]) for frame in batch)


def track_sightings(track: Track, frames: list[int]) -> list[Sighting]:
    seen: dict[int, Sighting] = {}
    boxes, keys = track.boxes.at(frames), set(track.boxes.frames.tolist())
    columns = boxes.frames.tolist(), boxes.xyxy.round(3).tolist(), boxes.occluded.tolist()
    for frame, xyxy, occluded in zip(*columns, strict=True):
        seen[frame] = Sighting(track, frame, xyxy, _hints(track, frame, occluded, frame in keys))
    keys = {key.frame for key in track.outlines}
    ending = {key.frame for key, after in pairwise(track.outlines) if key.parts and after.outside}
    for outline in track.outlines_at(frames):
        frame = outline.frame
        sighting = seen.setdefault(frame, Sighting(track, frame))
        sighting.outline = outline
        sighting.outline_hints = _hints(track, frame, outline.occluded, frame in keys)
        if frame in ending:
            sighting.outline_hints["ends"] = True
    return list(seen.values())


def _hints(track: Track, frame: int, occluded: bool, key: bool) -> dict[str, Any]:
    action = track.action_at(frame)
    return ({"action": action} if action else {}) | {"occluded": occluded, "keyframe": key}
