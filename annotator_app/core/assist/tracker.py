"""The tracker: new key frames for a track, around those that a person made. It writes nothing."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from annotator_app.core import geometry
from annotator_app.core.assist import doubt, fusion
from annotator_app.core.assist.passes import Key, Passes, Pictures
from annotator_app.core.assist.plan import Kind, Leg, marks_of, plan
from annotator_app.core.assist.shapes import editable
from annotator_app.core.errors import InputError
from annotator_app.core.labels import SOURCES, Boxes, Outline, Track

TRACKER = SOURCES.index("tracker")
STRIDE = 4  # frames between reports of progress, and between checks for doubt


@dataclass
class Tracked:
    """`found` holds the new key frames. They replace the tracker's earlier ones on `frames`."""

    found: Track
    frames: list[int] = field(default_factory=list)
    unsure: list[int] = field(default_factory=list)  # where each stretch without an answer begins


@dataclass
class Tracker:
    pictures: Pictures
    size: tuple[int, int]  # the video's own width and height
    passes: Passes = field(default_factory=Passes)
    progress: Callable[[int, int], object] = lambda done, total: None
    _done: int = 0
    _total: int = 0

    def track(
        self,
        track: Track,
        kind: Kind,
        frame: int,
        backward: bool = False,
        complete: Sequence[int] = (),
    ) -> Tracked:
        """Follow a track on from `frame`. What is seen on the `complete` frames stays as it is."""
        self._key(track, kind, frame)  # refuses a frame on which the actor has no shape
        legs = plan(marks_of(track, kind, complete), frame, self.pictures.count, backward)
        self._done, self._total = 0, sum(leg.steps * (1 + leg.closed) for leg in legs)
        shapes: dict = {}
        for leg in legs:
            follow = self._closed if leg.closed else self._open
            shapes |= dict(zip(leg.frames, follow(track, kind, leg), strict=False))
        shapes = {n: shape for n, shape in shapes.items() if shape is not None and len(shape)}
        frames = [n for leg in legs for n in leg.frames]
        missing = set(frames) - set(shapes)
        unsure = [n for n in frames if n in missing and n + (1 if backward else -1) not in missing]
        shapes |= _pins(
            track, kind, [n for leg in legs for n in (leg.start, leg.end)[: 1 + leg.closed]]
        )
        return Tracked(_found(track, kind, shapes), sorted(frames), unsure)

    def _open(self, track: Track, kind: Kind, leg: Leg) -> list:
        """The shapes on the leg's frames, up to the first that is in doubt."""
        key = self._key(track, kind, leg.start)
        for sightings in self._pass(key, leg.end):
            if (sure := doubt.sure_length(sightings)) < len(sightings):
                break
        if kind == "boxes":
            return [self._box(box) for box in fusion.onward_boxes(sightings, key.box)[1:sure]]
        return [self._parts(fusion.mask_of(s, self.pictures.size)) for s in sightings[1:sure]]

    def _closed(self, track: Track, kind: Kind, leg: Leg) -> list:
        """The shapes between two key frames; None where both passes are in doubt."""
        first, last = self._key(track, kind, leg.start), self._key(track, kind, leg.end)
        *_, forward = self._pass(first, leg.end)
        *_, backward = self._pass(last, leg.start)
        doubtful = set(fusion.unsure_between(forward, backward))
        size, steps = self.pictures.size, range(1, leg.steps)
        if kind == "boxes":
            boxes = fusion.boxes_between(forward, backward, first.box, last.box, size)
            return [None if n in doubtful else self._box(boxes[n]) for n in steps]
        masks = (fusion.mask_between(forward, backward, n, size) for n in steps)
        return [None if n in doubtful else self._parts(m) for n, m in enumerate(masks, 1)]

    def _pass(self, key: Key, end: int) -> Iterator[doubt.Pass]:
        """The pass from a key frame towards `end`, a little longer each time."""
        direction, steps = (1 if end > key.frame else -1), abs(end - key.frame)
        for done in range(0, steps, STRIDE):
            self.progress(self._done, self._total)
            self._done += min(STRIDE, steps - done)
            yield self.passes.run(self.pictures, key, direction, min(done + STRIDE, steps))

    @property
    def _zoom(self) -> np.ndarray:
        """The video's pixels to one of the pictures'."""
        return np.divide(self.size, self.pictures.size)

    def _key(self, track: Track, kind: Kind, frame: int) -> Key:
        if kind == "boxes" and len(boxes := track.boxes.at([frame])):
            box = boxes.xyxy[0].clip(0, np.tile(self.size, 2)) / np.tile(self._zoom, 2)
            if min(box[2:] - box[:2]) >= 1:
                return Key(frame, box)
        elif kind == "polygons" and (outline := track.outline_at(frame)):
            full = outline.to_mask(*self.size).astype(np.float32)
            mask = cv2.resize(full, self.pictures.size, interpolation=cv2.INTER_AREA) > 0.5
            if (bounds := geometry.mask_bounds(mask)) is not None:
                return Key(frame, bounds, mask)
        raise InputError(f"This actor has no shape on frame {frame} to track from. Draw one first.")

    def _box(self, box: np.ndarray) -> np.ndarray | None:
        box = (box * np.tile(self._zoom, 2)).clip(0, np.tile(self.size, 2)).round(1)
        return box if min(box[2:] - box[:2]) >= 1 else None

    def _parts(self, mask: geometry.Mask) -> geometry.Parts:
        return [[(ring * self._zoom).round(1) for ring in rings] for rings in editable(mask)]


def _pins(track: Track, kind: Kind, frames: list[int]) -> dict:
    """The interpolated shapes on these frames, which new keys beside them would otherwise move."""
    if kind == "boxes":
        boxes = track.boxes.at(np.setdiff1d(frames, track.boxes.frames))
        return dict(zip(boxes.frames.tolist(), boxes.xyxy, strict=True))
    between = sorted(set(frames) - {key.frame for key in track.outlines})
    return {outline.frame: outline.parts for outline in track.outlines_at(between)}


def _found(track: Track, kind: Kind, shapes: dict) -> Track:
    """The shapes as key frames. Each is occluded if the track was so on that frame."""
    found, frames = Track(track.id, track.actor), sorted(shapes)
    if kind == "boxes":
        before = track.boxes.at(frames)
        occluded = np.isin(frames, before.frames[before.occluded])
        found.boxes = Boxes.of(frames, [shapes[n] for n in frames], occluded, source=TRACKER)
        return found
    starts = [key.frame for key in track.outlines]
    for frame, after in zip(frames, np.searchsorted(starts, frames, "right"), strict=True):
        hidden = bool(after) and track.outlines[after - 1].occluded
        found.outlines.append(Outline(frame, shapes[frame], occluded=hidden, source="tracker"))
    return found
