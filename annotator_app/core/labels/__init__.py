"""One labelling of one video: tracks of actors, what they do, and which frames are complete."""

from annotator_app.core.labels.keyframes import SOURCES, Boxes, Outline, Source
from annotator_app.core.labels.labelling import Instance, Labelling, PairSummary, frames_to_label
from annotator_app.core.labels.track import ActionSpan, Track

__all__ = [
    "SOURCES",
    "ActionSpan",
    "Boxes",
    "Instance",
    "Labelling",
    "Outline",
    "PairSummary",
    "Source",
    "Track",
    "frames_to_label",
]
