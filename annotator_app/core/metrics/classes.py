"""Per-class accuracy and intersection over union.

Both need only a tally: for each class, its hits, its true count and its predicted count. Tallies
add up over videos, and every function here keeps leading axes, so a bootstrap is one product.
"""

import numpy as np
from numpy.typing import ArrayLike


def confusion(
    truth: ArrayLike, predicted: ArrayLike, classes: int, counts: ArrayLike | None = None
) -> np.ndarray:
    """How often each true class (row) was called each class (column). `counts` repeat items."""
    cells = np.ravel_multi_index((np.ravel(truth), np.ravel(predicted)), (classes, classes))
    weights = None if counts is None else np.ravel(counts)
    return np.bincount(cells, weights, classes**2).astype(np.int64).reshape(classes, classes)


def foreground(matrix: np.ndarray) -> np.ndarray:
    """A confusion in two classes: class 0, the background, and all the others as one."""
    return np.add.reduceat(np.add.reduceat(matrix, [0, 1], axis=-1), [0, 1], axis=-2)


def tally(matrix: ArrayLike) -> np.ndarray:
    """(..., K, K) confusions as (..., 3, K): hits, true counts and predicted counts."""
    matrix = np.asarray(matrix)
    return np.stack([matrix.diagonal(0, -2, -1), matrix.sum(-1), matrix.sum(-2)], axis=-2)


def class_accuracy(tallies: ArrayLike) -> np.ndarray:
    """hits / true, for each class that occurs in the truth."""
    hits, true, _ = np.moveaxis(np.asarray(tallies), -2, 0)
    return hits / np.where(true > 0, true, np.nan)


def class_iou(tallies: ArrayLike) -> np.ndarray:
    """hits / (true + predicted - hits), for each class that occurs in the truth."""
    hits, true, predicted = np.moveaxis(np.asarray(tallies), -2, 0)
    return hits / np.where(true > 0, true + predicted - hits, np.nan)


def mean_class_accuracy(tallies: ArrayLike) -> np.ndarray:
    return defined_mean(class_accuracy(tallies))


def mean_iou(tallies: ArrayLike) -> np.ndarray:
    return defined_mean(class_iou(tallies))


def defined_mean(values: ArrayLike) -> np.ndarray:
    """The mean along the last axis of what is not NaN; NaN, with no warning, if nothing is."""
    values = np.asarray(values, float)
    defined = (~np.isnan(values)).sum(axis=-1)
    return np.nansum(values, axis=-1) / np.where(defined > 0, defined, np.nan)
