"""The files of a run: cached features, and whatever the run has finished so far."""

import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Protocol

import numpy as np

from annotator_app.core.segmentation.chunks import StoredChunk
from annotator_app.core.segmentation.dataset import Clip
from annotator_app.core.segmentation.features.sampling import chunk_ranges

WINDOW_CHUNKS = 5


class Store(Protocol):
    """Named files. One that exists is whole."""

    def exists(self, name: str) -> bool: ...

    def open(self, name: str) -> IO[bytes]: ...

    def save(self, name: str, data: bytes) -> None: ...


@dataclass(frozen=True)
class Folder:
    """A `Store` on disk, for use without a server."""

    root: Path

    def exists(self, name: str) -> bool:
        return (self.root / name).exists()

    def open(self, name: str) -> IO[bytes]:
        return (self.root / name).open("rb")

    def save(self, name: str, data: bytes) -> None:
        partial = self.root / f"{name}.part"
        partial.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(data)
        partial.replace(self.root / name)


def save_arrays(store: Store, name: str, arrays: dict[str, Any]) -> None:
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)
    store.save(name, file.getvalue())


def load_arrays(store: Store, name: str, *wanted: str) -> dict[str, np.ndarray]:
    """The arrays that are named, or else all of them."""
    with store.open(name) as file, np.load(file) as arrays:
        return {key: arrays[key] for key in wanted or arrays}


@dataclass(frozen=True)
class Window:
    """Chunks of a clip that are solved as one graph: its `own`, and context on either side."""

    clip: Clip
    own: range
    chunks: range
    frames: range  # of its own chunks

    @property
    def name(self) -> str:
        return f"labels/{self.clip.id}/{self.own.start}.npz"


def windows(clip: Clip, long: bool) -> list[Window]:
    """A short video is one window. A long one is many, so that memory does not grow with it."""
    ranges = chunk_ranges(clip.frame_count)
    count = len(ranges)
    step = WINDOW_CHUNKS if long else count
    owned = [range(start, min(start + step, count)) for start in range(0, count, step)]
    return [
        Window(
            clip,
            own,
            range(max(own.start - 1, 0), min(own.stop + 1, count)),
            range(ranges[own.start].start, ranges[own.stop - 1].stop),
        )
        for own in owned
    ]


@dataclass(frozen=True)
class FeatureCache:
    """Chunks are named by the video's content, so projects and runs share them."""

    store: Store
    key: str  # `Sampling.key`

    def name(self, clip: Clip, chunk: int) -> str:
        return f"{clip.content}/{self.key}/{chunk}.npz"

    def chunk(self, clip: Clip, number: int) -> StoredChunk:
        return StoredChunk(self.store.open(self.name(clip, number)))

    @contextmanager
    def chunks(self, clip: Clip, numbers: range) -> Iterator[list[StoredChunk]]:
        with ExitStack() as stack:
            yield [stack.enter_context(self.chunk(clip, number)) for number in numbers]
