"""Which frames one run of the tracker may write, and from which key frames."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from annotator_app.core.errors import InputError
from annotator_app.core.labels import SOURCES, Track

Kind = Literal["boxes", "polygons"]
REACH = 300  # frames tracked past the current one in one run


@dataclass(frozen=True)
class Mark:
    """A frame on which the track has a key, or on which a person has said that it has no shape."""

    frame: int
    tracked: bool = False  # made by the tracker, which may therefore replace it
    empty: bool = False


@dataclass(frozen=True)
class Leg:
    """From the shape on frame `start` to frame `end`, which may lie before it.

    A closed leg ends on a key frame, and fills the frames between. An open one fills `end` too.
    """

    start: int
    end: int
    closed: bool

    @property
    def steps(self) -> int:
        return abs(self.end - self.start)

    @property
    def frames(self) -> range:
        direction = 1 if self.end > self.start else -1
        return range(self.start + direction, self.end + direction * (not self.closed), direction)


def marks_of(track: Track, kind: Kind, complete: Sequence[int] = ()) -> list[Mark]:
    """A frame that was called complete is a person's work too, whoever drew the shape on it."""
    if kind == "polygons":
        keys = [(key.frame, key.source, key.outside) for key in track.outlines]
        shown = {outline.frame for outline in track.outlines_at(complete)}
    else:
        rows = track.boxes.rows[["frame", "source", "outside"]].tolist()
        keys = [(frame, SOURCES[source], outside) for frame, source, outside in rows]
        shown = set(track.boxes.at(complete).frames.tolist())
    marks = {n: Mark(n, source == "tracker" and not gone, gone) for n, source, gone in keys}
    returns = (after[0] for before, after in pairwise(keys) if before[2])
    marks |= {n - 1: Mark(n - 1, empty=True) for n in returns}  # where an absence ends
    marks |= {n: Mark(n, empty=n not in shown) for n in complete}
    return [marks[n] for n in sorted(marks)]


def plan(marks: list[Mark], frame: int, frame_count: int, backward: bool = False) -> list[Leg]:
    """The legs from the actor's shape on `frame` onwards. None covers a key frame of a person's.

    The run starts on the key frame behind `frame`. If that is a correction to tracked frames, it
    starts one key frame earlier, since the correction improves the frames before it too.
    """
    if not backward:
        return _plan(marks, frame, frame_count - 1)
    mirrored = [replace(mark, frame=-mark.frame) for mark in reversed(marks)]
    return [Leg(-leg.start, -leg.end, leg.closed) for leg in _plan(mirrored, -frame, 0)]


def _plan(marks: list[Mark], frame: int, last: int) -> list[Leg]:
    fixed = [mark for mark in marks if not mark.tracked]
    behind = [mark for mark in fixed if frame - REACH <= mark.frame <= frame]
    start = behind[-1].frame if behind and not behind[-1].empty else frame
    legs = []
    if len(behind) > 1 and start == frame and not behind[-2].empty and not behind[-1].empty:
        before = behind[-2].frame
        if any(before < mark.frame < start for mark in marks):
            legs.append(Leg(before, start, closed=True))
    end = min(frame + REACH, last)
    for mark in (mark for mark in fixed if mark.frame > frame):
        if mark.empty:
            end = min(end, mark.frame - 1)
        if mark.empty or mark.frame > end:
            break
        legs.append(Leg(start, mark.frame, closed=True))
        start = mark.frame
    legs = [leg for leg in (*legs, Leg(start, end, closed=False)) if leg.frames]
    if not legs:
        raise InputError("There is no frame left to track in that direction.")
    return legs
