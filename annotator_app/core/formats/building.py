"""Tracks put together from a file's rows, one shape at a time."""

from bisect import bisect_right
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from annotator_app.core.formats.found import END, NO_LABEL, Found, FoundTrack, FoundVideo
from annotator_app.core.formats.parsing import Place, flag
from annotator_app.core.geometry import Parts, Ring, RunLengths
from annotator_app.core.labels import SOURCES, ActionSpan, Boxes, Outline, Track
from annotator_app.core.labels.track import joined

FILLED = SOURCES.index("tracker")  # A row that the other tool filled in, and no person set.
TOLERANCE = 0.011  # Pixels. Files give two decimals, on key frames and between them.


class TrackBuilder:
    def __init__(self, found: Found, label: Any, place: Place, number: int) -> None:
        self.found, self.place, self.number = found, place, number
        self.label = NO_LABEL if label in (None, "") else str(label)
        self.boxes: dict[int, tuple[float, ...]] = {}
        self.outlines: dict[int, Outline] = {}
        self.actions: dict[int, str] = {}
        self.breaks: set[int] = set()  # frames whose outline does not last to the next one
        self.last = -1, place

    def add_box(
        self,
        place: Place,
        frame: int,
        xyxy: Sequence[float],
        occluded: bool = False,
        outside: bool = False,
        key: bool = True,
    ) -> None:
        if frame in self.boxes:
            raise place.error("this object already has a box on this frame")
        x1, y1, x2, y2 = xyxy
        self.boxes[frame] = (frame, x1, y1, x2, y2, occluded, outside, 0 if key else FILLED)
        if not outside:
            self._seen(place, frame)

    def add_rings(self, place: Place, frame: int, rings: list[Ring], **flags: Any) -> None:
        """Add polygons, whose union is the object. Those without area are reported."""
        parts: Parts = [[ring] for ring in rings if _has_area(ring)]
        self.found.skipped.add("Polygons with no area", place, len(rings) - len(parts))
        if parts:
            self._add_outline(place, Outline(frame, parts, **flags))

    def add_mask(self, place: Place, frame: int, mask: RunLengths, **flags: Any) -> None:
        if mask.area:
            self._add_outline(place, Outline(frame, mask=mask, **flags))
        else:
            self.found.skipped.add("Empty masks", place)

    def _add_outline(self, place: Place, outline: Outline) -> None:
        earlier = self.outlines.get(outline.frame)
        if earlier and not earlier.outside:
            outline = earlier if outline.outside else _union(earlier, outline)
        self.outlines[outline.frame] = outline
        if not outline.outside:
            self._seen(place, outline.frame)

    def _seen(self, place: Place, frame: int) -> None:
        if frame < 0:
            raise place.error("this frame comes before the format's first")
        if frame > self.last[0]:
            self.last = frame, place

    def take_hints(self, frame: int, hints: dict[str, Any]) -> dict[str, Any]:
        """Apply what `sightings` writes beside a shape, and return the outline's flags."""
        self.actions[frame] = str(hints.get("action") or "")
        if flag(hints.get("ends")):
            self.breaks.add(frame)
        source = "person" if flag(hints.get("keyframe", True)) else "tracker"
        return {"occluded": flag(hints.get("occluded")), "source": source}

    def build(self, listed: list[int] | None) -> FoundTrack:
        """With `listed` frames, an object is absent wherever it has no row; else it lasts."""
        track = FoundTrack(self.number, self.label, place=self.place, last_place=self.last[1])
        if self.boxes:
            rows = np.array(list(self.boxes.values()), dtype=float)
            boxes = Boxes.of(rows[:, 0], rows[:, 1:5], *rows[:, 5:].T)
            track.boxes = _without_filled_boxes(boxes if listed is None else closed(boxes))
        outlines = [self.outlines[frame] for frame in sorted(self.outlines)]
        track.outlines = _without_filled_outlines(self._closed_outlines(outlines, listed or []))
        if frames := sorted(self.actions):
            ends = [frame - 1 for frame in frames[1:]] + [END if listed is None else frames[-1]]
            spans = map(ActionSpan, frames, ends, map(self.actions.__getitem__, frames))
            track.actions = joined(span for span in spans if span.action)
        return track

    def _closed_outlines(self, outlines: list[Outline], listed: list[int]) -> list[Outline]:
        """A polygon ends at once if a listed frame before the next polygon lacks it."""
        result = []
        for key, following in pairwise(outlines):
            result.append(key)
            missed = bisect_right(listed, following.frame - 1) > bisect_right(listed, key.frame)
            blends = key.parts and following.parts and following.frame > key.frame + 1
            if blends and (missed or key.frame in self.breaks):
                result.append(Outline(key.frame + 1, outside=True))
        return result + outlines[-1:]


