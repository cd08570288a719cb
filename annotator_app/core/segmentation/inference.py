"""Segment one window with every model, and count what each got right."""

from dataclasses import dataclass

import numpy as np

from annotator_app.core.segmentation.catalogue import ALL_BACKGROUND
from annotator_app.core.segmentation.chunks import StoredChunk, join
from annotator_app.core.segmentation.classes import TASKS, Classes
from annotator_app.core.segmentation.crfs import segment
from annotator_app.core.segmentation.dataset import Plan, Source
from annotator_app.core.segmentation.stores import (
    FeatureCache,
    Store,
    Window,
    load_arrays,
    save_arrays,
)
from annotator_app.core.segmentation.training import Trained, gather_evidence
from annotator_app.core.segmentation.truth import pixel_truth, track_truth

Arrays = dict[str, np.ndarray]


@dataclass(eq=False)
class Segmenter:
    """A window's file has each model's prediction for its own nodes, chunk by chunk, and `counts`.

    For a short video, `counts` has rows of task, model, true class, predicted class and pixels.
    For a long one it has a column for each track, with its frames and then each model's hits.
    """

    plan: Plan
    source: Source
    cache: FeatureCache
    output: Store
    trained: Trained
    classes: Classes

    def __post_init__(self) -> None:
        self._rows = {clip.id: row for row, clip in enumerate(self.plan.outputs)}

    def counts(self, window: Window) -> np.ndarray:
        """Segment the window, unless an earlier attempt at this run has."""
        if not self.output.exists(window.name):
            with self.cache.chunks(window.clip, window.chunks) as chunks:
                save_arrays(self.output, window.name, self._segment(window, chunks))
        return load_arrays(self.output, window.name, "counts")["counts"]

    def _segment(self, window: Window, chunks: list[StoredChunk]) -> Arrays:
        trained, row = self.trained, self._rows[window.clip.id]
        costs = {task: trained.video_level[f"costs/{task}"][row] for task in TASKS}
        evidence = gather_evidence(join(chunks), trained.weights, trained.classes, costs)
        models = trained.parameters["long" if self.plan.is_long(window.clip) else "short"]
        predictions = {model: segment(evidence, model, values) for model, values in models.items()}
        offsets = np.cumsum([0, *(chunk.node_count for chunk in chunks)])
        own = offsets[window.own.start - window.chunks.start :][: len(window.own) + 1]
        stored = {model: labels[own[0] : own[-1]] for model, labels in predictions.items()}
        predictions[ALL_BACKGROUND] = np.zeros((offsets[-1], 2), np.uint16)
        return stored | {
            "offsets": own - own[0],
            "counts": self._count(window, chunks, predictions),
        }

    def _count(self, window: Window, chunks: list[StoredChunk], predictions: Arrays) -> np.ndarray:
        if window.clip.split != "test":
            return np.empty((0, 5), np.int64)
        labels = self.source.labelling(window.clip), self.source.taxonomy, self.classes
        if self.plan.is_long(window.clip):
            tracks = track_truth(window, chunks, *labels)
            pairs = (self.classes.of_prediction(found, "pair") for found in predictions.values())
            return np.array([tracks.frames(), *map(tracks.hits, pairs)])
        truth, rows = pixel_truth(window, chunks, *labels), []
        for number, task in enumerate(TASKS):
            matrices = np.array(
                [truth.confusion(self.classes, task, p) for p in predictions.values()]
            )
            cells = np.nonzero(matrices)
            rows.append(np.column_stack([np.full(len(cells[0]), number), *cells, matrices[cells]]))
        return np.vstack(rows)
