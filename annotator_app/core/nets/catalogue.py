"""The models on offer. A *namer* comes trained, and a *learner* is trained on one action."""

import logging
import os
import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.metadata import entry_points
from typing import Any, Protocol

import numpy as np

from annotator_app.core import pretrained
from annotator_app.core.errors import InputError

# Clips are uint8 (frames, height, width), with a last axis if in colour.
Namer = Callable[[list[np.ndarray], list[str]], Any]  # A probability for each clip and class.
Scorer = Callable[[Sequence[Any]], np.ndarray]  # From descriptions, the action's probability.


class Learner(Protocol):
    def describe(self, clips: Sequence[np.ndarray]) -> list[Any]:
        """The part of the work that training does not change, so it is done once for all folds."""

    def fit(self, described: Sequence[Any], positive: np.ndarray, seed: int) -> Scorer: ...


@dataclass(frozen=True)
class Entry:
    title: str
    about: str
    learns: bool = False
    needs_extra: bool = False


UPLOADED = "scores"
_ON_RESNET = "ResNet-18's first three stages are pretrained on ImageNet and frozen; {} not."
BUILT_IN = {
    "xclip": Entry("X-CLIP, zero-shot", "Pretrained on Kinetics-400.", needs_extra=True),
    "conv3d": Entry("3D convolutions", _ON_RESNET.format("the 3D layers are"), True, True),
    "two_stream": Entry("Two streams", _ON_RESNET.format("the flow stream is"), True, True),
    "recurrent": Entry("Recurrent network", _ON_RESNET.format("the LSTM is"), True, True),
    "trajectories": Entry("Dense trajectories", "An SVM, with nothing pretrained.", learns=True),
    UPLOADED: Entry("Uploaded scores", "A model that runs elsewhere, scored from a CSV file."),
}


def _plugged_in() -> dict[str, str]:
    """Names and `module:function` addresses. Only whoever runs the server can add one."""
    found = {point.name: point.value for point in entry_points(group="praxino.models")}
    for item in os.environ.get("PRAXINO_OWN_MODELS", "").replace(",", " ").split():
        name, _, address = item.rpartition("=")
        found[name or address] = address
    return found


def catalogue() -> dict[str, Entry]:
    own = {name: Entry(name, "Plugged in on this server.") for name in _plugged_in()}
    return BUILT_IN | own | BUILT_IN


def entry_for(name: str) -> Entry:
    """A model that can run here."""
    offered = catalogue()
    if name not in offered:
        raise InputError(f"The model is one of {', '.join(offered)}.")
    if offered[name].needs_extra:
        pretrained.require_extra()
    return offered[name]


def load_namer(name: str, progress: pretrained.Progress | None = None) -> Namer:
    entry_for(name)
    if name == "xclip":
        from annotator_app.core.nets.zero_shot import XClip

        return XClip(progress)
    address = _plugged_in()[name]

    def own(clips: list[np.ndarray], classes: list[str]) -> np.ndarray:
        try:
            return np.asarray(pkgutil.resolve_name(address)(clips, classes), float)
        except Exception as error:  # The researcher's code: trying again would not mend it.
            logging.getLogger(__name__).exception("%s failed", address)
            raise InputError(f"{address} failed: {error!r}") from error

    return own


def load_learner(name: str, steps: int, progress: pretrained.Progress | None = None) -> Learner:
    """`steps` is the number of frames in a network's input."""
    entry_for(name)
    if name == "trajectories":
        from annotator_app.core.nets.trajectories import Trajectories

        return Trajectories()
    from annotator_app.core.nets.networks import Network

    return Network(name, steps, progress)
