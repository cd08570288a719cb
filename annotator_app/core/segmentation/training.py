"""Everything that a run learns, from the train split alone."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self, TypeVar

import numpy as np

from annotator_app.core.errors import InputError
from annotator_app.core.segmentation import tuning, unary_training
from annotator_app.core.segmentation.catalogue import LONG_MODELS, MODELS
from annotator_app.core.segmentation.chunks import Graph, join
from annotator_app.core.segmentation.classes import Classes
from annotator_app.core.segmentation.dataset import Clip, Plan, Source
from annotator_app.core.segmentation.stores import FeatureCache, Window, windows
from annotator_app.core.segmentation.terms import Evidence, Parameters
from annotator_app.core.segmentation.truth import PixelTruth, pixel_truth, track_truth
from annotator_app.core.segmentation.unaries import classify
from annotator_app.core.segmentation.video_models import VideoModels
from annotator_app.core.segmentation.workers import Workers

TUNING_FRAMES = 4_000  # of held-out video are kept in memory to choose parameters on
LONG_TUNING_FRAMES = 2_400

Item = TypeVar("Item")


@dataclass(eq=False)
class Trained:
    classes: Classes  # the pairs that the supervoxel classifiers know
    weights: np.ndarray
    parameters: dict[str, dict[str, Parameters]]  # for "short" and "long" videos, by model
    video_level: dict[str, np.ndarray]  # a row for each video in `Plan.outputs`; see `judge`
    choices: dict[str, Any]  # what else cross-validation chose, for the record

    def to_arrays(self) -> dict[str, Any]:
        notes = [self.classes.pairs, self.parameters, self.choices]
        return {
            "notes": json.dumps(notes, default=asdict),
            "weights": self.weights,
        } | self.video_level

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Self:
        pairs, parameters, choices = json.loads(str(arrays.pop("notes")))
        parameters = {
            length: {model: Parameters(**values) for model, values in models.items()}
            for length, models in parameters.items()
        }
        classes = Classes(tuple(map(tuple, pairs)))
        return cls(classes, arrays.pop("weights"), parameters, arrays, choices)


def gather_evidence(
    graph: Graph, weights: np.ndarray, classes: Classes, video_costs: dict[str, np.ndarray]
) -> Evidence:
    """`video_costs` may run on to classes that the classifiers do not know."""
    known = {task: costs[: len(classes.names(task)) - 1] for task, costs in video_costs.items()}
    lean = replace(graph, histograms=np.empty(0), cues=np.empty(0))  # they have done their work
    return Evidence(lean, classes, classify(graph, weights, classes), known)


def all_classes(known: Classes, plan: Plan) -> Classes:
    """The known pairs, then the others of train, then those that only the test videos have."""
    for clips in ([*plan.train, *plan.validation], plan.test):
        known = known.adding(p for c in clips for p in (*c.pairs, c.primary) if p)
    return known


class Trainer:
    def __init__(self, plan: Plan, source: Source, cache: FeatureCache, workers: Workers) -> None:
        self.plan, self.source, self.cache, self.workers = plan, source, cache, workers
        self.folds = np.array(plan.folds())

    def train(self, share: float) -> Trained:
        """`share` is how much of the run's progress this accounts for."""
        self.workers.stage(0.1 * share, "Reading the labels")
        features, pairs, folds = self._samples()
        self.workers.stage(0.25 * share, "Training the supervoxel classifiers")
        self.classifiers = unary_training.train(features, pairs, folds, self.known, self.workers)
        del features
        self.workers.stage(0.1 * share, "Training the video classifiers")
        self.recognisers = VideoModels(self.plan, self.classes, self.cache, self.workers)
        video_level = self.recognisers.judge(self.plan.outputs)
        self.workers.stage(0.55 * share * (0.6 if self.plan.validation else 1), "Tuning the CRFs")
        short = tuning.tune(self._pixel_objective(), list(MODELS), self.workers)
        self.workers.stage(0.55 * share * (0.4 if self.plan.validation else 0), "Tuning the CRFs")
        long = tuning.tune(self._track_objective(), LONG_MODELS, self.workers, starts=short)
        choices = self.recognisers.choices() | {"penalties": self.classifiers.penalties.tolist()}
        parameters = {"short": short, "long": long}
        return Trained(self.known, self.classifiers.weights, parameters, video_level, choices)

    def _labelled(self, clip: Clip, classes: Classes) -> tuple[Graph, PixelTruth]:
        (window,) = windows(clip, long=False)
        labelling, taxonomy = self.source.labelling(clip), self.source.taxonomy
        with self.cache.chunks(clip, window.chunks) as chunks:
            return join(chunks), pixel_truth(window, chunks, labelling, taxonomy, classes)

    def _samples(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Labelled supervoxels. The pairs that have any become the `known` classes."""
        listed = Classes(()).adding(pair for clip in self.plan.train for pair in clip.pairs)
        places = [n for n, clip in enumerate(self.plan.train) if clip.complete_frames]

        def draw(place: int) -> unary_training.Samples:
            rng = np.random.default_rng([self.plan.settings.seed, place])
            labelled = self._labelled(self.plan.train[place], listed)
            return unary_training.draw_samples(*labelled, len(places), rng)

        features, by_video = zip(*self.workers.each(draw, places), strict=True)
        pairs = np.concatenate(by_video)
        found = np.union1d(pairs, [0])
        if len(found) == 1:
            raise InputError(
                "Every outlined actor in the train split is too small to fill half a supervoxel"
                " (about 1/800 of a frame). Outline some larger ones."
            )
        self.known = Classes(tuple(listed.pairs[number - 1] for number in found[1:]))
        self.classes = all_classes(self.known, self.plan)
        folds = np.repeat(self.folds[places], list(map(len, by_video)))
        return np.vstack(features), np.searchsorted(found, pairs), folds

    def _pixel_objective(self) -> tuning.Objective | None:
        held_out, taught = self.classifiers.held_out, self.classifiers.taught
        costs = self.recognisers.held_out_costs()
        places = [
            place
            for place, clip in enumerate(self.plan.train)
            if clip.complete_frames and self.folds[place] in held_out and place in costs
        ]

        def example(place: int) -> tuning.ShortExample:
            graph, truth = self._labelled(self.plan.train[place], self.classes)
            evidence = gather_evidence(graph, held_out[self.folds[place]], self.known, costs[place])
            return tuning.ShortExample(evidence, truth, taught[self.folds[place]])

        frames = sum(self.plan.train[place].frame_count for place in places)
        examples = list(self.workers.map(example, self._some(places, TUNING_FRAMES, frames)))
        return tuning.pixel_objective(examples, self.classes, self.workers) if examples else None

    def _track_objective(self) -> tuning.Objective | None:
        every = [window for clip in self.plan.validation for window in windows(clip, long=True)]

        def example(window: Window) -> tuning.LongExample:
            labelling, taxonomy = self.source.labelling(window.clip), self.source.taxonomy
            with self.cache.chunks(window.clip, window.chunks) as chunks:
                evidence = gather_evidence(join(chunks), self.classifiers.weights, self.known, {})
                truth = track_truth(window, chunks, labelling, taxonomy, self.classes)
            return tuning.LongExample(evidence, truth)

        frames = sum(len(window.frames) for window in every)
        examples = list(self.workers.map(example, self._some(every, LONG_TUNING_FRAMES, frames)))
        return tuning.track_objective(examples, self.classes, self.workers) if examples else None

    def _some(self, items: Sequence[Item], budget: int, frames: int) -> list[Item]:
        """A seeded choice of the items, with about `budget` of their `frames`."""
        order = np.random.default_rng(self.plan.settings.seed).permutation(len(items))
        return [items[place] for place in order[: -(-len(items) * budget // max(frames, 1))]]
