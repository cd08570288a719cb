"""Masks: run-length coding, overlap, and the way back to polygons."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from annotator_app.core.geometry.polygons import Parts, Ring, simplify

MAX_MASK_PIXELS = 8192 * 8192  # Of a mask from a file or a request.


Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class RunLengths:
    """A mask as in COCO: runs go down the columns and alternate, background first."""

    height: int
    width: int
    counts: tuple[int, ...]

    @classmethod
    def encode(cls, mask: Mask) -> Self:
        pixels = np.asarray(mask, dtype=bool)
        height, width = pixels.shape
        used = np.flatnonzero(pixels.any(axis=0))
        left, right = (used[0], used[-1] + 1) if used.size else (0, 0)
        flat = np.concatenate([[False], pixels[:, left:right].ravel(order="F"), [False]])
        changes = np.flatnonzero(flat[1:] != flat[:-1]) + left * height
        edges = np.concatenate([[0], changes[changes < pixels.size], [pixels.size]])
        return cls(height, width, tuple((edges[1:] - edges[:-1]).tolist()))

    def decode(self) -> Mask:
        flat = np.repeat(np.arange(len(self.counts)) % 2 == 1, self.counts)
        return flat.reshape(self.width, self.height).T

    @property
    def area(self) -> int:
        return sum(self.counts[1::2])

    def bounds(self) -> NDArray[np.float64]:
        """The pixel edges around a mask that is not empty, read off the runs."""
        ends = np.cumsum(self.counts)
        last = ends[1::2] - 1
        first = ends[::2][: len(last)]
        first, last = first[first <= last], last[first <= last]
        (x1, y1), (x2, y2) = np.divmod(first, self.height), np.divmod(last, self.height)
        top, bottom = (0, self.height) if (x2 > x1).any() else (y1.min(), y2.max() + 1)
        return np.array([x1[0], top, x2[-1] + 1, bottom], dtype=float)


def mask_bounds(mask: Mask) -> NDArray[np.float64] | None:
    """The pixel edges around a mask, or None if it is empty."""
    xs, ys = np.flatnonzero(mask.any(axis=0)), np.flatnonzero(mask.any(axis=1))
    return np.array([xs[0], ys[0], xs[-1] + 1, ys[-1] + 1], dtype=float) if xs.size else None


def mask_iou(first: Mask, second: Mask) -> float:
    return float(np.count_nonzero(first & second) / (np.count_nonzero(first | second) or 1))


def trace(mask: Mask, tolerance: float = 0) -> Parts:
    """Outline a mask along its pixels' edges: a part for each region, its holes after it.

    With no tolerance, the result rasterises to exactly the mask. With one, rings are simplified
    and specks that collapse are dropped.
    """
    import cv2

    # Contours run through pixel centres. At twice the size, each centre is next to one corner.
    doubled = np.asarray(mask, dtype=np.uint8).repeat(2, axis=0).repeat(2, axis=1)
    contours, tree = cv2.findContours(doubled, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    rings = [_corners(contour, tolerance) for contour in contours]
    parents = tree[0, :, 3].tolist() if rings else []
    parts = {i: [ring] for i, ring in enumerate(rings) if parents[i] < 0 and len(ring) > 2}
    for ring, parent in zip(rings, parents, strict=True):
        if parent in parts and len(ring) > 2:
            parts[parent].append(ring)
    return list(parts.values())


def _corners(contour: NDArray[np.int32], tolerance: float) -> Ring:
    points = ((contour[:, 0] + 1) // 2).astype(float)
    ring = points[(points != np.roll(points, 1, axis=0)).any(axis=1)]
    return simplify(ring, tolerance) if tolerance else ring
