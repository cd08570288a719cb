"""One actor through a video, and what is seen of it on any frame."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter

import numpy as np
from numpy.typing import ArrayLike

from annotator_app.core import geometry
from annotator_app.core.batching import batched
from annotator_app.core.geometry.boxes import box_area
from annotator_app.core.labels.keyframes import SOURCES, Boxes, Outline, OutlineRun

BLENDS_AT_ONCE = 32  # Of the largest outlines, these take 20 MB.


@dataclass(frozen=True, order=True)
class ActionSpan:
    """An action over a range of frames, both ends included."""

    start: int
    end: int
    action: str


@dataclass(eq=False)
class Track:
    """`actions` and `outlines` are in frame order. An empty `actor` is one not named yet."""

    id: int
    actor: str
    actions: list[ActionSpan] = field(default_factory=list)
    outlines: list[Outline] = field(default_factory=list)
    boxes: Boxes = field(default_factory=Boxes)

    def action_at(self, frame: int) -> str | None:
        """The action on a frame. None means unknown, which is never the action `none`."""
        index = bisect_right(self.actions, frame, key=attrgetter("start")) - 1
        return (
            self.actions[index].action if index >= 0 and frame <= self.actions[index].end else None
        )

    def while_present(self, frames: Sequence[int]) -> Sequence[int]:
        """Of frames in order, those from its first key frame until it has left for good."""
        keys: list[float] = [key.frame for key in self.outlines[:1] + self.outlines[-1:]]
        if len(self.boxes):
            last = self.boxes.frames[-1] if self.boxes.outside[-1] else math.inf
            keys += [self.boxes.frames[0], last]
        if not keys:
            return []
        return frames[bisect_left(frames, min(keys)) : bisect_right(frames, max(keys))]

    def outline_at(self, frame: int) -> Outline | None:
        return next(self.outlines_at([frame]), None)

    def outlines_at(self, frames: Iterable[int]) -> Iterator[Outline]:
        """The outlines seen on these frames. Frames on which nothing is seen are left out."""
        for run in self.outline_runs(frames):
            yield from run.outlines()

    def outline_runs(self, frames: Iterable[int]) -> Iterator[OutlineRun]:
        """As `outlines_at`, with the frames between two key frames worked out together.

        A polygon blends into the next polygon, and holds still up to an outside key frame that
        has no shape. A mask is seen on its own frame alone. Nothing follows the last key frame.
        """
        for (index, is_key), group in groupby(frames, self._key_before):
            if index < 0 or (key := self.outlines[index]).outside:
                continue
            if is_key:
                yield OutlineRun(key, list(group))
            elif following := self._continues_to(index):
                yield from _runs_between(key, following, group)

    def _key_before(self, frame: int) -> tuple[int, bool]:
        """The place of the last key outline up to a frame, and whether it is on that frame."""
        index = bisect_right(self.outlines, frame, key=attrgetter("frame")) - 1
        return index, index >= 0 and self.outlines[index].frame == frame

    def _continues_to(self, index: int) -> Outline | None:
        """The key frame up to which outline `index` stays in view, if it outlasts its frame."""
        if index + 1 == len(self.outlines):
            return None
        key, following = self.outlines[index : index + 2]
        return None if key.mask or following.mask else following

    def boxes_at(self, frames: ArrayLike) -> Boxes:
        """The track's boxes on these frames or, if it has none at all, its outlines' bounds."""
        if len(self.boxes):
            return self.boxes.at(frames)
        seen, bounds, flags = [], [np.zeros((0, 4))], []
        for run in self.outline_runs(np.atleast_1d(frames).tolist()):
            seen += run.frames
            bounds.append(run.bounds())
            flags.append((run.key.occluded, SOURCES.index(run.key.source), len(run.frames)))
        occluded, source, lengths = np.array(flags, int).reshape(-1, 3).T
        return Boxes.of(
            seen, np.concatenate(bounds), occluded.repeat(lengths), source=source.repeat(lengths)
        )

    def visible_ranges(self, frame_count: int) -> list[tuple[int, int]]:
        """The unbroken stretches, ends included, in which a box or an outline is seen."""
        ranges = self.boxes.visible_ranges(frame_count)
        for index, key in enumerate(self.outlines):
            if not key.outside:
                following = self._continues_to(index)
                ranges.append((key.frame, following.frame - 1 if following else key.frame))
        unbroken: list[tuple[int, int]] = []
        for start, end in sorted(ranges):
            if unbroken and start <= unbroken[-1][1] + 1:
                unbroken[-1] = unbroken[-1][0], max(end, unbroken[-1][1])
            else:
                unbroken.append((start, end))
        return unbroken

    def stretches(self, frame_count: int) -> list[ActionSpan]:
        """The actor-action tracks: one action each, in view without a break."""
        spans = joined(self.actions)
        found = []
        for start, end in self.visible_ranges(frame_count) if spans else []:
            first = max(bisect_right(spans, start, key=attrgetter("start")) - 1, 0)
            last = bisect_right(spans, end, key=attrgetter("start"))
            found += [
                ActionSpan(max(start, span.start), min(end, span.end), span.action)
                for span in spans[first:last]
                if span.end >= start
            ]
        return found

    def mean_area(self) -> float:
        """The mean size, in pixels, of the key outlines or else of the key boxes."""
        sizes = [key.area() for key in self.outlines if not key.outside]
        sizes = sizes or box_area(self.boxes.xyxy[~self.boxes.outside]).tolist()
        return sum(sizes) / max(len(sizes), 1)


def _runs_between(key: Outline, following: Outline, frames: Iterator[int]) -> Iterator[OutlineRun]:
    if not following.parts:
        yield OutlineRun(key, list(frames))
        return
    matched = geometry.match(key.parts, following.parts)
    for some in batched(frames, BLENDS_AT_ONCE):
        shares = [(frame - key.frame) / (following.frame - key.frame) for frame in some]
        yield OutlineRun(key, some, geometry.blend(*matched, shares))


def joined(spans: Iterable[ActionSpan]) -> list[ActionSpan]:
    """Spans in order, with those of one action that touch or overlap made one."""
    result: list[ActionSpan] = []
    for span in sorted(spans):
        if result and result[-1].action == span.action and span.start <= result[-1].end + 1:
            result[-1] = ActionSpan(result[-1].start, max(span.end, result[-1].end), span.action)
        else:
            result.append(span)
    return result
