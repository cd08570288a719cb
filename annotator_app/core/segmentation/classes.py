"""The classes of a run, numbered from 0 for the background."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotator_app.core import metrics
from annotator_app.core.taxonomy import Taxonomy

TASKS = ("actor", "action", "pair")
BACKGROUND = "background"
OTHER = "other"  # the last class of every task: whatever is predicted and is in no other class

Names = tuple[str, str]  # an actor and an action


@dataclass(frozen=True)
class Classes:
    """Actors and actions are numbered as they first appear in `pairs`.

    So adding pairs at the end changes no number, and a model trained on some classes can be
    scored on more. A *prediction* is an (..., 2) array of an actor's and an action's number.
    """

    pairs: tuple[Names, ...]

    def adding(self, pairs: Iterable[Names]) -> "Classes":
        return Classes((*self.pairs, *sorted(set(pairs) - set(self.pairs))))

    @cached_property
    def actors(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(actor for actor, _ in self.pairs))

    @cached_property
    def actions(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(action for _, action in self.pairs))

    def number(self, pair: Names) -> int:
        return self.pairs.index(pair) + 1

    def names(self, task: str) -> list[str]:
        pairs = tuple(f"{actor}-{action}" for actor, action in self.pairs)
        listed = {"actor": self.actors, "action": self.actions, "pair": pairs}[task]
        return [BACKGROUND, *listed, OTHER]

    @cached_property
    def parts(self) -> np.ndarray:
        """For each pair's number, the prediction that stands for it."""
        numbers = [(self.actors.index(a) + 1, self.actions.index(b) + 1) for a, b in self.pairs]
        return np.array([(0, 0), *numbers], np.uint16)

    def of_pairs(self, task: str) -> np.ndarray:
        """For each pair's number, its class in a task."""
        return self.of_prediction(self.parts, task)

    def of_prediction(self, prediction: np.ndarray, task: str) -> np.ndarray:
        if task != "pair":
            return prediction[..., TASKS.index(task)].astype(np.intp)
        table = np.full((len(self.actors) + 1, len(self.actions) + 1), len(self.parts))
        table[tuple(self.parts.T)] = np.arange(len(self.parts))
        return table[prediction[..., 0], prediction[..., 1]]

    def confusion(
        self, task: str, truth: np.ndarray, prediction: np.ndarray, counts: np.ndarray | None = None
    ) -> np.ndarray:
        """The confusion of true pair numbers with a prediction, in one task's classes."""
        true, found = self.of_pairs(task)[truth], self.of_prediction(prediction, task)
        return metrics.confusion(true, found, len(self.names(task)), counts)

    def pair_ids(self, taxonomy: Taxonomy, invalid: int = 0) -> np.ndarray:
        """A table from an actor's and an action's number to the taxonomy's id of their pair."""
        ids = np.full((len(self.actors) + 1, len(self.actions) + 1), invalid, np.int32)
        ids[0, 0] = 0
        for pair in taxonomy.pairs:
            if pair.actor in self.actors and pair.action in self.actions:
                at = self.actors.index(pair.actor) + 1, self.actions.index(pair.action) + 1
                ids[at] = pair.id
        return ids
