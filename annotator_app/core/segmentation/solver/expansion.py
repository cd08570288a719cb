"""Alpha-expansion with label costs (Boykov, Veksler and Zabih, 2001; Delong et al., 2012)."""

from collections import deque
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from annotator_app.core.errors import InputError


def energy(
    labels: np.ndarray,
    unary: np.ndarray,
    edges: np.ndarray,
    weights: np.ndarray,
    pairwise: np.ndarray,
    label_costs: np.ndarray | None = None,
) -> float:
    """E(l) = sum_i unary[i, l_i] + sum_ij w_ij pairwise[l_i, l_j] + the costs of labels in use."""
    total = unary[np.arange(len(labels)), labels].sum()
    total += weights @ pairwise[labels[edges[:, 0]], labels[edges[:, 1]]]
    return float(total if label_costs is None else total + label_costs[np.unique(labels)].sum())


def alpha_expansion(
    unary: ArrayLike,
    edges: ArrayLike,
    weights: ArrayLike,
    pairwise: ArrayLike,
    label_costs: ArrayLike | None = None,
) -> np.ndarray:
    """Label n nodes with L labels so that no expansion move lowers their `energy`.

    `unary` is (n, L), where infinity forbids a label; `edges` is (m, 2); `weights` is (m,) and
    not negative; `pairwise` is (L, L) and symmetric; `label_costs` is (L,) and not negative.
    Each move is optimal when `pairwise` is a metric; otherwise it minimises an upper bound.
    """
    unary, weights, pairwise = (np.asarray(a, np.float64) for a in (unary, weights, pairwise))
    edges = np.asarray(edges) if np.size(edges) else np.empty((0, 2), np.int32)
    costs = np.zeros(len(pairwise)) if label_costs is None else np.array(label_costs, np.float64)
    _check(unary, edges, weights, pairwise, costs)
    if not len(unary):
        return np.empty(0, np.int32)

    by_label = np.array(unary.T, order="C")
    loops = edges[:, 0] == edges[:, 1]
    if loops.any():
        by_label += np.outer(
            pairwise.diagonal(), np.bincount(edges[loops, 0], weights[loops], len(unary))
        )
        edges, weights = edges[~loops], weights[~loops]
    return _expand(
        by_label, np.array(edges, np.int32, order="C"), weights.copy(), pairwise.copy(), costs
    )


def _check(
    unary: np.ndarray,
    edges: np.ndarray,
    weights: np.ndarray,
    pairwise: np.ndarray,
    costs: np.ndarray,
) -> None:
    """Compiled code reads memory unchecked, so nothing malformed may reach it."""
    if unary.ndim != 2 or not unary.shape[1]:
        raise InputError("unary must have a row for each node and a column for each label.")
    nodes, count = unary.shape
    if not np.isfinite(unary.min(axis=1)).all():
        raise InputError("unary must hold no NaN, and leave each node a label of finite cost.")
    if edges.ndim != 2 or edges.shape[1] != 2 or edges.dtype.kind not in "iu":
        raise InputError("edges must be an (m, 2) array of whole node numbers.")
    if len(edges) and not 0 <= edges.min() <= edges.max() < nodes:
        raise InputError(f"edges must join nodes numbered from 0 to {nodes - 1}.")
    if pairwise.shape != (count, count) or not np.isfinite(pairwise).all():
        raise InputError(f"pairwise must be a finite ({count}, {count}) array.")
    if np.abs(pairwise - pairwise.T).max() > 1e-9 * np.abs(pairwise).max():
        raise InputError("pairwise must be symmetric.")
    for name, values, size in ("weights", weights, len(edges)), ("label_costs", costs, count):
        if values.shape != (size,) or not (np.isfinite(values) & (values >= 0)).all():
            raise InputError(f"{name} must be {size} finite numbers, none of them negative.")


def _expand(
    unary: np.ndarray,
    edges: np.ndarray,
    weights: np.ndarray,
    pairwise: np.ndarray,
    costs: np.ndarray,
) -> np.ndarray:
    """Lay out the graph once, and make moves on it, starting from label 0."""
    # Imported here because the web process imports this package and must not load Numba.
    from annotator_app.core.segmentation.solver import maxflow, moves

    count, n = unary.shape
    first = np.zeros(n + count + 1, np.int32)
    first[1 : n + 1] = np.cumsum(np.bincount(edges.ravel(), minlength=n) + 1)
    arcs = 2 * (len(edges) + n)
    head, twin = np.zeros((2, arcs), np.uint32)  # unsigned, so that they index with no check
    weight, capacity = np.zeros((2, arcs))
    moves.link_variables(edges, weights, first, head, twin, weight)
    strength = np.add.reduceat(weight[: first[n]], first[:n])

    labels = np.zeros(n, np.int32)
    barred = np.isinf(unary[0])
    labels[barred] = unary[:, barred].argmin(axis=0)
    paid = unary[labels, np.arange(n)]
    members, excess = np.empty(count, np.int32), np.empty(n + count)
    moves.link_labels(labels, members, first, head, twin)

    def expand(alpha: int) -> bool:
        state = (labels, unary[alpha], paid, pairwise, costs, members)
        if not moves.write_move(alpha, *state, strength, first, head, weight, capacity, excess):
            return False
        movers = maxflow.min_cut(first, head, twin, capacity, excess)
        if not moves.take_move(alpha, movers, *state, first, head, weight):
            return False
        moves.link_labels(labels, members, first, head, twin)
        return True

    _settle(list(range(count)), expand, set())
    return labels


def _settle(order: list[int], expand: Callable[[int], bool], settled: set[int]) -> list[int]:
    """Offer these labels, round after round, until none gains, and return their last order.

    `settled` holds the labels offered since the last gain. When only a few gain, they are settled
    among themselves first. The order decides which local minimum is reached: as in Delong et al.'s
    program, the turn after a refusal goes to the last in line, so that the two nearly always agree.
    """
    while not settled.issuperset(order):
        line, gained, refused = deque(order), [], []
        while line:
            alpha = line.popleft()
            if alpha not in settled and expand(alpha):
                settled.clear()
                gained.append(alpha)
            else:
                refused.append(alpha)
                line.rotate()
            settled.add(alpha)
        if len(gained) < len(order) // 2:
            gained = _settle(gained, expand, settled)
        order = gained + refused[::-1]
    return order
