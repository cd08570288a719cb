"""One model of the whole DAG, so that an answer about one stimulus informs all the others.

A stimulus has a hidden margin g, and a share  guess + (ceiling - guess) * sigmoid(g + offset)  of
people name it; the offset puts the recognition threshold at g = 0. The prior on g is a Gaussian
process. Its mean falls with every cut, and its covariance is a sum of:

- a random walk along each edge of the square, along its size and along its resolution, so that a
  cut that failed higher up is expected to fail lower down;
- a cost for each dropped frame, and for being left with one;
- an unknown overall level and steepness;
- whatever similar stimuli share beyond that, and a part that is each stimulus's own.

The posterior comes from expectation propagation (Minka, 2001), with the moments taken on a grid.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from annotator_app.core.reduction.stimulus import Stimulus

GUESS, CEILING = 0.03, 0.92
# The prior, in units of g. A step is one crop's worth of an edge, of size or of resolution.
ROOT_MEAN, ROOT_SD = 5.5, 2.0
STEP_COST, STEEPNESS_SD = 0.5, 0.1
EDGE_SD, SIZE_SD, RESOLUTION_SD, DEPTH_SD = 1.2, 0.5, 0.9, 0.15
FRAME_COST, FRAME_SD = 0.6, 0.8
STILL_COST, STILL_SD = 2.5, 2.0
SHARED_SD, SHARED_STEPS = 0.8, 6.0
OWN_SD = 0.5
SWEEPS = 4

_INVERTED_WHOLE = 96  # rows
_ROWS_AT_ONCE = 8  # of differences, which then stay in the processor's cache
_STEP = -math.log(0.8) / 2
_GRID = np.sinh(np.linspace(-4.0, 4.0, 64))  # fine near the threshold, where it matters
_WIDTHS = np.gradient(_GRID)
_MOMENTS = np.stack([_GRID**0, _GRID, _GRID**2, _GRID > 0], axis=1) * _WIDTHS[:, None]

Counts = tuple[tuple[float, float], ...]


class Estimate(NamedTuple):
    """For each of some stimuli: P(recognised), and the posterior variance of its margin."""

    chance: np.ndarray
    variance: np.ndarray


class Belief:
    """The posterior, given (right, wrong) counts for each tested stimulus."""

    def __init__(
        self, root: Stimulus, tested: tuple[Stimulus, ...], counts: Counts, threshold: float
    ) -> None:
        self.root, self.tested = root, tested
        prior_mean, _, covariance = _prior(root, tested, tested)
        log_likelihood = np.array(counts) @ _log_rates(threshold)
        likelihood = np.exp(log_likelihood - log_likelihood.max(axis=1, keepdims=True))

        # Each count stands in as one Gaussian reading of g. Start from the count alone, then
        # refit every reading against what all the others say about its stimulus.
        others_mean, others_variance = np.zeros(len(tested)), np.full(len(tested), 6.0)
        for _ in range(SWEEPS):
            mean, variance, _ = _combine(others_mean, others_variance, likelihood)
            noise = 1 / np.maximum(1 / variance - 1 / others_variance, 0.01)
            reading = mean + (mean - others_mean) * noise / others_variance
            self._precision = _inverse(covariance + np.diag(noise))
            self._weights = self._precision @ (reading - prior_mean)
            others_mean = reading - self._weights / self._precision.diagonal()
            others_variance = 1 / self._precision.diagonal() - noise
        _, variance, chance = _combine(others_mean, others_variance, likelihood)
        self.of_tested = Estimate(chance, variance)

    def predict(self, untested: tuple[Stimulus, ...]) -> Estimate:
        prior_mean, prior_variance, covariance = _prior(self.root, untested, self.tested)
        mean = prior_mean + covariance @ self._weights
        variance = prior_variance - np.einsum("ij,ij->i", covariance @ self._precision, covariance)
        z = mean / np.sqrt(variance)
        return Estimate(0.5 + 0.5 * np.tanh(0.7979 * z + 0.0357 * z**3), variance)  # ≈ Φ(z)


def _inverse(matrix: np.ndarray) -> np.ndarray:
    """Of a covariance. NumPy makes no use of its symmetry, so a large one is quicker by halves:

    [A  B]⁻¹   [A⁻¹ + T S⁻¹ Tᵀ   -T S⁻¹]
    [Bᵀ C]   = [-S⁻¹ Tᵀ             S⁻¹],   where T = A⁻¹ B and S = C - Bᵀ T.
    """
    if len(matrix) <= _INVERTED_WHOLE:
        return np.linalg.inv(matrix)
    top, rest = slice(len(matrix) // 2), slice(len(matrix) // 2, None)
    result = np.empty_like(matrix)
    first = _inverse(matrix[top, top])
    through = first @ matrix[top, rest]
    result[rest, rest] = _inverse(matrix[rest, rest] - matrix[rest, top] @ through)
    result[top, rest] = across = -through @ result[rest, rest]
    result[rest, top] = across.T
    result[top, top] = first - across @ through.T
    return result


def _combine(
    mean: np.ndarray, variance: np.ndarray, likelihood: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Mean, variance and P(g > 0) of Normal(mean, variance) x likelihood, row by row."""
    density = np.exp((_GRID - mean[:, None]) ** 2 * (-0.5 / variance[:, None])) * likelihood
    total, first, second, above = ((density + 1e-300) @ _MOMENTS).T
    centre = first / total
    return centre, np.maximum(second / total - centre**2, 1e-3), above / total


