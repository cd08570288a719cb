"""Average precision of a ranking."""

import numpy as np
from numpy.typing import ArrayLike

from annotator_app.core.metrics.classes import defined_mean


def average_precision(relevant: ArrayLike, scores: ArrayLike) -> float:
    """The mean, over relevant items, of the precision among all that score at least as high.

    There is no interpolation, and tied items share a rank, so their order changes nothing.
    """
    relevant, scores = np.asarray(relevant, bool), np.asarray(scores, float)
    if not relevant.any():
        return float("nan")
    wanted = np.sort(-scores[relevant])
    hits = np.searchsorted(wanted, wanted, side="right")
    retrieved = np.searchsorted(np.sort(-scores), wanted, side="right")
    return float(np.mean(hits / retrieved))


def mean_average_precision(relevant: ArrayLike, scores: ArrayLike) -> float:
    """The mean over those columns of two (items, classes) arrays that have a relevant item."""
    columns = zip(np.asarray(relevant).T, np.asarray(scores).T, strict=True)
    return float(defined_mean([average_precision(*column) for column in columns]))