class TrackSet:
    """The tracks of one video, found by whatever the file identifies them by."""

    def __init__(self, found: Found, video: FoundVideo) -> None:
        self.found, self.video = found, video
        self.builders: dict[Hashable, TrackBuilder] = {}

    def get(self, key: Hashable | None, label: Any, place: Place, number: int = 0) -> TrackBuilder:
        """The track with this key and label. A key of None always starts a new one."""
        key = object() if key is None else (key, str(label).strip().casefold())
        if key not in self.builders:
            self.builders[key] = TrackBuilder(self.found, label, place, number)
        return self.builders[key]

    def finish(self, listed: list[int] | None) -> None:
        for builder in self.builders.values():
            if builder.last[0] >= 0:
                self.video.tracks.append(builder.build(listed))
            elif builder.boxes or builder.outlines:
                self.found.skipped.add("Tracks that are never in view", builder.place)


def closed(boxes: Boxes, ends: np.ndarray | None = None) -> Boxes:
    """Add an outside key frame after each box that `ends`: by default, those before a gap."""
    gap_follows = np.append(boxes.frames[1:] - boxes.frames[:-1] > 1, True)[: len(boxes)]
    closers = boxes.rows[gap_follows & (~boxes.outside if ends is None else ends)]
    closers["frame"] += 1
    closers["outside"], closers["occluded"], closers["source"] = True, False, 0
    rows = np.concatenate([boxes.rows, closers])
    return Boxes(rows[np.argsort(rows["frame"], kind="stable")])


def _without_filled_boxes(boxes: Boxes) -> Boxes:
    """Drop each stretch of filled-in rows that interpolation gives back; trust all the others."""
    needed = boxes.source != FILLED
    if needed.all():
        return boxes
    needed[1:] |= np.diff(boxes.outside) | np.diff(boxes.occluded)
    needed[0] = True
    keys = boxes[needed]
    line = np.column_stack([np.interp(boxes.frames, keys.frames, side) for side in keys.xyxy.T])
    strays = (np.abs(line - boxes.xyxy) > TOLERANCE).any(axis=1) & ~boxes.outside
    stretch = np.cumsum(needed)
    return boxes[needed | np.isin(stretch, stretch[strays])]


def _without_filled_outlines(outlines: list[Outline]) -> list[Outline]:
    last = len(outlines) - 1
    keys = [i for i, o in enumerate(outlines) if o.source == "person" or i in (0, last)]
    result = []
    for start, end in pairwise(keys):
        between = outlines[start + 1 : end]
        ends = Track(0, "", outlines=[outlines[start], outlines[end]])
        blended = list(ends.outlines_at(outline.frame for outline in between))
        redundant = len(blended) == len(between) and all(map(_alike, between, blended))
        result += [outlines[start], *([] if redundant else between)]
    return result + outlines[-1:]


def _alike(first: Outline, second: Outline) -> bool:
    a, b = ([ring for rings in outline.parts for ring in rings] for outline in (first, second))
    return (
        (first.occluded, first.outside) == (second.occluded, second.outside)
        and [ring.shape for ring in a] == [ring.shape for ring in b]
        and all(np.abs(p - q).max() <= TOLERANCE for p, q in zip(a, b, strict=True))
    )


def _has_area(ring: Ring) -> bool:
    """False for points on one line. The signed area will not do: a bow tie's is zero."""
    if len(ring) < 3:
        return False
    x, y = (ring - ring[0]).T
    far = np.argmax(x * x + y * y)
    return bool(np.abs(x * y[far] - y * x[far]).max() > 1e-9)


def _union(first: Outline, second: Outline) -> Outline:
    if not (mask := first.mask or second.mask):
        return replace(first, parts=first.parts + second.parts)
    pixels = first.to_mask(mask.width, mask.height) | second.to_mask(mask.width, mask.height)
    return replace(first, parts=[], mask=RunLengths.encode(pixels))
