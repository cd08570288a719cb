"""Train the supervoxel classifiers, choosing each one's penalty by cross-validation."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from annotator_app.core.segmentation import unaries
from annotator_app.core.segmentation.chunks import Graph
from annotator_app.core.segmentation.classes import Classes
from annotator_app.core.segmentation.svm import NEVER, LinearSvms, balance, margins
from annotator_app.core.segmentation.truth import PixelTruth
from annotator_app.core.segmentation.workers import Workers

SAMPLES = 40_000  # in all: this bounds the memory and the time of training
SAMPLES_PER_CLASS = 300  # from one video
PENALTIES = (0.3, 0.03, 0.003)
DEFAULT_PENALTY = 0.03

Samples = tuple[np.ndarray, np.ndarray]  # features, and the number of each one's pair


def draw_samples(graph: Graph, truth: PixelTruth, videos: int, rng: np.random.Generator) -> Samples:
    """Equally many supervoxels of each pair in one of `videos` videos, where it has as many."""
    nodes, pairs = truth.majority()
    present = np.unique(pairs)
    most = min(SAMPLES_PER_CLASS, SAMPLES // (videos * max(len(present), 1)) + 1)
    chosen = [rng.permutation(np.flatnonzero(pairs == pair))[:most] for pair in present]
    kept = np.concatenate([np.empty(0, int), *chosen])
    return unaries.features(graph.histograms[nodes[kept]], graph.cues[nodes[kept]]), pairs[kept]


@dataclass(eq=False)
class Classifiers:
    weights: np.ndarray
    penalties: np.ndarray
    held_out: dict[int, np.ndarray]  # for a fold, weights trained on the other folds
    taught: dict[int, np.ndarray]  # for a fold, the pairs that the other folds have


def train(
    features: np.ndarray, pairs: np.ndarray, folds: np.ndarray, classes: Classes, workers: Workers
) -> Classifiers:
    """A classifier is tuned only if every fold has its positives; a rare one takes the default."""
    targets = unaries.targets(classes)[pairs]
    usable = [int(fold) for fold in np.unique(folds) if pairs[folds != fold].any()]

    def attempt(task: tuple[int, float]) -> tuple[np.ndarray, np.ndarray]:
        held = folds == task[0]
        weights = _fit(features[~held], targets[~held], task[1])
        slack = np.maximum(1 - targets[held] * margins(weights, features[held]), 0)
        return weights, (balance(targets[held]) * slack**2).sum(axis=0)

    attempts = list(workers.each(attempt, list(product(usable, PENALTIES))))
    columns = np.arange(targets.shape[1])
    choice = np.full(len(columns), PENALTIES.index(DEFAULT_PENALTY))
    if len(usable) > 2:
        losses = np.reshape([loss for _, loss in attempts], (len(usable), len(PENALTIES), -1))
        common = np.all([(targets[folds == fold] > 0).any(axis=0) for fold in usable], axis=0)
        choice[common] = losses.sum(axis=0).argmin(axis=0)[common]
    held_out = {}
    for place, fold in enumerate(usable):
        tried = np.array([w for w, _ in attempts[place * len(PENALTIES) :][: len(PENALTIES)]])
        held_out[fold] = tried[choice, :, columns].T
    penalties = np.take(PENALTIES, choice)
    (weights,) = workers.map(lambda penalty: _fit(features, targets, penalty), [penalties])
    taught = {fold: np.unique(pairs[folds != fold]) for fold in usable}
    return Classifiers(weights, penalties, held_out, taught)


def _fit(features: np.ndarray, targets: np.ndarray, penalty: float | np.ndarray) -> np.ndarray:
    weights = LinearSvms(features, targets).fit(penalty)
    untaught = ~(targets > 0).any(axis=0)
    weights[:-1, untaught], weights[-1, untaught] = 0, NEVER
    return weights
