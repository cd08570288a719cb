"""Tracks laid out frame by frame, as most formats want them."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter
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
        drawn = {outline.frame for outline in track.outlines}
        keys.rows["source"][[frame not in drawn for frame in keys.frames.tolist()]] = FILLED
        keys = closed(keys)
        keys = keys[keys.frames < frame_count]
    if not len(keys):
        return keys, np.zeros(0, bool)
    frames = np.arange(keys.frames[0], keys.frames[-1] + 1 if keys.outside[-1] else frame_count)
    if len(frames) == len(keys):
        return keys, np.ones(len(keys), bool)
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
    """One ring, or stack, with the same even-odd fill: each hole hangs on a cut of no width."""
    if len(rings) == 1:
        return rings[0]
    start = rings[0][..., :1, :]
    pieces = [piece for ring in rings for piece in (ring, ring[..., :1, :], start)]
    return np.concatenate(pieces, axis=-2)


@dataclass(slots=True)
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
    labelling = video.labelling
    is_seen = labelling.labelled_frames or any(
        not track.boxes.outside.all() or not all(key.outside for key in track.outlines)
        for track in labelling.tracks
    )
    return None if is_seen else "It has no shape and no labelled frame."


def sightings(video: LabelledVideo, frames: list[int]) -> Iterator[tuple[int, list[Sighting]]]:
    """Each of `frames`, with what is seen on it, back to front."""
    batches = defaultdict(list)
    for track in video.labelling.tracks:
        life = places_in_life(track, frames, video.frame_count)
        for start in range(life.start - life.start % FRAMES_AT_ONCE, life.stop, FRAMES_AT_ONCE):
            own = frames[max(start, life.start) : min(start + FRAMES_AT_ONCE, life.stop)]
            batches[start].append((track, own))
    for start in video.paced(range(0, len(frames), FRAMES_AT_ONCE)):
        seen = defaultdict(list)
        for track, own in batches.pop(start, []):
            for sighting in track_sightings(track, own):
                seen[sighting.frame].append(sighting)
        yield from ((frame, seen[frame]) for frame in frames[start : start + FRAMES_AT_ONCE])


def places_in_life(track: Track, frames: list[int], frame_count: int) -> range:
    """The places in `frames` from where a track first comes into view to where it last is."""
    if not (ranges := track.visible_ranges(frame_count)):
        return range(0)
    return range(bisect_left(frames, ranges[0][0]), bisect_right(frames, ranges[-1][1]))


def track_sightings(track: Track, frames: list[int]) -> list[Sighting]:
    seen: dict[int, Sighting] = {}
    if len(boxes := track.boxes.at(frames)):
        keys = track.boxes.frames
        is_key = keys[np.searchsorted(keys, boxes.frames, side="right") - 1] == boxes.frames
        columns = boxes.frames, boxes.xyxy.round(3), boxes.occluded, is_key
        for frame, xyxy, *flags in zip(*(column.tolist() for column in columns), strict=True):
            seen[frame] = Sighting(track, frame, xyxy, _hints(track, frame, *flags))
    for run in track.outline_runs(frames) if track.outlines else ():
        for outline in run.outlines():
            frame = outline.frame
            sighting = seen.setdefault(frame, Sighting(track, frame))
            sighting.outline = outline
            sighting.outline_hints = _hints(track, frame, outline.occluded, outline is run.key)
            if outline is run.key and outline.parts and _ends_outside(track, frame):
                sighting.outline_hints["ends"] = True
    return list(seen.values())


def _ends_outside(track: Track, frame: int) -> bool:
    after = bisect_right(track.outlines, frame, key=attrgetter("frame"))
    return after < len(track.outlines) and track.outlines[after].outside


def _hints(track: Track, frame: int, occluded: bool, key: bool) -> dict[str, Any]:
    action = track.action_at(frame)
    return ({"action": action} if action else {}) | {"occluded": occluded, "keyframe": key}
