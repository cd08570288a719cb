"""Fill the feature cache."""

import threading
from contextlib import ExitStack
from functools import partial

from annotator_app.core.segmentation.dataset import Clip, Source
from annotator_app.core.segmentation.features.child import Child
from annotator_app.core.segmentation.features.describe import describe
from annotator_app.core.segmentation.features.sampling import Sampling, chunk_ranges, working_size
from annotator_app.core.segmentation.stores import FeatureCache
from annotator_app.core.segmentation.workers import Workers
from annotator_app.core.video import Reader

WORTH_CHILDREN = 500  # frames: fewer do not repay the second that a child process takes to start

Task = tuple[Clip, int, range]  # a clip, the number of a chunk, and its frames


def missing_chunks(clips: list[Clip], cache: FeatureCache) -> list[Task]:
    distinct = {clip.content: clip for clip in clips}.values()
    return [
        (clip, number, frames)
        for clip in distinct
        for number, frames in enumerate(chunk_ranges(clip.frame_count))
        if not cache.store.exists(cache.name(clip, number))
    ]


class _Desk:
    """One thread's tools. Its video stays open, so that a long one is never read twice over."""

    def __init__(self, source: Source, use_child: bool) -> None:
        self._source, self._stack = source, ExitStack()
        self._open: tuple[Clip, Reader] | None = None
        self._child = Child() if use_child else None

    def describe(self, clip: Clip, frames: range, sampling: Sampling) -> bytes:
        if self._open is None or self._open[0] is not clip:
            self._stack.close()
            self._open = clip, self._stack.enter_context(self._source.reader(clip))
        size = working_size(clip.width, clip.height)
        pictures = self._open[1].frames(frames.start, frames.stop, size=size)
        if self._child:
            return self._child.describe(pictures, sampling)
        return describe(pictures, sampling).to_bytes()

    def close(self) -> None:
        self._stack.close()
        if self._child:
            self._child.close()


class Extractor:
    def __init__(self, source: Source, cache: FeatureCache, sampling: Sampling) -> None:
        self._source, self._cache, self._sampling = source, cache, sampling
        self._desks: dict[int, _Desk] = {}

    def run(self, tasks: list[Task], workers: Workers) -> None:
        use_children = workers.cores > 1 and sum(len(task[2]) for task in tasks) >= WORTH_CHILDREN
        for _ in workers.each(partial(self._extract, use_children), tasks):
            pass
        self.close()

    def close(self) -> None:
        """Call only while no thread is at work."""
        while self._desks:
            self._desks.popitem()[1].close()

    def _extract(self, use_child: bool, task: Task) -> None:
        clip, number, frames = task
        if (thread := threading.get_ident()) not in self._desks:
            self._desks[thread] = _Desk(self._source, use_child)
        data = self._desks[thread].describe(clip, frames, self._sampling)
        self._cache.store.save(self._cache.name(clip, number), data)
