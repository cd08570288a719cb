"""Scores for labellings, rankings and tracks. Needs NumPy only.

A score that is undefined, such as the accuracy of a class that never occurs, is NaN, and means
leave it out.
"""

from annotator_app.core.metrics.classes import (
    class_accuracy,
    class_iou,
    confusion,
    defined_mean,
    foreground,
    mean_class_accuracy,
    mean_iou,
    tally,
)
from annotator_app.core.metrics.ranking import average_precision, mean_average_precision
from annotator_app.core.metrics.tracks import SIGMAS, box_pixels, track_coverage, track_recall

__all__ = [
    "SIGMAS",
    "average_precision",
    "box_pixels",
    "class_accuracy",
    "class_iou",
    "confusion",
    "defined_mean",
    "foreground",
    "mean_average_precision",
    "mean_class_accuracy",
    "mean_iou",
    "tally",
    "track_coverage",
    "track_recall",
]
