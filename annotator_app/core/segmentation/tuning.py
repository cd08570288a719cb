"""Choose each CRF's parameters on held-out videos: training folds, or long validation videos."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from annotator_app.core import metrics
from annotator_app.core.segmentation.catalogue import COMPARISONS, MODELS
from annotator_app.core.segmentation.classes import TASKS, Classes
from annotator_app.core.segmentation.crfs import segment
from annotator_app.core.segmentation.terms import Evidence, Parameters
from annotator_app.core.segmentation.truth import PixelTruth, TrackTruth
from annotator_app.core.segmentation.workers import Workers

GRIDS = {
    "bias": (-4.0, -3.0, -2.0, -1.5, -1.0, -0.5, 0.0, 0.5, 1.0, 2.0, 3.0),
    "theta": (0.25, 0.5, 1.0, 2.0, 4.0, 8.0),
    "label_weight": (0.1, 0.25, 0.5, 1.0, 2.0, 4.0),
    "consistency": (0.125, 0.25, 0.5, 1.0, 2.0),
}
WORTHWHILE = 0.001  # a smaller gain does not move a parameter

# The paper's conditional model starts from naive Bayes's actors, and its bilayer model has naive
# Bayes's unaries. That holds only if they share its parameters.
SHARED = {
    "bilayer.unary": "naive_bayes.unary",
    **{f"conditional.{s}": f"naive_bayes.{s}" for s in ("unary", "pairwise", "full")},
}

# Scores a model with some parameters: on all the examples, and then without each in turn.
Objective = Callable[[str, Parameters], np.ndarray]


@dataclass(eq=False)
class ShortExample:
    evidence: Evidence
    truth: PixelTruth
    taught: np.ndarray  # the pairs that its classifiers were trained on


@dataclass(eq=False)
class LongExample:
    evidence: Evidence
    truth: TrackTruth


def pixel_objective(
    examples: Sequence[ShortExample], classes: Classes, workers: Workers
) -> Objective:
    """The mean of per-class accuracy and IoU over the three tasks, and over actor or background.

    Accuracy alone would flood the picture, as the background is but one class. A task leaves out
    the pixels of classes that the other folds lack: no parameter could get them right.
    """

    def tallies(model: str, parameters: Parameters, example: ShortExample) -> list[np.ndarray]:
        prediction, found = segment(example.evidence, model, parameters), []
        for task in TASKS:
            matrix = example.truth.confusion(classes, task, prediction)
            known = np.isin(np.arange(len(matrix)), classes.of_pairs(task)[example.taught])
            found.append(metrics.tally(matrix * known[:, None]))
        return [*found, metrics.tally(metrics.foreground(matrix))]

    def objective(model: str, parameters: Parameters) -> np.ndarray:
        by_task = zip(*workers.map(partial(tallies, model, parameters), examples), strict=True)
        totals = [_jackknife_sums(rows) for rows in by_task]
        means = [*map(metrics.mean_class_accuracy, totals), *map(metrics.mean_iou, totals)]
        return metrics.defined_mean(np.transpose(means))

    return objective


def _jackknife_sums(rows: Sequence[np.ndarray]) -> np.ndarray:
    """The sum of all the rows, and then the sum without each in turn."""
    total = np.sum(rows, axis=0, keepdims=True)
    return np.concatenate([total, total - rows])


def track_objective(
    examples: Sequence[LongExample], classes: Classes, workers: Workers
) -> Objective:
    """The harmonic mean of track recall over all sigmas, and the share of pixels in a right box.

    Recall alone would reward scattering every label everywhere.
    """

    def counts(model: str, parameters: Parameters, example: LongExample) -> np.ndarray:
        pairs = classes.of_prediction(segment(example.evidence, model, parameters), "pair")
        frames = example.truth.frames()
        coverages = example.truth.hits(pairs)[frames > 0] / frames[frames > 0]
        recalled = np.nansum(metrics.track_recall(coverages).mean() * len(coverages))
        return np.array([recalled, len(coverages), *example.truth.pixels(pairs)])

    def objective(model: str, parameters: Parameters) -> np.ndarray:
        rows = list(workers.map(partial(counts, model, parameters), examples))
        recalled, tracks, boxed, claimed = _jackknife_sums(rows).T
        recall = recalled / np.maximum(tracks, 1)
        precision = np.minimum(boxed / np.maximum(claimed, 1), 1)
        return 2 * recall * precision / (recall + precision + 1e-9)

    return objective


def tune(
    objective: Objective | None,
    models: Sequence[str],
    workers: Workers,
    starts: dict[str, Parameters] | None = None,
) -> dict[str, Parameters]:
    """Parameters for each model. Without `starts`, each setting goes on from the one before."""
    chosen: dict[str, Parameters] = {}
    for done, model in enumerate(models):
        workers.report(done / len(models))
        family, setting = MODELS[model].family, MODELS[model].setting
        before = f"{family}.{'pairwise' if setting == 'full' else 'unary'}"
        before = "joint.pairwise" if family in COMPARISONS else before
        start = starts[model] if starts else chosen.get(before, Parameters())
        if model in SHARED:
            chosen[model] = chosen[SHARED[model]]
        elif objective is None:
            chosen[model] = start
        else:
            chosen[model] = climb(partial(objective, model), start, free_parameters(model))
    return chosen


def free_parameters(model: str) -> tuple[str, ...]:
    if model == "robust_pn":
        return "consistency", "theta", "bias"
    by_setting = {
        "unary": ("bias",),
        "pairwise": ("theta", "bias"),
        "full": ("label_weight", "bias"),
    }
    return by_setting[MODELS[model].setting]


def climb(
    objective: Callable[[Parameters], np.ndarray], best: Parameters, names: Sequence[str]
) -> Parameters:
    """Step each parameter along its grid, up and then down, for as long as that clearly helps."""
    score = cache(objective)
    for name in names:
        grid = GRIDS[name]
        for step in (1, -1):
            while 0 <= (place := grid.index(getattr(best, name)) + step) < len(grid):
                candidate = replace(best, **{name: grid[place]})
                if not _is_real(score(candidate) - score(best)):
                    break
                best = candidate
    return best


def _is_real(gains: np.ndarray) -> bool:
    """Whether a gain exceeds its jackknife standard error, and so is not one video's luck."""
    others = np.nan_to_num(gains[1:])
    return bool(gains[0] > max(WORTHWHILE, np.sqrt((len(others) - 1) * others.var())))
