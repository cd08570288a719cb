"""Recall of actor-action tracks: equations 25 and 26 of the actor-action paper."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

SIGMAS = tuple(step / 10 for step in range(11))


def box_pixels(image: np.ndarray, xyxy: ArrayLike) -> np.ndarray:
    """The pixels whose centres lie in a box."""
    x1, y1, x2, y2 = np.ceil(np.maximum(xyxy, 0) - 0.5).astype(int)
    return image[y1:y2, x1:x2]


def track_coverage(label_maps: Iterable[np.ndarray], boxes: ArrayLike, label: int) -> float:
    """R(L, T): the share of a track's frames on which its box holds a pixel with its label."""
    frames = zip(label_maps, np.asarray(boxes), strict=True)
    return float(np.mean([(box_pixels(labels, box) == label).any() for labels, box in frames]))


def track_recall(coverages: ArrayLike, sigmas: ArrayLike = SIGMAS) -> np.ndarray:
    """Recall(sigma): the share of tracks with R >= sigma, and with R > 0 where sigma is 0."""
    coverages = np.asarray(coverages, float)
    recalled = (coverages >= np.asarray(sigmas)[:, None]) & (coverages > 0)
    return recalled.sum(axis=1) / (len(coverages) or np.nan)
