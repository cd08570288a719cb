"""Outlines as pixels, in the part of the picture that they cover: the rest only costs time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from annotator_app.core.geometry import Mask
from annotator_app.core.labels.checks import Extent
from annotator_app.core.labels.keyframes import Outline

Window = tuple[slice, slice]  # Rows, then columns.


def window_around(outlines: Sequence[Outline], video: Extent) -> Window:
    """With a pixel to spare on each side, as far as the picture goes. It is never empty."""
    left, top, right, bottom = zip(*(o.bounds().tolist() for o in outlines), strict=True)
    return _span(min(top), max(bottom), video.height), _span(min(left), max(right), video.width)


def _span(low: float, high: float, length: int) -> slice:
    start = min(max(math.floor(low) - 1, 0), length - 1)
    return slice(start, min(max(math.ceil(high) + 1, start + 1), length))


@dataclass(frozen=True)
class Patch:
    top: int
    left: int
    mask: Mask
    area: int

    @classmethod
    def of(cls, outline: Outline, video: Extent) -> Self:
        rows, columns = window_around([outline], video)
        mask = outline.to_mask(video.width, video.height)[rows, columns].copy()
        return cls(rows.start, columns.start, mask, int(np.count_nonzero(mask)))

    def iou(self, other: "Patch") -> float:
        top, left = max(self.top, other.top), max(self.left, other.left)
        a, b = (patch.mask[top - patch.top :, left - patch.left :] for patch in (self, other))
        height, width = map(min, a.shape, b.shape)
        shared = int(np.count_nonzero(a[:height, :width] & b[:height, :width]))
        return shared / (self.area + other.area - shared or 1)
