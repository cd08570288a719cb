"""Evidence, pixel by pixel, that a pixel is the actor's and not the scene's.

Each cue is a log-likelihood ratio, log P(value | actor) - log P(value | scene), read from two
histograms of this very video. So a cue that cannot tell the two apart here, such as motion when
the actor stands still, is near 0 by itself.
"""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

Evidence = dict[str, np.ndarray]

COLOUR_BINS = (16, 32, 32)
_SPREAD = np.array([0.15, 0.7, 0.15], np.float32)


@dataclass(frozen=True)
class Histograms:
    """How often the actor, and the scene, fall in each bin."""

    counts: np.ndarray  # (2, *bins); each half sums to 1

    @classmethod
    def of(
        cls, bins: np.ndarray, shape: tuple[int, ...], actor: np.ndarray, scene: np.ndarray
    ) -> "Histograms":
        size = int(np.prod(shape))
        counts = np.array(
            [np.bincount(bins.ravel(), share.ravel(), size) for share in (actor, scene)], np.float32
        )
        counts /= counts.sum(axis=1, keepdims=True) + 1e-6
        return cls(counts.reshape(2, *shape))

    def against(self, other: "Histograms") -> "Histograms":
        """This actor, in another's scene."""
        return Histograms(np.array([self.counts[0], other.counts[1]]))

    def log_ratio(self, bins: np.ndarray, floor: float = 2e-4) -> np.ndarray:
        """`floor` is added to both sides, so that a rare value is weak evidence."""
        actor, scene = (_smooth(half).ravel() + np.float32(floor) for half in self.counts)
        return np.log(actor / scene).clip(-4, 4)[bins]


def _smooth(counts: np.ndarray) -> np.ndarray:
    rows = np.atleast_2d(counts).reshape(-1, counts.shape[-1])
    rows = cv2.sepFilter2D(rows, -1, _SPREAD, _SPREAD)
    if counts.ndim < 3:
        return rows
    return cv2.filter2D(rows.reshape(len(counts), -1), -1, _SPREAD[:, None])


def colour_bins(lab: np.ndarray) -> np.ndarray:
    """Lab colours as histogram bins. Natural colours lie near grey, so bins are fine there."""
    chroma = (lab[..., 1:].clip(64, 191).astype(np.intp) - 64) >> 2
    return (lab[..., 0].astype(np.intp) >> 4) * 1024 + chroma[..., 0] * 32 + chroma[..., 1]


def colours(bins: np.ndarray, actor: np.ndarray, scene: np.ndarray) -> Histograms:
    return Histograms.of(bins, COLOUR_BINS, actor, scene)


def motion_cue(own: np.ndarray, actor: np.ndarray, scene: np.ndarray) -> np.ndarray:
    """Whether a pixel's own motion, which is its flow less the camera's, is like the actor's."""
    steps = (np.arcsinh(own * 2) * 2.2 + 8.5).clip(0, 16).astype(np.intp)
    bins = steps[..., 0] * 17 + steps[..., 1]
    return Histograms.of(bins, (17, 17), actor, scene).log_ratio(bins, 2e-3)


def difference(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The distance between two Lab images. Hue counts most, so that shadows count little."""
    return cv2.transform(cv2.absdiff(a, b), np.array([[0.5, 1.5, 1.5]]))


def fit(a: np.ndarray, b: np.ndarray, tolerance: float) -> np.ndarray:
    """1 where two Lab images agree, falling towards 0 as they differ."""
    return np.exp(-blur(difference(a, b).astype(np.float32), 1.5) / tolerance)


def change_cue(
    change: np.ndarray, known: np.ndarray, actor: np.ndarray, scene: np.ndarray
) -> np.ndarray:
    """Whether a pixel differs from the empty scene as the actor's do; 0 where that is unknown."""
    bins = (np.sqrt(change) * 1.6).clip(0, 15).astype(np.intp)
    ratio = Histograms.of(bins, (16,), actor * known + 1e-3, scene * known + 1e-3)
    return ratio.log_ratio(bins, 5e-3) * known


def blur(values: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(values, (0, 0), sigma)


def sigmoid(logit: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-logit.clip(-20, 20)))


def regions(lab: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """A filter that averages within regions of like colour (Gastal and Oliveira, 2011)."""
    return cv2.ximgproc.createDTFilter(lab, 12, 40, cv2.ximgproc.DTF_RF, 2).filter


def weigh(evidence: Evidence, weights: dict[str, float]) -> np.ndarray:
    """The log odds that each pixel is the actor's: the weighted sum of the evidence."""
    return np.sum([np.float32(weights[name]) * cue for name, cue in evidence.items()], axis=0)
