"""The terms that every CRF is composed of. An energy is minus the log of the paper's product."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from annotator_app.core.segmentation.chunks import Graph
from annotator_app.core.segmentation.classes import Classes
from annotator_app.core.segmentation.solver.expansion import alpha_expansion
from annotator_app.core.segmentation.unaries import Unaries

LABEL_COST_UNIT = 0.01  # of the video's volume, so that a label's price grows with its reward


@dataclass(frozen=True)
class Parameters:
    """What cross-validation chooses. The defaults serve when there is too little to choose by."""

    bias: float = 0.0  # added to the cost of every label but the background
    theta: float = 1.0  # the strength of the pairwise terms
    label_weight: float = 1.0  # of the label costs
    consistency: float = 0.5  # of robust P^N's higher-order terms


@dataclass(eq=False)
class Evidence:
    """All that inference knows about a stretch of video.

    `video_costs` holds, for each task, -log Phi_V of each class (equation 21).
    """

    graph: Graph
    classes: Classes
    unaries: Unaries
    video_costs: dict[str, np.ndarray] = field(default_factory=dict)
    derived: dict[str, Any] = field(default_factory=dict)  # kept between tries of parameters


def data_term(graph: Graph, costs: np.ndarray, bias: float) -> np.ndarray:
    """Each supervoxel pays its label's cost once for each unit of its volume."""
    return (costs + bias * (np.arange(costs.shape[1]) > 0)) * graph.volume[:, None]


def contrast(graph: Graph, theta: float) -> np.ndarray:
    """Equation 5, theta / (1 + chi^2), for each unit of an edge's border."""
    return theta * graph.contact / (1 + graph.distance)


def potts(*layers: np.ndarray) -> np.ndarray:
    """Equation 17: the share of the layers in which two labels differ."""
    return np.mean([layer[:, None] != layer for layer in layers], axis=0)


def solve(
    graph: Graph,
    costs: np.ndarray,
    layers: Sequence[np.ndarray],
    parameters: Parameters,
    video_costs: np.ndarray | None = None,
) -> np.ndarray:
    """The labels of least energy. `layers` give each label's class in each layer with edges."""
    unary = data_term(graph, costs, parameters.bias)
    if not layers:
        return unary.argmin(axis=1)
    if video_costs is not None:
        video_costs = video_costs * parameters.label_weight * LABEL_COST_UNIT * graph.volume.sum()
    weights = contrast(graph, parameters.theta)
    return alpha_expansion(unary, graph.edges, weights, potts(*layers), video_costs)
