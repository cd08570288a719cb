"""What a track holds on its key frames: outlines one by one, boxes as arrays."""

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

    def at(self, frames: ArrayLike) -> Self:
        """The boxes seen on these frames. Frames on which nothing is seen are left out.

        A box moves linearly to the next key frame, even an outside one, and keeps the flags of
        the key frame before it. The last key frame holds to the end of the video.
        """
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
