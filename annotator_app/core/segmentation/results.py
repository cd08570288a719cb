"""A run's scores, video by video, from which its tables and any bootstrap are made. NumPy only."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from annotator_app.core.segmentation.catalogue import ALL_BACKGROUND, LONG_MODELS, MODELS
from annotator_app.core.segmentation.classes import TASKS, Classes
from annotator_app.core.segmentation.stores import Store, load_arrays

FILE = "results.npz"
SCORED_MODELS = [*MODELS, ALL_BACKGROUND]
SCORED_LONG_MODELS = [*LONG_MODELS, ALL_BACKGROUND]


@dataclass(eq=False)
class Results:
    """Rows follow `videos`, the ids of the short test videos, and columns `classes.names(task)`."""

    arrays: dict[str, np.ndarray]

    @classmethod
    def load(cls, store: Store) -> Self:
        return cls(load_arrays(store, FILE))

    @cached_property
    def notes(self) -> dict[str, Any]:
        return json.loads(str(self.arrays["notes"]))

    @cached_property
    def classes(self) -> Classes:
        return Classes(tuple(map(tuple, self.notes["pairs"])))

    @property
    def known(self) -> Classes:
        """The pairs that the supervoxel classifiers were trained on: the first of `classes`."""
        return Classes(self.classes.pairs[: self.notes["known"]])

    @property
    def videos(self) -> np.ndarray:
        return self.arrays["videos"]

    def cells(self, model: str, task: str) -> np.ndarray:
        """The cells of the videos' confusions that are not 0: row, true, predicted, pixels."""
        cells = self.arrays["cells"]  # sorted by their first column
        key = TASKS.index(task) * len(SCORED_MODELS) + SCORED_MODELS.index(model)
        start, stop = np.searchsorted(self._keys, [key, key + 1])
        return cells[start:stop, 1:]

    @cached_property
    def _keys(self) -> np.ndarray:
        return self.arrays["cells"][:, 0].copy()

    def confusion(self, model: str, task: str) -> np.ndarray:
        """(K, K), summed over the videos."""
        _, true, found, pixels = self.cells(model, task).T
        matrix = np.zeros((len(self.classes.names(task)),) * 2, np.int64)
        np.add.at(matrix, (true, found), pixels)
        return matrix

    def tallies(self, model: str, task: str) -> np.ndarray:
        """(videos, 3, K), as `metrics.tally` gives for each video's confusion."""
        row, true, found, pixels = self.cells(model, task).T
        tallies = np.zeros((len(self.videos), 3, len(self.classes.names(task))), np.int64)
        np.add.at(tallies, (row, 0, true), pixels * (true == found))
        np.add.at(tallies, (row, 1, true), pixels)
        np.add.at(tallies, (row, 2, found), pixels)
        return tallies

    def single_label(self, model: str, task: str) -> np.ndarray:
        """For each video, 1 if its primary class was named, 0 if not, and NaN if it has none."""
        primary = self.arrays["primary"]
        named = self.classes.of_prediction(self.arrays[f"single/{model}"], task)
        return np.where(primary > 0, named == self.classes.of_pairs(task)[primary], np.nan)

    def multi_label(self, model: str, task: str) -> tuple[np.ndarray, np.ndarray]:
        """Whether each video shows each class, and its score; without background and other."""
        return self.arrays[f"relevant/{task}"], self.arrays[f"multi/{model}/{task}"]

    @property
    def track_videos(self) -> np.ndarray:
        """The id of the long test video of each actor-action track."""
        return self.arrays["tracks"][0]

    def coverages(self, model: str) -> np.ndarray:
        """R(L, T) of each of those tracks."""
        _, frames, *hits = self.arrays["tracks"]
        return hits[SCORED_LONG_MODELS.index(model)] / frames
