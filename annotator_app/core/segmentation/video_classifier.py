"""Classify whole videos by their dense trajectories: bags of words and chi-squared SVMs."""

from collections.abc import Sequence
from typing import Self

import cv2
import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics.pairwise import additive_chi2_kernel
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from annotator_app.core.segmentation.features.motion import moments
from annotator_app.core.segmentation.features.trajectories import (
    CHANNELS,
    LENGTH,
    TrajectoryTracker,
    thinned,
)
from annotator_app.core.segmentation.features.words import orientation_cells
from annotator_app.core.segmentation.svm import margins

WORDS = 256  # for each channel, at most
VOCABULARY_SAMPLES = 20_000
DEFAULT_C = 10.0


class Vocabulary:
    """k-means centres for each of the five channels."""

    def __init__(self, descriptors: np.ndarray, seed: int, words: int = WORDS) -> None:
        self.centres = []
        for channel in CHANNELS.values():
            samples = np.unique(descriptors[:, channel], axis=0).astype(np.float32)
            count = min(words, len(samples) // 40 + 8, len(samples))
            if not count:
                self.centres.append(np.zeros((1, samples.shape[1]), np.float32))
                continue
            with threadpool_limits(1):  # several threads would sum in no fixed order
                means = KMeans(count, init="random", n_init=1, max_iter=8, random_state=seed)
                self.centres.append(means.fit(samples).cluster_centers_)

    def bag(self, descriptors: np.ndarray) -> np.ndarray:
        """Each channel's histogram of nearest words, summing to 1, end to end."""
        parts = []
        for channel, centres in zip(CHANNELS.values(), self.centres, strict=True):
            nearness = descriptors[:, channel] @ centres.T - (centres**2).sum(axis=1) / 2
            counts = np.bincount(nearness.argmax(axis=1), minlength=len(centres))
            parts.append(counts / max(counts.sum(), 1))
        return np.concatenate(parts).astype(np.float32)


class ChiSquaredKernel:
    """K(a, b) = exp(-mean over channels of chi^2(a, b) / its mean among the training videos)."""

    def __init__(self, vocabulary: Vocabulary, bags: np.ndarray) -> None:
        sizes = [len(centres) for centres in vocabulary.centres]
        sample = np.split(bags[:: len(bags) // 256 + 1], np.cumsum(sizes)[:-1], axis=1)
        means = [-additive_chi2_kernel(part.copy()).mean() + 1e-6 for part in sample]
        # Scaling a histogram scales its chi-squared distances alike.
        self._scale = np.repeat(1 / (len(sizes) * np.array(means, np.float32)), sizes)
        self._training = bags * self._scale

    def __call__(self, bags: np.ndarray) -> np.ndarray:
        """A row for each bag and a column for each training video."""
        return np.exp(additive_chi2_kernel(bags * self._scale, self._training))


def one_versus_all(gram: np.ndarray, present: np.ndarray, c: float | np.ndarray) -> np.ndarray:
    """An SVM for each column of `present`, as `svm.margins` weights on a row of the kernel.

    A class that no training video has scores -1 throughout, and one that all have scores 1.
    """
    weights = np.zeros((len(gram) + 1, present.shape[1]), np.float32)
    gram = gram.astype(float)
    for column, price in enumerate(np.broadcast_to(c, present.shape[1])):
        wanted = present[:, column]
        if wanted.any() and not wanted.all():
            svm = SVC(C=price, kernel="precomputed", class_weight="balanced").fit(gram, wanted)
            weights[svm.support_, column], weights[-1, column] = (
                svm.dual_coef_[0],
                svm.intercept_[0],
            )
        else:
            weights[-1, column] = 1 if wanted.any() else -1
    return weights


def clip_trajectories(clip: np.ndarray, side: int = 128, most: int = 200) -> np.ndarray:
    """The trajectories of a small clip: (frames, height, width) grey bytes, or RGB.

    It is scaled to `side` and looped to the length of a trajectory, as a minimal video is shown.
    Still trajectories are kept, so that one frame is described too.
    """
    frames = [cv2.resize(frame, (side, side), interpolation=cv2.INTER_CUBIC) for frame in clip]
    frames = [cv2.cvtColor(f, cv2.COLOR_GRAY2RGB) if f.ndim == 2 else f for f in frames]
    looped = [frames[n % len(frames)] for n in range(max(len(frames), LENGTH))]
    tracker, found = TrajectoryTracker(stride=side // 12, interval=LENGTH), []
    for moment in moments(looped):
        moment.own_flow = moment.flow  # an actor fills such a clip, and would pass for the camera
        if finished := tracker.step(moment, orientation_cells(moment.grey, moment.flow)):
            found.append(finished.descriptors)
    return thinned(found, most)


class TrajectoryClassifier:
    """Learns classes from videos, each given as its trajectories."""

    def __init__(self, seed: int = 0, words: int = 64, c: float = DEFAULT_C) -> None:
        self.seed, self.words, self.c = seed, words, c

    def fit(self, videos: Sequence[np.ndarray], present: np.ndarray) -> Self:
        """`present` is true where a video (row) shows a class (column), or is one such column."""
        share = VOCABULARY_SAMPLES // len(videos) + 1
        sample = thinned([thinned([video], share) for video in videos], VOCABULARY_SAMPLES)
        self._vocabulary = Vocabulary(sample, self.seed, self.words)
        bags = self._bags(videos)
        self._kernel = ChiSquaredKernel(self._vocabulary, bags)
        self._shape = np.shape(present)[1:]
        columns = np.asarray(present, bool).reshape(len(videos), -1)
        self._weights = one_versus_all(self._kernel(bags), columns, self.c)
        return self

    def margins(self, videos: Sequence[np.ndarray]) -> np.ndarray:
        """Above 0 where a class is judged present; shaped like `present`."""
        scores = margins(self._weights, self._kernel(self._bags(videos)))
        return scores.reshape(len(videos), *self._shape)

    def _bags(self, videos: Sequence[np.ndarray]) -> np.ndarray:
        return np.stack([self._vocabulary.bag(video) for video in videos])
