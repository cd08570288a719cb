"""Read a run's output back as label maps, or as tracks. Loads neither Numba nor scikit-learn."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from annotator_app.core.errors import InputError
from annotator_app.core.segmentation.catalogue import LONG_MODELS, MODELS, main_model
from annotator_app.core.segmentation.classes import Classes
from annotator_app.core.segmentation.dataset import Clip
from annotator_app.core.segmentation.features.sampling import chunk_ranges
from annotator_app.core.segmentation.stores import FeatureCache, Store, load_arrays, windows
from annotator_app.core.taxonomy import Taxonomy

INVALID = -1  # an actor and an action that make no valid pair, which only naive Bayes can give


@dataclass(eq=False)
class LabelMaps:
    """One model's output on one video. A map is stored as supervoxels and a label for each."""

    clip: Clip
    long: bool
    classes: Classes
    cache: FeatureCache
    output: Store
    model: str = ""

    def __post_init__(self) -> None:
        self.model = self.model or main_model(self.long)
        if self.model not in (offered := LONG_MODELS if self.long else MODELS):
            raise InputError(f"For this video the model is one of {', '.join(offered)}.")

    def predictions(self, frames: Iterable[int]) -> Iterator[np.ndarray]:
        """For each frame, (height, width, 2): the numbers in `classes` of actors and actions."""
        return (labels[nodes] for labels, nodes in self._by_node(frames))

    def pair_ids(
        self, frames: Iterable[int], taxonomy: Taxonomy, size: tuple[int, int] | None = None
    ) -> Iterator[np.ndarray]:
        """For each frame, every pixel's pair id: 0 for the background, or INVALID."""
        ids = self.classes.pair_ids(taxonomy, INVALID)
        for labels, nodes in self._by_node(frames, size):
            yield ids[labels[:, 0], labels[:, 1]].take(nodes)

    def _by_node(
        self, frames: Iterable[int], size: tuple[int, int] | None = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        starts = [frames.start for frames in chunk_ranges(self.clip.frame_count)]
        owners = [window for window in windows(self.clip, self.long) for _ in window.own]
        size = size or (self.clip.width, self.clip.height)
        for number, group in groupby(frames, lambda frame: bisect_right(starts, frame) - 1):
            stored = load_arrays(self.output, owners[number].name, self.model, "offsets")
            start, stop = stored["offsets"][number - owners[number].own.start :][:2]
            with self.cache.chunk(self.clip, number) as chunk:
                for frame in group:
                    if not 0 <= frame < self.clip.frame_count:
                        raise IndexError(f"{self.clip.name} has no frame {frame}.")
                    nodes = chunk.node_map(frame - starts[number], size)
                    yield stored[self.model][start:stop], nodes
