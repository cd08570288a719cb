"""Boxes, as arrays whose last axis is x1, y1, x2, y2."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def ordered(xyxy: ArrayLike) -> NDArray[np.float64]:
    """The same boxes with the top left corner first, whichever corners were given."""
    boxes = np.asarray(xyxy, dtype=float)
    first, second = boxes[..., :2], boxes[..., 2:]
    return np.concatenate([np.minimum(first, second), np.maximum(first, second)], axis=-1)


def box_area(xyxy: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.prod(np.maximum(xyxy[..., 2:] - xyxy[..., :2], 0), axis=-1)


def box_iou(first: ArrayLike, second: ArrayLike) -> NDArray[np.float64]:
    """Intersection over union, broadcast over the leading axes. Two empty boxes give 0."""
    a, b = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    corners = np.maximum(a[..., :2], b[..., :2]), np.minimum(a[..., 2:], b[..., 2:])
    shared = box_area(np.concatenate(corners, axis=-1))
    return shared / np.maximum(box_area(a) + box_area(b) - shared, 1e-12)
