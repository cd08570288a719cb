"""Train the supervoxel classifiers, choosing each one's penalty by cross-validation."""

from dataclasses import dataclass

import numpy as np

from annotator_app.core.segmentation import unaries
from annotator_app.core.segmentation.chunks import Graph
from annotator_app.core.segmentation.classes import Classes
from annotator_app.core.segmentation.svm import LinearSvms, balance, margins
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

    attempts = []
    for done, fold in enumerate(usable):
        workers.report(done / (len(usable) + 1))
        attempts.append(_try_penalties(features, targets, folds == fold, workers))
    columns = np.arange(targets.shape[1])
    choice = np.full(len(columns), PENALTIES.index(DEFAULT_PENALTY))
    if len(usable) > 2:
        common = np.all([(targets[folds == fold] > 0).any(axis=0) for fold in usable], axis=0)
        choice[common] = np.sum([losses for _, losses in attempts], axis=0).argmin(axis=0)[common]
    held_out = {
        fold: tried[choice, :, columns].T for fold, (tried, _) in zip(usable, attempts, strict=True)
    }
    penalties = np.take(PENALTIES, choice)
    (weights,) = workers.map(LinearSvms(features, targets).fit, [penalties])
    taught = {fold: np.unique(pairs[folds != fold]) for fold in usable}
    return Classifiers(weights, penalties, held_out, taught)


def _try_penalties(
    features: np.ndarray, targets: np.ndarray, held: np.ndarray, workers: Workers
) -> tuple[np.ndarray, np.ndarray]:
    """For each penalty, the weights trained without the held samples, and their losses on those.

    Folds take turns, so that only one copy of the samples is in memory.
    """
    tried = list(workers.map(LinearSvms(features[~held], targets[~held]).fit, PENALTIES))
    slacks = (np.maximum(1 - targets[held] * margins(w, features[held]), 0) for w in tried)
    shares = balance(targets[held])
    return np.array(tried), np.array([(shares * slack**2).sum(axis=0) for slack in slacks])
