"""Video-level recognition by naive Bayes, the joint product space and the trilayer model.

Sections 4.1, 4.2, 6.1 and 6.2. A score is the log of a sigmoid of an SVM's margin, so the sum of
two is the log of their product.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import log_expit

from annotator_app.core import metrics
from annotator_app.core.segmentation.classes import TASKS, Classes
from annotator_app.core.segmentation.dataset import Clip
from annotator_app.core.segmentation.svm import NEVER, SHARPNESS, margins
from annotator_app.core.segmentation.video_classifier import DEFAULT_C, one_versus_all
from annotator_app.core.taxonomy import NONE

PRICES = (DEFAULT_C, 1.0, 100.0)  # the SVMs' C; the first of each list is the default
RARE = 10  # videos: a class with fewer is not tuned
MIXES = (1.0, 0.3, 3.0)  # the weight of the naive Bayes terms in the trilayer model

Scores = dict[str, np.ndarray]  # for each task, (videos, classes) without background and other


def presence(clips: Sequence[Clip], classes: Classes, single: bool) -> Scores:
    """Which classes each video shows: its primary pair's, or those of all its pairs.

    A video whose pairs are only partly known has none, and is left out: unknown is not absent.
    """
    shown = {task: np.zeros((len(clips), len(classes.names(task)) - 2), bool) for task in TASKS}
    for task, table in shown.items():
        of_pairs = classes.of_pairs(task)
        for row, clip in zip(table, clips, strict=True):
            pairs = [clip.primary] if single else [] if clip.partial else clip.pairs
            row[of_pairs[[classes.number(pair) for pair in pairs if pair]] - 1] = True
    return shown


def dominant(classes: Classes, task: str) -> np.ndarray:
    """Which classes table I counts: `none` is no video's action (section 6.1)."""
    if task == "actor":
        return np.ones(len(classes.actors), bool)
    actions = classes.actions if task == "action" else [action for _, action in classes.pairs]
    return np.array([action != NONE for action in actions], bool)


def combine(model: str, scores: Scores, classes: Classes, mix: float) -> Scores:
    """One model's scores for all three tasks, from those of the three sets of classifiers."""
    actor, action = classes.parts[1:].T - 1
    independent = scores["actor"][:, actor] + scores["action"][:, action]
    if model == "naive_bayes":
        return scores | {"pair": independent}
    pair = scores["pair"]
    if model == "trilayer":
        pair = (pair + mix * independent) / (1 + 2 * mix)
    best = {
        task: np.column_stack([pair[:, part == k].max(axis=1) for k in np.unique(part)])
        for task, part in (("actor", actor), ("action", action))
    }
    return best | {"pair": pair}


def decide(model: str, scores: Scores, classes: Classes) -> np.ndarray:
    """Each video's actor and action. Naive Bayes takes them apart, and may name no valid pair."""
    if model == "naive_bayes":
        return np.column_stack([scores[task].argmax(axis=1) + 1 for task in TASKS[:2]])
    return classes.parts[scores["pair"].argmax(axis=1) + 1]


@dataclass(eq=False)
class Recogniser:
    """One-versus-all SVMs for one way of labelling videos, tuned on held-out folds."""

    weights: dict[str, np.ndarray]
    prices: dict[str, np.ndarray]
    mix: float
    held_out: Scores  # of each training video, by SVMs that did not see its fold

    def scores(self, to_training: np.ndarray) -> Scores:
        return {task: _scores(self.weights[task], to_training) for task in TASKS}


def _fit(
    gram: np.ndarray, present: np.ndarray, allowed: np.ndarray | bool, price: float | np.ndarray
) -> np.ndarray:
    """Train on the allowed videos. One with no class, such as no primary pair, teaches nothing."""
    used = present.any(axis=1) & allowed
    weights = np.zeros((len(gram) + 1, present.shape[1]), np.float32)
    weights[np.append(used, True)] = one_versus_all(gram[np.ix_(used, used)], present[used], price)
    weights[-1, ~present[used].any(axis=0)] = NEVER
    return weights


def _scores(weights: np.ndarray, to_training: np.ndarray) -> np.ndarray:
    return log_expit(SHARPNESS * margins(weights, to_training))


def train(
    gram: np.ndarray,
    present: Scores,
    folds: np.ndarray,
    classes: Classes,
    run: Callable = map,
) -> Recogniser:
    """Choose each class's C, and the mix, by held-out average precision; `run` is a `map`.

    A rare class keeps the default, and has no say in the mix: its precision is mostly luck.
    """

    def cross_validate(job: tuple[str, float]) -> np.ndarray:
        shown, found = present[job[0]], np.empty(present[job[0]].shape)
        for held in (folds == fold for fold in np.unique(folds)):
            found[held] = _scores(_fit(gram, shown, ~held, job[1]), gram[held])
        return found

    prices, held_out, common = {}, {}, {}
    for task, shown in present.items():
        tried = np.array(list(run(cross_validate, [(task, price) for price in PRICES])))
        common[task] = shown.sum(axis=0) >= RARE
        choice = np.zeros(shown.shape[1], int)
        for k in np.flatnonzero(common[task]):
            choice[k] = np.argmax([metrics.average_precision(shown[:, k], s[:, k]) for s in tried])
        prices[task] = np.take(PRICES, choice)
        held_out[task] = tried[choice, :, np.arange(len(choice))].T

    relevant = present["pair"] & common["pair"]
    precision = [
        metrics.mean_average_precision(
            relevant, combine("trilayer", held_out, classes, mix)["pair"]
        )
        for mix in MIXES
    ]
    weights = run(lambda task: _fit(gram, present[task], True, prices[task]), TASKS)
    mix = MIXES[np.argmax(np.nan_to_num(precision))]
    return Recogniser(dict(zip(TASKS, weights, strict=True)), prices, mix, held_out)


def video_costs(scores: Scores, classes: Classes, mix: float) -> Scores:
    """-log Phi_V (equation 21) of each class, after a 0 for the background.

    It is naive Bayes's score for actors and actions, and the trilayer model's for pairs.
    """
    chosen = scores | {"pair": combine("trilayer", scores, classes, mix)["pair"]}
    return {task: np.pad(-chosen[task], ((0, 0), (1, 0))) for task in TASKS}