@lru_cache(maxsize=8)
def _log_rates(threshold: float) -> np.ndarray:
    """log P(right) and log P(wrong) at each margin on the grid."""
    guess, ceiling = min(GUESS, threshold / 2), max(CEILING, (1 + threshold) / 2)
    offset = math.log((threshold - guess) / (ceiling - threshold))
    rates = guess + (ceiling - guess) / (1 + np.exp(-_GRID - offset))
    return np.log([rates, 1 - rates])


@lru_cache(maxsize=4096)
def _position(root: Stimulus, stimulus: Stimulus) -> tuple[float, ...]:
    """Steps from the root: four edges, size, resolution, depth; then one frame left, and drops."""
    spare = root.extent - stimulus.extent
    left, top = stimulus.x - root.x, stimulus.y - root.y
    insets = (max(0.0, inset / root.extent) for inset in (left, top, spare - left, spare - top))
    edges = [-math.log1p(-0.9 * inset) / _STEP for inset in insets]
    size = max(0.0, math.log(root.extent / stimulus.extent) / _STEP)
    resolution = max(0.0, math.log(stimulus.pitch / root.pitch) / _STEP)
    still = len(stimulus.frames) == 1 < len(root.frames)
    drops = (frame not in stimulus.frames for frame in root.frames)
    return (*edges, size, resolution, size + resolution, still, *drops)


@lru_cache(maxsize=32)
def _prior(
    root: Stimulus, stimuli: Sequence[Stimulus], tested: Sequence[Stimulus]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The prior mean and variance of some stimuli, and their covariance with the tested ones."""
    here, there = (np.array([_position(root, s) for s in group]) for group in (stimuli, tested))
    frames = len(root.frames)
    costs = np.array(
        [0, 0, 0, 0, STEP_COST, STEP_COST * 0.75, 0, STILL_COST] + [FRAME_COST] * frames
    )
    walks = [EDGE_SD] * 4 + [SIZE_SD, RESOLUTION_SD, DEPTH_SD, STILL_SD] + [FRAME_SD] * frames
    spreads = np.square(walks)
    nearness = np.array([0.5] * 4 + [0, 0.5, 0, 1] + [1] * frames) / SHARED_STEPS

    apart, unlike = np.empty((2, len(here), len(there)))
    for start in range(0, len(here), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        gaps = np.abs(np.tile(here[rows], len(there)) - there.ravel()).reshape(-1, *there.shape)
        apart[rows], unlike[rows] = gaps @ spreads, gaps @ nearness
    walked, depth = here @ spreads, here[:, 6]
    covariance = (
        ROOT_SD**2
        + STEEPNESS_SD**2 * np.outer(depth, there[:, 6])
        + (walked[:, None] + there @ spreads - apart) / 2  # Σ spread x min(here, there)
        + SHARED_SD**2 * np.exp(-unlike)
    )
    if stimuli is tested:
        covariance += OWN_SD**2 * np.eye(len(tested))
    variance = ROOT_SD**2 + (STEEPNESS_SD * depth) ** 2 + walked + SHARED_SD**2 + OWN_SD**2
    return ROOT_MEAN - here @ costs, variance, covariance
