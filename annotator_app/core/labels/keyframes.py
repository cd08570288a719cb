"""What a track holds on its key frames: outlines one by one, boxes as arrays."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from annotator_app.core import geometry
from annotator_app.core.geometry import Mask, Parts, RunLengths

Source = Literal["person", "tracker", "model"]
SOURCES: tuple[Source, ...] = ("person", "tracker", "model")

# The stored form of a box. `source` is a position in SOURCES.
BOX = np.dtype(
    [("frame", "<i4"), ("xyxy", "<f8", 4), ("occluded", "?"), ("outside", "?"), ("source", "u1")]
)


@dataclass(frozen=True, eq=False)
class Outline:
    """A polygon or a mask on one frame. An `outside` key frame may have neither."""

    frame: int
    parts: Parts = field(default_factory=list)
    mask: RunLengths | None = None
    occluded: bool = False
    outside: bool = False
    source: Source = "person"

    def to_mask(self, width: int, height: int) -> Mask:
        """The pixels covered, in a picture of the video's own size."""
        return self.mask.decode() if self.mask else geometry.rasterise(self.parts, width, height)

    def to_parts(self, tolerance: float = 0) -> Parts:
        return geometry.trace(self.mask.decode(), tolerance) if self.mask else self.parts

    def bounds(self) -> NDArray[np.float64]:
        return self.mask.bounds() if self.mask else geometry.bounds(self.parts)

    def area(self) -> float:
        return self.mask.area if self.mask else geometry.area(self.parts)

    def on(self, frame: int) -> Self:
        return replace(self, frame=frame)


@dataclass(frozen=True, eq=False)
class OutlineRun:
    """What one key outline gives on some frames: its own shape, or else `blends` of it.

    Each ring of `blends` is a stack, with a ring for each frame.
    """

    key: Outline
    frames: list[int]
    blends: Parts | None = None

    def outlines(self) -> Iterator[Outline]:
        key = self.key
        for row, frame in enumerate(self.frames):
            if self.blends:
                parts = [[stack[row] for stack in rings] for rings in self.blends]
                yield Outline(frame, parts, occluded=key.occluded, source=key.source)
            else:
                yield key if frame == key.frame else key.on(frame)

    def bounds(self) -> NDArray[np.float64]:
        """A row for each frame."""
        if self.blends:
            return geometry.bounds(self.blends)
        return self.key.bounds()[None].repeat(len(self.frames), axis=0)


@dataclass(frozen=True, eq=False)
class Boxes:
    """A track's boxes in frame order, as one structured array of `BOX`."""

    rows: NDArray[np.void] = field(default_factory=lambda: np.zeros(0, BOX))

    @classmethod
    def of(
        cls,
        frames: ArrayLike,
        xyxy: ArrayLike,
        occluded: ArrayLike = False,
        outside: ArrayLike = False,
        source: ArrayLike = 0,
    ) -> Self:
        """Boxes from columns, in any frame order and from any corner."""
        rows = np.zeros(np.size(frames), BOX)
        rows["frame"], rows["xyxy"] = frames, geometry.ordered(np.reshape(xyxy, (-1, 4)))
        rows["occluded"], rows["outside"], rows["source"] = occluded, outside, source
        return cls(rows[np.argsort(rows["frame"], kind="stable")])

    @classmethod
    def from_bytes(cls, data: bytes | memoryview) -> Self:
        return cls(np.frombuffer(data, BOX))

    def to_bytes(self) -> bytes:
        return self.rows.tobytes()

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: slice | NDArray[np.bool_] | NDArray[np.intp]) -> Self:
        return type(self)(self.rows[which])

    @property
    def frames(self) -> NDArray[np.int32]:
        return self.rows["frame"]

    @property
    def xyxy(self) -> NDArray[np.float64]:
        return self.rows["xyxy"]

    @property
    def occluded(self) -> NDArray[np.bool_]:
        return self.rows["occluded"]

    @property
    def outside(self) -> NDArray[np.bool_]:
        return self.rows["outside"]

    @property
    def source(self) -> NDArray[np.uint8]:
        return self.rows["source"]

    def visible_ranges(self, frame_count: int) -> list[tuple[int, int]]:
        """The unbroken stretches, ends included, in which a box is seen."""
        if not len(self):
            return []
        hidden = np.concatenate([[True], self.outside, [True]])
        turns = np.concatenate([self.frames, [frame_count]])[hidden[1:] != hidden[:-1]].tolist()
        return [(start, stop - 1) for start, stop in zip(turns[::2], turns[1::2], strict=True)]

    def is_seen_on(self, frame: int) -> bool:
        before = bisect_right(self.frames, frame) - 1
        return before >= 0 and not self.outside[before]

    def at(self, frames: ArrayLike) -> Self:
        """The boxes seen on these frames. Frames on which nothing is seen are left out.

        A box moves linearly to the next key frame, even an outside one, and keeps the flags of
        the key frame before it. The last key frame holds to the end of the video.
        """
        if not len(self):
            return self
        wanted = np.atleast_1d(np.asarray(frames, dtype=np.int32))
        before = np.searchsorted(self.frames, wanted, side="right") - 1
        wanted, before = wanted[before >= 0], before[before >= 0]
        seen = ~self.outside[before]
        wanted, before = wanted[seen], before[seen]
        rows = self.rows[before]
        rows["frame"] = wanted
        if len(rows):
            columns = [np.interp(wanted, self.frames, column) for column in self.xyxy.T]
            rows["xyxy"] = np.column_stack(columns)
        return type(self)(rows)
