"""One actor through a video, and what is seen of it on any frame."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from operator import attrgetter

import numpy as np
from numpy.typing import ArrayLike

from annotator_app.core import geometry
from annotator_app.core.geometry.boxes import box_area
from annotator_app.core.labels.keyframes import SOURCES, Boxes, Outline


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

    def outline_at(self, frame: int) -> Outline | None:
        return next(self.outlines_at([frame]), None)

    def outlines_at(self, frames: Iterable[int]) -> Iterator[Outline]:
        """The outlines seen on these frames. Frames on which nothing is seen are left out.

        A polygon blends into the next polygon, and holds still up to an outside key frame that
        has no shape. A mask is seen on its own frame alone. Nothing follows the last key frame.
        """
        matched_index, matched = -1, (geometry.Parts(), geometry.Parts())
        for frame in frames:
            index = bisect_right(self.outlines, frame, key=attrgetter("frame")) - 1
            if index < 0 or (key := self.outlines[index]).outside:
                continue
            if key.frame == frame:
                yield key
            elif (following := self._continues_to(index)) is None:
                continue
            elif not following.parts:
                yield key.on(frame)
            else:
                if matched_index != index:
                    matched_index, matched = index, geometry.match(key.parts, following.parts)
                share = (frame - key.frame) / (following.frame - key.frame)
                yield replace(key, frame=frame, parts=geometry.blend(*matched, share))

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
        seen = list(self.outlines_at(np.atleast_1d(frames).tolist()))
        return Boxes.of(
            [outline.frame for outline in seen],
            [outline.bounds() for outline in seen],
            occluded=[outline.occluded for outline in seen],
            source=[SOURCES.index(outline.source) for outline in seen],
        )

    def visible_ranges(self, frame_count: int) -> list[tuple[int, int]]:
        """The unbroken stretches, ends included, in which a box or an outline is seen."""
        frames = self.boxes.frames
        ends = np.append(frames[1:] - 1, frame_count - 1)[: len(frames)]
        turns = np.flatnonzero(np.diff(~self.boxes.outside, prepend=False, append=False))
        ranges = list(zip(frames[turns[::2]].tolist(), ends[turns[1::2] - 1].tolist(), strict=True))
        for index, key in enumerate(self.outlines):
            if not key.outside:
                following = self._continues_to(index)
                ranges.append((key.frame, following.frame - 1 if following else key.frame))
        return [(s.start, s.end) for s in joined(ActionSpan(*ends, "") for ends in ranges)]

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


def joined(spans: Iterable[ActionSpan]) -> list[ActionSpan]:
    """Spans in order, with those of one action that touch or overlap made one."""
    result: list[ActionSpan] = []
    for span in sorted(spans):
        if result and result[-1].action == span.action and span.start <= result[-1].end + 1:
            result[-1] = ActionSpan(result[-1].start, max(span.end, result[-1].end), span.action)
        else:
            result.append(span)
    return result
