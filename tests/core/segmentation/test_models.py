"""The models' equations, on potentials set by hand."""

from dataclasses import replace

import numpy as np
import pytest

from annotator_app.core.segmentation import recognition, terms, tuning, unaries
from annotator_app.core.segmentation.chunks import Graph
from annotator_app.core.segmentation.classes import TASKS, Classes
from annotator_app.core.segmentation.crfs import segment
from annotator_app.core.segmentation.terms import Evidence, Parameters

CLASSES = Classes((("adult", "walking"), ("bird", "flying"), ("bird", "walking")))
ADULT_WALKING, BIRD_FLYING, BIRD_WALKING, ADULT_FLYING = [1, 1], [2, 2], [2, 1], [1, 2]


def chain(actor, action, pair, by_actor=(0, 0, 0, 0), by_action=(0, 0, 0, 0), nodes=5):
    """Nodes in a row that share their costs, where one row of them is given."""
    edges = np.column_stack([np.arange(nodes - 1), np.arange(1, nodes)])
    ones, blank = np.ones(nodes), np.zeros((nodes, 6))
    graph = Graph(ones, blank, blank, blank, edges, ones[1:], 0 * ones[1:])
    layers = actor, action, pair, by_actor, by_action
    costs = (np.zeros((nodes, 1)) + layer for layer in layers)
    return Evidence(graph, CLASSES, unaries.Unaries(*costs))


def test_the_five_models_weigh_the_same_evidence_as_their_equations_say():
    evidence = chain(actor=[9, 0, 1], action=[9, 1, 0], pair=[9, 2, 0.5, 0], by_actor=[0, 0, 3, 0])
    expected = {
        "naive_bayes.pairwise": ADULT_FLYING,  # each layer's best, though no such pair exists
        "bilayer.unary": ADULT_FLYING,
        "joint.pairwise": BIRD_WALKING,
        "conditional.pairwise": ADULT_WALKING,  # all that an adult can do
        "bilayer.pairwise": BIRD_FLYING,  # 1.5, against 3 and 2
        "trilayer.pairwise": BIRD_WALKING,  # 2, against 3 and 4.5
    }
    assert {m: segment(evidence, m, Parameters())[0].tolist() for m in expected} == expected


@pytest.mark.parametrize("model", ["joint.pairwise", "robust_pn", "fully_connected"])
def test_smoothing_mends_a_weak_outlier(model):
    pair = np.array([[9.0, 0, 3, 3]] * 5)
    pair[2] = 9, 0.5, 0, 3
    evidence = chain([0] * 3, [0] * 3, pair)
    assert segment(evidence, "joint.unary", Parameters())[2].tolist() == BIRD_FLYING
    assert segment(evidence, model, Parameters()).tolist() == [ADULT_WALKING] * 5


def test_recognition_of_the_video_overrules_a_weak_majority():
    evidence = chain([0] * 3, [0] * 3, pair=[9, 0, 0.02, 9])
    evidence.video_costs = {"pair": -np.log([1, 0.01, 0.9, 0.9])}
    assert segment(evidence, "joint.pairwise", Parameters())[0].tolist() == ADULT_WALKING
    assert segment(evidence, "joint.full", Parameters())[0].tolist() == BIRD_FLYING


def test_equations_5_and_17():
    graph = replace(chain([0], [0], [0]).graph, distance=np.array([0, 1, 3, 9]))
    assert terms.contrast(graph, theta=2).tolist() == [2, 1, 0.5, 0.2]
    layers = 3 * terms.potts(*map(CLASSES.of_pairs, TASKS))
    assert layers[1:, 1:].tolist() == [[0, 3, 2], [3, 0, 2], [2, 2, 0]]


def test_a_conditional_classifier_sees_only_its_own_actor_or_action():
    table = unaries.targets(CLASSES)
    assert table[:, -6:-3].tolist() == [[0, 0, 0], [1, 0, 0], [0, 1, -1], [0, -1, 1]]
    assert table[:, -3:].tolist() == [[0, 0, 0], [1, 0, -1], [0, 1, 0], [-1, 0, 1]]


def test_the_three_recognisers():
    costs = {"actor": [[0, 1]], "action": [[2, 0]], "pair": [[3, 1, 0.5]]}
    scores = {task: -np.array(rows, float) for task, rows in costs.items()}
    named = {
        model: recognition.decide(model, recognition.combine(model, scores, CLASSES, 1), CLASSES)
        for model in ("naive_bayes", "joint", "trilayer")
    }
    assert [row.tolist() for [row] in named.values()] == [ADULT_FLYING, BIRD_WALKING, BIRD_FLYING]
    assert CLASSES.of_prediction(named["naive_bayes"], "pair").tolist() == [4]  # "other"


def test_tuning_follows_a_gain_on_all_videos_but_not_one_videos_luck():
    def objective(parameters):
        videos = -abs(parameters.bias + 2) + parameters.theta * np.array([0.1, -0.01, -0.01])
        return np.array([videos.mean(), *(np.delete(videos, n).mean() for n in range(3))])

    assert tuning.climb(objective, Parameters(), ["bias", "theta"]) == Parameters(bias=-2)
