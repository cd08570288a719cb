"""The paper's five segmentation models (section 4.3), each in three settings.

Unary and pairwise costs are averaged over the layers that they sum. That only rescales the tuned
parameters, and lets one range of them serve all five.
"""

import numpy as np

from annotator_app.core.segmentation.catalogue import MODELS
from annotator_app.core.segmentation.comparisons import fully_connected, robust_pn
from annotator_app.core.segmentation.terms import Evidence, Parameters, solve


def naive_bayes(evidence: Evidence, setting: str, parameters: Parameters) -> np.ndarray:
    """Equation 2: a CRF over actors and one over actions, which know nothing of each other."""
    layers = [_flat(evidence, task, setting, parameters) for task in ("actor", "action")]
    return np.column_stack(layers).astype(np.uint16)


def joint(evidence: Evidence, setting: str, parameters: Parameters) -> np.ndarray:
    """Equation 6: one CRF over the valid pairs."""
    return evidence.classes.parts[_flat(evidence, "pair", setting, parameters)]


def conditional(evidence: Evidence, setting: str, parameters: Parameters) -> np.ndarray:
    """The actor as naive Bayes finds it, and then the action given that actor."""
    actors = _flat(evidence, "actor", setting, parameters)
    allowed = actors[:, None] == evidence.classes.of_pairs("actor")
    costs = np.where(allowed, evidence.unaries.action_given_actor, np.inf)
    return _over_pairs(evidence, costs, ("action",), setting, parameters)


def bilayer(evidence: Evidence, setting: str, parameters: Parameters) -> np.ndarray:
    """Equation 7. The pair's score is an edge between the layers, so unaries alone lack it."""
    if setting == "unary":
        return naive_bayes(evidence, setting, parameters)
    return _over_pairs(evidence, _layers(evidence) / 3, ("actor", "action"), setting, parameters)


def trilayer(evidence: Evidence, setting: str, parameters: Parameters) -> np.ndarray:
    """Equations 16 and 17: three layers, tied by the conditional classifiers."""
    layers = "actor", "action", "pair"
    return _over_pairs(evidence, trilayer_costs(evidence), layers, setting, parameters)


def trilayer_costs(evidence: Evidence) -> np.ndarray:
    unaries = evidence.unaries
    return (_layers(evidence) + unaries.action_given_actor + unaries.actor_given_action) / 3


def _layers(evidence: Evidence) -> np.ndarray:
    """For each pair, the costs of its actor, its action and itself."""
    unaries, (actor, action) = evidence.unaries, evidence.classes.parts.T
    return unaries.actor[:, actor] + unaries.action[:, action] + unaries.pair


def _flat(evidence: Evidence, task: str, setting: str, parameters: Parameters) -> np.ndarray:
    costs = getattr(evidence.unaries, task)
    layers = [] if setting == "unary" else [np.arange(costs.shape[1])]
    video_costs = evidence.video_costs[task] if setting == "full" else None
    return solve(evidence.graph, costs, layers, parameters, video_costs)


def _over_pairs(
    evidence: Evidence,
    costs: np.ndarray,
    tasks: tuple[str, ...],
    setting: str,
    parameters: Parameters,
) -> np.ndarray:
    layers = [] if setting == "unary" else [evidence.classes.of_pairs(task) for task in tasks]
    video_costs = evidence.video_costs["pair"] if setting == "full" else None
    return evidence.classes.parts[solve(evidence.graph, costs, layers, parameters, video_costs)]


_FAMILIES = {
    family.__name__: family
    for family in (naive_bayes, joint, conditional, bilayer, trilayer, robust_pn, fully_connected)
}


def segment(evidence: Evidence, model: str, parameters: Parameters) -> np.ndarray:
    """Each supervoxel's actor and action, by one of `catalogue.MODELS`."""
    return _FAMILIES[MODELS[model].family](evidence, MODELS[model].setting, parameters)
