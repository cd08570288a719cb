"""The search for minimal videos: stimuli, their pixels, and strategies to choose among them."""

from annotator_app.core.reduction.evidence import Evidence, Settings, Tally
from annotator_app.core.reduction.plan import Assignment, Node, Plan, Result
from annotator_app.core.reduction.rendering import cut_root, enlarge, render, to_gif
from annotator_app.core.reduction.simulation import STRATEGIES, Simulation, make_strategy, simulate
from annotator_app.core.reduction.stimulus import Rules, Stimulus, describe_cut, is_temporal
from annotator_app.core.reduction.strategy import Strategy

__all__ = [
    "STRATEGIES",
    "Assignment",
    "Evidence",
    "Node",
    "Plan",
    "Result",
    "Rules",
    "Settings",
    "Simulation",
    "Stimulus",
    "Strategy",
    "Tally",
    "cut_root",
    "describe_cut",
    "enlarge",
    "is_temporal",
    "make_strategy",
    "render",
    "simulate",
    "to_gif",
]
