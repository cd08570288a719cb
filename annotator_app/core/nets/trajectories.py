"""The baselines' dense-trajectory classifier as a learner. It needs no extra."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from annotator_app.core.nets.catalogue import Scorer
from annotator_app.core.segmentation.video_classifier import TrajectoryClassifier, clip_trajectories

MOST_NEGATIVES = 2_000  # The kernel has a row and a column for each training clip.


class Trajectories:
    def describe(self, clips: Sequence[np.ndarray]) -> list[np.ndarray]:
        return [clip_trajectories(clip, side=64, most=64) for clip in clips]

    def fit(self, described: Sequence[np.ndarray], positive: np.ndarray, seed: int) -> Scorer:
        """The margin goes through a logistic curve: 0.5 on the boundary, 0.88 at a margin of 1."""
        negatives = np.random.default_rng(seed).permutation(np.flatnonzero(~positive))
        used = np.concatenate([np.flatnonzero(positive), negatives[:MOST_NEGATIVES]])
        model = TrajectoryClassifier(seed).fit([described[n] for n in used], positive[used])
        return lambda more: expit(2 * model.margins(more))
