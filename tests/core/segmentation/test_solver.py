"""The solver against brute force on small graphs, and against SciPy's max-flow on larger ones."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_flow

from annotator_app.core.errors import InputError
from annotator_app.core.segmentation import alpha_expansion, energy
from annotator_app.core.segmentation.comparisons import TRUNCATION, with_segments

seeds = st.integers(0, 2**32 - 1)


def random_problem(seed, labels, nodes=6):
    """With repeated edges, loops, ties, negative costs and forbidden labels."""
    rng = np.random.default_rng(seed)
    unary = rng.normal(size=(nodes, labels)).round(rng.choice([0, 6]))
    unary[rng.random(unary.shape) < rng.choice([0, 0.3])] = np.inf
    unary[np.isinf(unary).all(axis=1), -1] = 1
    edges = rng.integers(0, nodes, (rng.integers(0, 14), 2))
    places = rng.random((labels, 2))
    metric = np.linalg.norm(places[:, None] - places, axis=2)
    pairwise = metric if rng.random() < 0.5 else 1 - np.eye(labels)
    label_costs = rng.exponential(size=labels) * rng.choice([0, 0.5, 3])
    return unary, edges, rng.random(len(edges)) * rng.choice([0.3, 2]), pairwise, label_costs


def energies(labellings, unary, edges, weights, pairwise, label_costs):
    """Written apart from the solver's own `energy`."""
    rows = np.array(list(labellings))
    total = unary[np.arange(len(unary)), rows].sum(axis=1)
    total += pairwise[rows[:, edges[:, 0]], rows[:, edges[:, 1]]] @ weights
    return total + (rows[:, :, None] == np.arange(len(pairwise))).any(axis=1) @ label_costs


@settings(max_examples=300)
@given(seeds, st.integers(1, 5))
def test_no_expansion_move_improves_the_result(seed, labels):
    problem = random_problem(seed, labels)
    found = alpha_expansion(*problem)
    moves = (m for a in range(labels) for m in product(*({own, a} for own in found.tolist())))
    assert energy(found, *problem) == pytest.approx(energies([found], *problem)[0])
    assert energy(found, *problem) <= energies(moves, *problem).min() + 1e-9


@settings(max_examples=150)
@given(seeds)
def test_two_labels_are_solved_exactly(seed):
    problem = random_problem(seed, labels=2, nodes=8)
    best = energies(product(range(2), repeat=8), *problem).min()
    assert energy(alpha_expansion(*problem), *problem) == pytest.approx(best)


@given(seeds)
def test_potts_energies_are_within_twice_the_optimum(seed):
    unary, edges, weights, _, _ = random_problem(seed, labels=3)
    problem = abs(unary), edges, weights, 1 - np.eye(3), np.zeros(3)
    best = energies(product(range(3), repeat=6), *problem).min()
    assert best - 1e-9 <= energy(alpha_expansion(*problem), *problem) <= 2 * best + 1e-9


@given(seeds)
def test_large_cuts_match_scipy(seed):
    rng, n = np.random.default_rng(seed), 400
    first = rng.integers(0, n, 1500)
    edges = np.column_stack([first, (first + rng.integers(1, 25, 1500)) % n])
    unary, weights = rng.integers(0, 40, (n, 2)), rng.integers(0, rng.choice([4, 12, 40]), 1500)
    tails = np.r_[edges[:, 0], edges[:, 1], np.full(n, n), np.arange(n)]
    heads = np.r_[edges[:, 1], edges[:, 0], np.arange(n), np.full(n, n + 1)]
    capacities = np.r_[weights, weights, unary[:, 0], unary[:, 1]].astype(np.int32)
    network = csr_array((capacities, (tails, heads)), shape=(n + 2, n + 2))
    problem = unary, edges, weights, 1 - np.eye(2)
    assert energy(alpha_expansion(*problem), *problem) == maximum_flow(network, n, n + 1).flow_value


def test_a_label_cost_removes_a_label_that_earns_less():
    problem = [[0, 1], [0, 1], [0.6, 0], [0.6, 0]], [], [], 1 - np.eye(2)
    assert alpha_expansion(*problem, label_costs=[0, 1.1]).tolist() == [0, 0, 1, 1]
    assert alpha_expansion(*problem, label_costs=[0, 1.3]).tolist() == [0, 0, 0, 0]
    assert alpha_expansion(*problem, label_costs=[2.1, 0]).tolist() == [1, 1, 1, 1]


@given(seeds)
def test_a_pairwise_term_that_is_no_metric_still_never_raises_the_energy(seed):
    unary, edges, weights, _, costs = random_problem(seed, labels=4)
    problem = np.minimum(unary, 9), edges, weights, (np.arange(4)[:, None] - range(4)) ** 2, costs
    assert energy(alpha_expansion(*problem), *problem) <= energy(np.zeros(6, int), *problem) + 1e-9


@given(seeds)
def test_segment_nodes_give_the_robust_pn_potential(seed):
    rng = np.random.default_rng(seed)
    labels, dissent, none = (
        rng.choice(3, 7, p=[0.7, 0.2, 0.1]),
        rng.random(7),
        np.zeros((0, 2), int),
    )
    problem = with_segments(np.zeros((7, 3)), none, np.zeros(0), [np.zeros(7, int)], dissent)
    paid = min(energy(np.append(labels, own), *problem) for own in range(4))
    disagreeing = min(dissent[labels != label].sum() for label in range(3))
    assert paid == pytest.approx(min(TRUNCATION * dissent.sum(), disagreeing))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("unary", [0, 1]),
        ("unary", [[0, np.nan], [0, 0]]),
        ("unary", [[np.inf, np.inf], [0, 0]]),
        ("edges", [[0, 2]]),
        ("edges", [[-1, 0]]),
        ("edges", [[0.5, 1]]),
        ("weights", [-1]),
        ("weights", [1, 1]),
        ("pairwise", [[0, 1], [2, 0]]),
        ("pairwise", np.zeros((3, 3))),
        ("label_costs", [0, -1]),
    ],
)
def test_a_malformed_problem_is_refused_by_name(name, value):
    good = {"unary": np.eye(2), "edges": [[0, 1]], "weights": [1], "pairwise": 1 - np.eye(2)}
    with pytest.raises(InputError, match=f"^{name} must"):
        alpha_expansion(**good | {name: value})


def test_no_nodes():
    assert alpha_expansion(np.zeros((0, 3)), [], [], np.zeros((3, 3))).shape == (0,)
