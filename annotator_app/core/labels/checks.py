"""The rules that labels meet on their way in, by every route."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from annotator_app.core.errors import InputError, LimitError
from annotator_app.core.labels import wire
from annotator_app.core.labels.keyframes import Boxes, Outline
from annotator_app.core.labels.labelling import Labelling
from annotator_app.core.labels.track import Track
from annotator_app.core.labels.wire import check_track_count, reading
from annotator_app.core.taxonomy import Taxonomy

MAX_TRACKS = wire.MAX_TRACKS
MAX_VERTICES = 20_000  # In one outline.
MAX_COORDINATE = 1e6


class Extent(Protocol):
    """The size and length of a video. A `Video` row is one."""

    @property
    def width(self) -> int: ...
    @property
    def height(self) -> int: ...
    @property
    def frame_count(self) -> int: ...


def check_labelling(labelling: Labelling, video: Extent) -> None:
    """Refuse shapes and frame numbers that cannot be right. Names are `label_problems`' job."""
    check_track_count(len(labelling.tracks))
    for number, count in Counter(track.id for track in labelling.tracks).most_common(1):
        if count > 1:
            raise InputError(f"Two tracks have the id {number}.")
    with reading("labelled_frames"):
        check_frames(labelling.labelled_frames, video)
    for track in labelling.tracks:
        check_track(track, video)


def check_track(track: Track, video: Extent) -> None:
    with reading(f"Track {track.id}"):
        if track.id < 1:
            raise InputError("track ids start at 1.")
        _check_actions(track, video)
        check_frames([outline.frame for outline in track.outlines], video)
        for outline in track.outlines:
            with reading(f"frame {outline.frame}"):
                check_outline(outline, video)
        _check_boxes(track.boxes, video)


def check_frames(frames: ArrayLike, video: Extent) -> None:
    """Frame numbers must rise, and lie in the video."""
    numbers = np.asarray(frames)
    if not numbers.size:
        return
    if (repeats := numbers[1:][numbers[1:] <= numbers[:-1]]).size:
        raise InputError(f"frame {repeats[0]} is given twice.")
    for frame in numbers[0], numbers[-1]:
        if not 0 <= frame < video.frame_count:
            last = video.frame_count - 1
            raise InputError(f"frame {frame} is not in the video, whose frames are 0 to {last}.")


def check_outline(outline: Outline, video: Extent) -> None:
    if mask := outline.mask:
        if (mask.width, mask.height) != (video.width, video.height):
            sizes = f"{mask.width} x {mask.height}, the video {video.width} x {video.height}"
            raise InputError(f"the mask is {sizes}.")
        if min(mask.counts) < 0 or sum(mask.counts) != mask.width * mask.height or not mask.area:
            raise InputError("a mask's runs must fill the picture and cover at least one pixel.")
    elif not (outline.parts or outline.outside) or not all(outline.parts):
        raise InputError("an outline needs rings, parts or a mask.")
    rings = [ring for rings in outline.parts for ring in rings]
    if sum(map(len, rings)) > MAX_VERTICES:
        raise LimitError(f"an outline has at most {MAX_VERTICES:,} vertices.")
    for ring in rings:
        _check_coordinates(ring)
        if _distinct(ring[:3]) < 3 and _distinct(ring) < 3:
            raise InputError("a polygon needs at least three distinct points.")


def _distinct(points: NDArray[np.float64]) -> int:
    return len(set(map(tuple, points.tolist())))


def _check_actions(track: Track, video: Extent) -> None:
    for span in track.actions:
        if span.end < span.start:
            raise InputError(f"“{span.action}” ends on frame {span.end}, before it starts.")
        if not 0 <= span.start <= span.end < video.frame_count:
            check_frames(sorted({span.start, span.end}), video)
    for first, second in pairwise(track.actions):
        if second.start <= first.end:
            raise InputError(f"two actions are given for frame {second.start}.")


def _check_boxes(boxes: Boxes, video: Extent) -> None:
    if not len(boxes):
        return
    check_frames(boxes.frames, video)
    _check_coordinates(boxes.xyxy)
    flat = (boxes.xyxy[:, 2:] <= boxes.xyxy[:, :2]).any(axis=1) & ~boxes.outside
    if flat.any():
        raise InputError(f"the box on frame {boxes.frames[flat][0]} has no width or no height.")


def _check_coordinates(values: NDArray[np.float64]) -> None:
    if not (np.abs(values) <= MAX_COORDINATE).all():
        raise InputError(f"coordinates must be numbers within {MAX_COORDINATE:,.0f} pixels of 0.")


def label_problems(labelling: Labelling, taxonomy: Taxonomy) -> Iterator[str]:
    """Names that the taxonomy does not allow. A draft may keep them; finished work may not."""
    for track in labelling.tracks:
        if not track.actor:
            yield f"Track {track.id} has no actor yet."
        elif track.actor not in taxonomy.actors:
            yield f"Track {track.id}: “{track.actor}” is not an actor in this project."
        else:
            for action in dict.fromkeys(span.action for span in track.actions):
                if not taxonomy.pair(track.actor, action):
                    yield f"Track {track.id}: {track.actor}-{action} is not a valid pair."


def count_beyond_edge(labelling: Labelling, video: Extent) -> int:
    """How many key shapes reach past the picture. They are kept, and cut only in masks."""
    limit = np.array([video.width, video.height] * 2)
    total = 0
    for track in labelling.tracks:
        extents = [key.bounds() for key in track.outlines if key.parts and not key.outside]
        boxes = np.vstack([track.boxes.xyxy[~track.boxes.outside], *extents])
        total += int(((boxes < 0) | (boxes > limit)).any(axis=1).sum())
    return total
