"""A search as its strategy sees it."""

import numpy as np

from annotator_app.core.reduction import Evidence, Strategy, make_strategy
from annotator_app.models.searches import Node, Search
from annotator_app.selectors.nodes import node_frames


def strategy_of(search: Search) -> Strategy:
    return make_strategy(search.strategy, search.root, search.settings)


def evidence_of(search: Search, nodes: list[Node] | None = None) -> Evidence:
    """Pass the search's `nodes` if they are loaded already."""
    nodes = list(search.nodes.all()) if nodes is None else nodes
    stimuli = [(node.stimulus, node) for node in nodes]
    accepted = sum(node.graded_right for node in nodes)
    refused = sum(node.graded_wrong for node in nodes)
    return Evidence(
        tallies={stimulus: node.tally for stimulus, node in stimuli if node.taken},
        panels={node.stimulus: node.tally for node in confirming_nodes(search)},
        pruned=frozenset(stimulus for stimulus, node in stimuli if node.pruned),
        extended=frozenset(stimulus for stimulus, node in stimuli if node.extended),
        confirming=frozenset(stimulus for stimulus, node in stimuli if node.confirmation),
        queue_right=accepted / (accepted + refused + 1),
    )


def confirming_nodes(search: Search) -> list[Node]:
    """The copies of a search's nodes that fresh panels see."""
    copies = Node.objects.filter(search__source=search, search__kind=Search.Kind.CONFIRMATION)
    return list(copies)


def root_frames(search: Search) -> np.ndarray:
    return node_frames(search.nodes.select_related("clip").get(key=search.root.key))
