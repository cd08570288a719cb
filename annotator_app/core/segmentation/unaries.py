"""The supervoxel classifiers, and the costs that they give each label (sections 4.3 and 6.3.1).

There is a one-versus-all classifier for the background and for each actor, action and pair, and
two conditional ones for each pair: its action against the same actor's other actions, and its
actor against the others that do the same action. They are the columns of one weight matrix.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_expit, log_softmax

from annotator_app.core.segmentation.chunks import Graph
from annotator_app.core.segmentation.classes import TASKS, Classes
from annotator_app.core.segmentation.svm import SHARPNESS, margins


def features(histograms: np.ndarray, cues: np.ndarray) -> np.ndarray:
    """Each cue enters with two ramps as well, so that a linear classifier can bend it."""
    ramps = [cues, np.minimum(cues, 0.25), np.maximum(cues, 0.6)]
    return np.hstack([histograms * np.float32(1 / 255), *ramps])


def targets(classes: Classes) -> np.ndarray:
    """For each pair's number (rows), what each classifier (columns) should say: 1, -1 or 0."""
    actor, action, pair = (classes.of_pairs(task)[:, None] for task in TASKS)
    columns = [np.where(pair == 0, 1, -1)]
    columns += [np.where(own == np.unique(own)[1:], 1, -1) for own in (actor, action, pair)]
    columns += [columns[3] * (given == given.T)[:, 1:] for given in (actor, action)]
    return np.hstack(columns).astype(np.int8)


@dataclass(eq=False)
class Unaries:
    """Minus the log of each potential, for each supervoxel (rows) and label (columns)."""

    actor: np.ndarray  # phi
    action: np.ndarray  # psi
    pair: np.ndarray  # varphi
    action_given_actor: np.ndarray  # mu, by pair
    actor_given_action: np.ndarray  # nu, by pair


def classify(graph: Graph, weights: np.ndarray, classes: Classes) -> Unaries:
    """Turn margins into distributions over labels.

    The background's classifier gives the odds of the background, and the others of a layer share
    what is left by softmax.
    """
    scores = SHARPNESS * margins(weights, features(graph.histograms, graph.cues))
    pairs = len(classes.pairs)
    sizes = [1, len(classes.actors), len(classes.actions), pairs, pairs]
    background, *layers, by_actor, by_action = np.split(scores, np.cumsum(sizes), axis=1)
    costs = [
        -np.hstack([log_expit(background), log_expit(-background) + log_softmax(layer, axis=1)])
        for layer in layers
    ]
    for conditional, given in zip((by_actor, by_action), classes.parts[1:].T, strict=True):
        cost = np.zeros((len(graph), pairs + 1), np.float32)
        for group in np.unique(given):
            members = np.flatnonzero(given == group)
            cost[:, members + 1] = -log_softmax(conditional[:, members], axis=1)
        costs.append(cost)
    return Unaries(*costs)
