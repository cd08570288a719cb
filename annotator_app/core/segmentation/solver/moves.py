"""The compiled steps of one expansion move: write its graph, and price its result.

The graph has a node for each variable and one for each label. A node on the source side of the
cut takes the label alpha. The node of label l holds l's cost as a reward and has an unbounded arc
to each variable labelled l, so the reward is earned only if they all leave (Delong et al., 2012).
A variable's last arc is the one to its label's node.
"""

import numpy as np
from numba import njit


@njit(cache=True, nogil=True)
def link_variables(
    edges: np.ndarray,
    weights: np.ndarray,
    first: np.ndarray,
    head: np.ndarray,
    twin: np.ndarray,
    weight: np.ndarray,
) -> None:
    """Lay each edge down as two arcs."""
    free = first.copy()
    for edge in range(len(edges)):
        i, j = edges[edge, 0], edges[edge, 1]
        out, back = free[i], free[j]
        head[out], twin[out], weight[out] = j, back, weights[edge]
        head[back], twin[back], weight[back] = i, out, weights[edge]
        free[i] += 1
        free[j] += 1


@njit(cache=True, nogil=True)
def link_labels(
    labels: np.ndarray, members: np.ndarray, first: np.ndarray, head: np.ndarray, twin: np.ndarray
) -> None:
    """Count each label's variables into `members`, and join them to its node."""
    n = len(labels)
    for label in range(len(members)):
        members[label] = 0
    for i in range(n):
        members[labels[i]] += 1
    for label in range(len(members)):
        first[n + label + 1] = first[n + label] + members[label]
    free = first[n:].copy()
    for i in range(n):
        out, back = first[i + 1] - 1, free[labels[i]]
        head[out], twin[out] = n + labels[i], back
        head[back], twin[back] = i, out
        free[labels[i]] += 1


@njit(cache=True, nogil=True)
def write_move(
    alpha: int,
    labels: np.ndarray,
    unary: np.ndarray,
    paid: np.ndarray,
    pairwise: np.ndarray,
    label_costs: np.ndarray,
    members: np.ndarray,
    strength: np.ndarray,
    first: np.ndarray,
    head: np.ndarray,
    weight: np.ndarray,
    capacity: np.ndarray,
    excess: np.ndarray,
) -> bool:
    """Fill `capacity` and `excess` for the move to `alpha`; false if it cannot lower the energy.

    An edge costs A if both ends stay, B if only the other end moves, C if only this end does and D
    if both do. That is a pull of (A - C + B - D) / 2 on this end, and a capacity of
    (B + C - A - D) / 2 each way. A variable whose edges could never repay its unary cost is tied
    to the sink, and its arcs are not written.
    """
    n, count = len(labels), len(pairwise)
    pull, bond = np.empty((count, count)), np.empty((count, count))
    most, stubborn = np.empty(count), np.empty(count)
    for own in range(count):
        most[own] = stubborn[own] = 0.0
        for other in range(count):
            a, b = pairwise[own, other], pairwise[own, alpha]
            c, d = pairwise[alpha, other], pairwise[alpha, alpha]
            pull[own, other] = (a - c + b - d) / 2
            bond[own, other] = max((b + c - a - d) / 2, 0.0)
            most[own] = max(most[own], pull[own, other] + bond[own, other])
    for i in range(n):
        stubborn[labels[i]] += max(unary[i] - paid[i] - most[labels[i]] * strength[i], 0.0)

    at_best = 0.0 if members[alpha] else -label_costs[alpha]
    for own in range(count):
        may_vanish = own != alpha and members[own] > 0 and stubborn[own] < label_costs[own]
        excess[n + own] = label_costs[own] if may_vanish else -np.inf
        if may_vanish:
            at_best += label_costs[own]
            for arc in range(first[n + own], first[n + own + 1]):
                capacity[arc] = np.inf
    for i in range(n):
        own, gain = labels[i], paid[i] - unary[i]
        if own == alpha or (excess[n + own] < 0 and gain + most[own] * strength[i] <= 0):
            excess[i] = -np.inf
            continue
        for arc in range(first[i], first[i + 1] - 1):
            other = labels[head[arc]]
            capacity[arc] = weight[arc] * bond[own, other]
            gain += weight[arc] * pull[own, other]
        capacity[first[i + 1] - 1] = 0.0
        excess[i] = gain
        at_best += max(gain, 0.0)
    return at_best > 0


@njit(cache=True, nogil=True)
def take_move(
    alpha: int,
    moves: np.ndarray,
    labels: np.ndarray,
    unary: np.ndarray,
    paid: np.ndarray,
    pairwise: np.ndarray,
    label_costs: np.ndarray,
    members: np.ndarray,
    first: np.ndarray,
    head: np.ndarray,
    weight: np.ndarray,
) -> bool:
    """Give `alpha` to the variables in `moves` if that lowers the true energy, beyond rounding."""
    staying = members.copy()
    before = after = scale = 0.0
    for i in range(len(labels)):
        if not moves[i]:
            continue
        own = labels[i]
        staying[own] -= 1
        before += paid[i] + (0.0 if staying[own] else label_costs[own])
        after += unary[i]
        scale += abs(paid[i]) + abs(unary[i])
        for arc in range(first[i], first[i + 1] - 1):
            j = head[arc]
            share = weight[arc] / 2 if moves[j] else weight[arc]
            before += share * pairwise[own, labels[j]]
            after += share * pairwise[alpha, alpha if moves[j] else labels[j]]
    after += 0.0 if members[alpha] else label_costs[alpha]
    if after >= before - 1e-12 * (scale + abs(before)):
        return False
    for i in range(len(labels)):
        if moves[i]:
            labels[i], paid[i] = alpha, unary[i]
    return True
