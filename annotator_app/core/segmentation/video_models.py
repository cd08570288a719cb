"""A run's video-level models: trained on its cached trajectories, and applied to its outputs."""

from typing import Any

import numpy as np

from annotator_app.core.segmentation import recognition
from annotator_app.core.segmentation.catalogue import RECOGNISERS
from annotator_app.core.segmentation.classes import TASKS, Classes
from annotator_app.core.segmentation.dataset import Clip, Plan
from annotator_app.core.segmentation.features.trajectories import thinned
from annotator_app.core.segmentation.stores import FeatureCache, windows
from annotator_app.core.segmentation.video_classifier import (
    VOCABULARY_SAMPLES,
    ChiSquaredKernel,
    Vocabulary,
)
from annotator_app.core.segmentation.workers import Workers

MOST_VIDEOS = 3_200  # The kernel grows with their square, so a larger train split is sampled.


class VideoModels:
    """`single` learns each video's primary pair, and `multi` all of its pairs."""

    def __init__(self, plan: Plan, classes: Classes, cache: FeatureCache, workers: Workers) -> None:
        self._plan, self._classes, self._cache, self._workers = plan, classes, cache, workers
        seed, run = plan.settings.seed, workers.map
        self._places = np.sort(
            np.random.default_rng(seed).permutation(len(plan.train))[:MOST_VIDEOS]
        )
        clips, folds = [plan.train[n] for n in self._places], np.take(plan.folds(), self._places)

        each = VOCABULARY_SAMPLES // len(clips) + 1
        sample = list(run(lambda clip: self._trajectories(clip, each), clips))
        self._vocabulary = Vocabulary(thinned(sample, VOCABULARY_SAMPLES), seed)
        bags = np.array(list(run(self._bag, clips)))
        self._kernel = ChiSquaredKernel(self._vocabulary, bags)
        gram = np.vstack(list(run(self._kernel, np.split(bags, range(64, len(bags), 64)))))
        self.single, self.multi = (
            recognition.train(gram, recognition.presence(clips, classes, one), folds, classes, run)
            for one in (True, False)
        )

    def judge(self, clips: list[Clip]) -> dict[str, np.ndarray]:
        """`single/MODEL`, `multi/MODEL/TASK` and `costs/TASK`, each with a row for each clip."""
        rows = list(self._workers.each(self._judge, clips))
        return {name: np.concatenate([row[name] for row in rows]) for name in rows[0]}

    def held_out_costs(self) -> dict[int, recognition.Scores]:
        """Label costs by place in `Plan.train`, from SVMs that did not see that video's fold."""
        costs = recognition.video_costs(self.multi.held_out, self._classes, self.multi.mix)
        return {
            place: {task: costs[task][row] for task in TASKS}
            for row, place in enumerate(self._places.tolist())
        }

    def choices(self) -> dict[str, Any]:
        return {
            name: {"mix": model.mix, "c": {task: model.prices[task].tolist() for task in TASKS}}
            for name, model in (("single_label", self.single), ("multi_label", self.multi))
        }

    def _judge(self, clip: Clip) -> dict[str, np.ndarray]:
        to_training, classes = self._kernel(self._bag(clip)[None]), self._classes
        one, many = self.single.scores(to_training), self.multi.scores(to_training)
        costs = recognition.video_costs(many, classes, self.multi.mix)
        found = {f"costs/{task}": costs[task] for task in TASKS}
        for model in RECOGNISERS:
            scores = recognition.combine(model, one, classes, self.single.mix)
            found[f"single/{model}"] = recognition.decide(model, scores, classes)
            scores = recognition.combine(model, many, classes, self.multi.mix)
            found |= {f"multi/{model}/{task}": scores[task] for task in TASKS}
        return found

    def _bag(self, clip: Clip) -> np.ndarray:
        return self._vocabulary.bag(self._trajectories(clip, VOCABULARY_SAMPLES))

    def _trajectories(self, clip: Clip, most: int) -> np.ndarray:
        """None for a long video, which is not recognised as a whole."""
        numbers = range(0) if self._plan.is_long(clip) else windows(clip, long=False)[0].chunks
        with self._cache.chunks(clip, numbers) as chunks:
            return thinned([chunk.trajectories for chunk in chunks], most)
