"""Polygons: their pixels, size and extent."""

import numpy as np
from numpy.typing import NDArray

Ring = NDArray[np.float64]
Parts = list[list[Ring]]


def rasterise(parts: Parts, width: int, height: int) -> NDArray[np.bool_]:
    """The (height, width) mask of the pixels whose centre is in the shape."""
    mask = np.zeros((height, width), dtype=bool)
    for rings in parts:
        rows, columns = _crossings(rings, width, height)
        if rows.size:
            top, left = rows.min(), columns.min()
            flips = np.zeros((rows.max() + 1 - top, columns.max() + 1 - left), dtype=np.uint8)
            np.bitwise_xor.at(flips, (rows - top, columns - left), 1)
            inside = np.bitwise_xor.accumulate(flips, axis=1)[:, :-1].view(bool)
            mask[top : top + inside.shape[0], left : left + inside.shape[1]] |= inside
    return mask


def _crossings(
    rings: list[Ring], width: int, height: int
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For each row of pixel centres that an edge crosses: the row, and the next column."""
    start = np.concatenate(rings)
    end = np.concatenate([np.roll(ring, -1, axis=0) for ring in rings])
    levels = np.ceil(np.sort([start[:, 1], end[:, 1]], axis=0) - 0.5)
    first, last = levels.clip(0, height).astype(np.intp)
    counts = last - first
    edge = np.repeat(np.arange(len(start)), counts)
    rows = first[edge] + np.arange(len(edge)) - (np.cumsum(counts) - counts)[edge]
    (x0, y0), (x1, y1) = start[edge].T, end[edge].T
    x = x0 + (rows + 0.5 - y0) * (x1 - x0) / (y1 - y0)
    return rows, np.ceil(x - 0.5).clip(0, width).astype(np.intp)


def signed_area(ring: Ring) -> float:
    """The shoelace formula: positive for a ring that runs clockwise on screen."""
    x, y = ring.T
    return float(x[:-1] @ y[1:] - x[1:] @ y[:-1] + x[-1] * y[0] - x[0] * y[-1]) / 2


def area(parts: Parts) -> float:
    """Each part's largest ring less its others: exact unless rings cross or parts overlap."""
    sizes = [[abs(signed_area(ring)) for ring in rings] for rings in parts]
    return sum(abs(2 * max(rings) - sum(rings)) for rings in sizes)


def bounds(parts: Parts) -> NDArray[np.float64]:
    """x1, y1, x2, y2: one row for each shape, if the rings are stacks."""
    points = np.concatenate([ring for rings in parts for ring in rings], axis=-2)
    axes = np.ascontiguousarray(points.swapaxes(-1, -2))  # NumPy is slow across a last axis of 2.
    return np.concatenate([axes.min(axis=-1), axes.max(axis=-1)], axis=-1)


def simplify(ring: Ring, tolerance: float) -> Ring:
    """Drop vertices while the ring stays within `tolerance` pixels (Douglas and Peucker)."""
    import cv2

    kept = cv2.approxPolyDP(ring.astype(np.float32), tolerance, closed=True)
    return kept.reshape(-1, 2).astype(float)
