"""The paper's tables I to III and its figure 10, as JSON. Scores are percentages."""

from typing import Any

import numpy as np

from annotator_app.core import metrics
from annotator_app.core.segmentation.catalogue import RECOGNISERS
from annotator_app.core.segmentation.classes import TASKS
from annotator_app.core.segmentation.results import SCORED_LONG_MODELS, SCORED_MODELS, Results

UNTRAINED_RULE = (
    "Means run over the classes that occur in the test videos, background included. A class that"
    " train lacks stays in them: segmentation scores 0 on it, single-label recognition counts its"
    " videos as wrong, and multi-label ranking has no classifier of its own for it. Only naive"
    " Bayes can still find such a pair, from its actor and its action."
)


def tables(results: Results) -> dict[str, Any]:
    """A table for which the test split has no video is None."""
    names = results.classes.names("pair")
    known = len(results.known.pairs) + 1
    return {
        "recognition": _recognition(results),
        "segmentation": _segmentation(results),
        "long_videos": _long_videos(results),
        "untrained": {
            "pairs": [names[n] for n in results.notes["tested"] if n >= known],
            "rule": UNTRAINED_RULE,
        },
        "pairs": results.classes.pairs,
        "parameters": results.notes["parameters"],
        "choices": results.notes["choices"],
    }


def percent(value: Any) -> float | None:
    return None if np.isnan(value) else round(100 * float(value), 4)


def _recognition(results: Results) -> dict[str, Any] | None:
    if not (results.arrays["relevant/actor"].any() or results.arrays["primary"].any()):
        return None
    models = {
        model: {
            "accuracy": {
                task: percent(metrics.defined_mean(results.single_label(model, task)))
                for task in TASKS
            },
            "map": {
                task: percent(metrics.mean_average_precision(*results.multi_label(model, task)))
                for task in TASKS
            },
        }
        for model in RECOGNISERS
    }
    single = int(np.count_nonzero(results.arrays["primary"]))
    return {"videos": len(results.videos), "single_label_videos": single, "models": models}


def _segmentation(results: Results) -> dict[str, Any] | None:
    if not len(results.arrays["cells"]):
        return None
    names, models = results.classes.names("pair"), {}
    for model in SCORED_MODELS:
        tallies = {task: metrics.tally(results.confusion(model, task)) for task in TASKS}
        accuracy, iou = metrics.class_accuracy(tallies["pair"]), metrics.class_iou(tallies["pair"])
        found = metrics.tally(metrics.foreground(results.confusion(model, "pair")))
        models[model] = {
            "accuracy": {
                task: percent(metrics.mean_class_accuracy(tallies[task])) for task in TASKS
            },
            "iou": {task: percent(metrics.mean_iou(tallies[task])) for task in TASKS},
            # Of "some actor" against the background, whatever its name.
            "foreground_iou": percent(metrics.class_iou(found)[1]),
            "classes": {
                names[k]: {"accuracy": percent(accuracy[k]), "iou": percent(iou[k])}
                for k in np.flatnonzero(tallies["pair"][1])
            },
        }
    videos = len(np.unique(results.arrays["cells"][:, 1]))
    return {"videos": videos, "frames": results.notes["frames"], "models": models}


def _long_videos(results: Results) -> dict[str, Any] | None:
    if not len(results.track_videos):
        return None
    return {
        "videos": len(np.unique(results.track_videos)),
        "tracks": len(results.track_videos),
        "validation_videos": results.notes["validation"],
        "sigmas": list(metrics.SIGMAS),
        "models": {
            model: list(map(percent, metrics.track_recall(results.coverages(model))))
            for model in SCORED_LONG_MODELS
        },
    }
