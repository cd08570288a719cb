"""Percentile intervals. A resample is a row of weights, so any sum over it is one product."""

from functools import lru_cache

import numpy as np

RESAMPLES = 1_000

Estimate = dict[str, float | None]


@lru_cache(maxsize=2)
def draws(count: int) -> np.ndarray:
    """How often each of `count` units is drawn. Row 0 is the sample itself."""
    drawn = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    return np.vstack([np.ones(count), drawn[: RESAMPLES * (count > 1)]])


def estimate(values: np.ndarray) -> Estimate | None:
    """From a statistic for each row of `draws`: its value and 95% interval, where defined."""
    if np.isnan(values[0]):
        return None
    resampled = values[1:][~np.isnan(values[1:])]
    low, high = np.percentile(resampled, [2.5, 97.5]).tolist() if len(resampled) else (None, None)
    return {"value": float(values[0]), "low": low, "high": high}


def ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return above / np.where(below > 0, below, np.nan)


def average_precisions(weights: np.ndarray, relevant: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """`metrics.average_precision` for each row of weights, which repeat the items."""
    from scipy.sparse import coo_array

    levels = np.unique(-scores[relevant])  # Precision is taken only where a relevant item stands.
    level, items = np.searchsorted(levels, -scores), np.arange(len(scores))
    shape = len(levels) + 1, len(items)
    found, wanted = (
        (coo_array((np.ones(len(some)), (level[some], some)), shape).tocsr() @ weights.T)[:-1]
        for some in (items, items[relevant])
    )
    precisions = wanted.cumsum(axis=0) / np.maximum(found.cumsum(axis=0), 1)
    return ratio((wanted * precisions).sum(axis=0), wanted.sum(axis=0))
