"""Fill the feature cache."""

import threading
from contextlib import ExitStack

from annotator_app.core.segmentation.dataset import Clip, Source
from annotator_app.core.segmentation.features.describe import describe
from annotator_app.core.segmentation.features.sampling import Sampling, chunk_ranges, working_size
from annotator_app.core.segmentation.stores import FeatureCache
from annotator_app.core.segmentation.workers import Workers
from annotator_app.core.video import Reader

Task = tuple[Clip, int, range]  # a clip, the number of a chunk, and its frames


def missing_chunks(clips: list[Clip], cache: FeatureCache) -> list[Task]:
    distinct = {clip.content: clip for clip in clips}.values()
    return [
        (clip, number, frames)
        for clip in distinct
        for number, frames in enumerate(chunk_ranges(clip.frame_count))
        if not cache.store.exists(cache.name(clip, number))
    ]


class Extractor:
    """Each thread keeps its video open, so that a long one is read forwards and never rewound."""

    def __init__(self, source: Source, cache: FeatureCache, sampling: Sampling) -> None:
        self._source, self._cache, self._sampling = source, cache, sampling
        self._open: dict[int, tuple[Clip, Reader, ExitStack]] = {}

    def run(self, tasks: list[Task], workers: Workers) -> None:
        for _ in workers.each(self._extract, tasks):
            pass
        self.close()

    def close(self) -> None:
        """Call only while no thread is reading."""
        while self._open:
            self._open.popitem()[1][2].close()

    def _extract(self, task: Task) -> None:
        clip, number, frames = task
        size = working_size(clip.width, clip.height)
        pictures = self._reader(clip).frames(frames.start, frames.stop, size=size)
        chunk = describe(pictures, self._sampling)
        self._cache.store.save(self._cache.name(clip, number), chunk.to_bytes())

    def _reader(self, clip: Clip) -> Reader:
        thread = threading.get_ident()
        if thread in self._open and self._open[thread][0] is not clip:
            self._open.pop(thread)[2].close()
        if thread not in self._open:
            stack = ExitStack()
            self._open[thread] = clip, stack.enter_context(self._source.reader(clip)), stack
        return self._open[thread][1]
