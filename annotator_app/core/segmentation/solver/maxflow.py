"""Maximum flow by augmenting paths along search trees that are kept between paths.

This follows Boykov and Kolmogorov (2004), but grows trees from the source alone. In an expansion
move few nodes lean towards the new label, so the search stays near them and leaves the rest of
the graph unread.

The graph is in compressed rows: node i owns the arcs `first[i]:first[i + 1]`, arc a leads to
`head[a]`, and `twin[a]` is its reverse. Terminals are implicit: `excess[i]` is the capacity from
the source if positive, and minus the capacity to the sink if negative.
"""

import numpy as np
from numba import njit

# Values of `parent[i]` other than the arc from i to its parent.
FREE, ROOT, ORPHAN = -1, -2, -3


@njit(cache=True, nogil=True)
def min_cut(
    first: np.ndarray, head: np.ndarray, twin: np.ndarray, capacity: np.ndarray, excess: np.ndarray
) -> np.ndarray:
    """Return the smallest source side of a minimum cut; `capacity` and `excess` become residuals.

    Only the arcs of nodes that join a tree are read.
    """
    n = len(excess)
    parent = np.empty(n, np.int32)
    depth = np.empty(n, np.int32)
    checked = np.empty(n, np.int32)  # when the node's depth was last known to be right
    orphans = np.empty(n, np.int32)
    queue = np.empty(n + 1, np.int32)  # a ring of the nodes that may still grow
    queued = np.empty(n, np.bool_)
    front = back = clock = 0
    _push_to_neighbours(first, head, twin, capacity, excess)
    for i in range(n):
        queued[i] = excess[i] > 0
        parent[i] = ROOT if queued[i] else FREE
        depth[i] = checked[i] = 0
        queue[back] = i
        back += queued[i]

    while front != back:
        i = queue[front]
        front = front + 1 if front < n else 0
        queued[i] = False
        arc = first[i]
        while arc < first[i + 1] and parent[i] != FREE:
            j = head[arc]
            if capacity[arc] > 0 and excess[j] < 0:
                clock += 1
                lost = _augment(i, arc, head, twin, capacity, excess, parent, orphans)
                while lost:
                    lost -= 1
                    orphan = orphans[lost]
                    if _adopt(orphan, first, head, twin, capacity, parent, depth, checked, clock):
                        continue
                    parent[orphan] = FREE
                    for out in range(first[orphan], first[orphan + 1]):
                        k = head[out]
                        if parent[k] == twin[out]:
                            parent[k] = ORPHAN
                            orphans[lost] = k
                            lost += 1
                        if parent[k] != FREE and capacity[twin[out]] > 0 and not queued[k]:
                            queue[back], queued[k] = k, True
                            back = back + 1 if back < n else 0
                continue  # the same arc may carry more
            if capacity[arc] > 0 and parent[j] == FREE:
                parent[j], depth[j], checked[j] = twin[arc], depth[i] + 1, checked[i]
                if not queued[j]:
                    queue[back], queued[j] = j, True
                    back = back + 1 if back < n else 0
            arc += 1

    for i in range(n):
        queued[i] = parent[i] != FREE
    return queued


@njit(inline="always")
def _push_to_neighbours(
    first: np.ndarray, head: np.ndarray, twin: np.ndarray, capacity: np.ndarray, excess: np.ndarray
) -> None:
    """Use up the paths of one arc, which need no tree."""
    for i in range(len(excess)):
        for arc in range(first[i], first[i + 1]):
            if excess[i] <= 0:
                break
            flow = min(excess[i], capacity[arc], -excess[head[arc]])
            if flow > 0:
                capacity[arc] -= flow
                capacity[twin[arc]] += flow
                excess[i] -= flow
                excess[head[arc]] += flow


@njit(inline="always")
def _augment(
    tip: int,
    last: int,
    head: np.ndarray,
    twin: np.ndarray,
    capacity: np.ndarray,
    excess: np.ndarray,
    parent: np.ndarray,
    orphans: np.ndarray,
) -> int:
    """Push flow from `tip`'s root out through arc `last`; list and count the nodes cut off."""
    flow = min(capacity[last], -excess[head[last]])
    node = tip
    while parent[node] != ROOT:
        flow = min(flow, capacity[twin[parent[node]]])
        node = head[parent[node]]
    flow = min(flow, excess[node])

    capacity[last] -= flow
    capacity[twin[last]] += flow
    excess[head[last]] += flow
    lost = 0
    node = tip
    while parent[node] != ROOT:
        up = parent[node]
        capacity[up] += flow
        capacity[twin[up]] -= flow
        if capacity[twin[up]] <= 0:
            parent[node], orphans[lost] = ORPHAN, node
            lost += 1
        node = head[up]
    excess[node] -= flow
    if excess[node] <= 0:
        parent[node], orphans[lost] = ORPHAN, node
        lost += 1
    return lost


@njit(inline="always")
def _adopt(
    orphan: int,
    first: np.ndarray,
    head: np.ndarray,
    twin: np.ndarray,
    capacity: np.ndarray,
    parent: np.ndarray,
    depth: np.ndarray,
    checked: np.ndarray,
    clock: int,
) -> bool:
    """Hang `orphan` under the neighbour nearest to a root, if one can still feed it."""
    best, nearest = FREE, len(parent) + 1
    for arc in range(first[orphan], first[orphan + 1]):
        node = head[arc]
        if parent[node] == FREE or capacity[twin[arc]] <= 0:
            continue
        steps = 0
        while parent[node] >= 0 and checked[node] != clock:
            node = head[parent[node]]
            steps += 1
        if parent[node] == ORPHAN or parent[node] == FREE:
            continue
        steps += depth[node]
        if steps < nearest:
            best, nearest = arc, steps
            if steps == 0:
                break
        node = head[arc]
        while parent[node] >= 0 and checked[node] != clock:
            checked[node], depth[node] = clock, steps
            node = head[parent[node]]
            steps -= 1
    if best == FREE:
        return False
    parent[orphan], depth[orphan], checked[orphan] = best, nearest + 1, clock
    return True
