"""What is cached about a stretch of video, and its file. Reading one needs NumPy only."""

import io
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import IO, ClassVar, Self

import numpy as np

from annotator_app.core.segmentation.features.sampling import SUPERVOXELS


@dataclass(eq=False)
class Graph:
    """Supervoxels and their borders. The unit of size is a mean supervoxel on one frame."""

    # A pixel of overlap between frames binds as much as this length of border within one.
    TIME_CONTACT: ClassVar[float] = 0.2

    volume: np.ndarray
    centres: np.ndarray  # x and y as shares of the frame, the frame number, L, a, b
    histograms: np.ndarray  # square roots of shares, as bytes
    cues: np.ndarray  # from `features.saliency`
    edges: np.ndarray  # (m, 2)
    contact: np.ndarray  # the size of each edge's border
    distance: np.ndarray  # chi-squared between the histograms at each edge's ends

    def __len__(self) -> int:
        return len(self.volume)


def chi_squared(histograms: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """sum (p - q)^2 / (p + q) over the bins of all the histograms, for each edge."""
    shares = (histograms * np.float32(1 / 255)) ** 2 + np.float32(1e-9)
    distance = np.empty(len(edges), np.float32)
    for start in range(0, len(edges), 256):
        p, q = shares[edges[start : start + 256].T]
        distance[start : start + 256] = ((p - q) ** 2 / (p + q)).sum(axis=1)
    return distance


def pack_map(node_map: np.ndarray) -> bytes:
    """A frame's supervoxel numbers as deflated runs: their values, then their lengths."""
    changes = np.ones(node_map.shape, bool)
    np.not_equal(node_map[:, 1:], node_map[:, :-1], out=changes[:, 1:])
    starts = np.flatnonzero(changes)
    runs = np.array([node_map.ravel()[starts], np.diff(starts, append=node_map.size)], "<u2")
    return zlib.compress(runs.tobytes(), 1)


@dataclass(eq=False)
class Chunk:
    graph: Graph
    trajectories: np.ndarray
    maps: list[bytes]  # one for each frame, from `pack_map`
    size: tuple[int, int]

    def to_bytes(self) -> bytes:
        arrays = {field.name: getattr(self.graph, field.name) for field in fields(Graph)}
        arrays |= {f"map{n}": np.frombuffer(data, np.uint8) for n, data in enumerate(self.maps)}
        arrays["shape"] = [*self.size, len(self.maps), len(self.graph)]
        file = io.BytesIO()
        np.savez(file, trajectories=self.trajectories, **arrays)
        return file.getvalue()


class StoredChunk:
    """A chunk's file, read part by part."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._arrays = file, np.load(file)
        self.width, self.height, self.frame_count, self.node_count = self._arrays["shape"].tolist()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    @cached_property
    def graph(self) -> Graph:
        return Graph(*(self._arrays[field.name] for field in fields(Graph)))

    @property
    def trajectories(self) -> np.ndarray:
        return self._arrays["trajectories"]

    def node_map(self, frame: int, size: tuple[int, int] | None = None) -> np.ndarray:
        """Each pixel's supervoxel on a frame of the chunk, scaled to `size` if one is given."""
        runs = np.frombuffer(zlib.decompress(self._arrays[f"map{frame}"].tobytes()), "<u2")
        nodes = np.repeat(*runs.reshape(2, -1)).reshape(self.height, self.width)
        for axis, side in enumerate(size[::-1] if size else ()):
            if side != nodes.shape[axis]:
                nearest = (2 * np.arange(side) + 1) * nodes.shape[axis] // (2 * side)
                nodes = nodes.take(nearest, axis)
        return nodes


def join(chunks: Sequence[StoredChunk]) -> Graph:
    """The graph of consecutive chunks, in which supervoxels that overlap across a seam touch."""
    graphs = [chunk.graph for chunk in chunks]
    offsets = np.cumsum([0, *map(len, graphs)])
    starts = np.cumsum([0, *(chunk.frame_count for chunk in chunks)])
    joined = Graph(*(np.concatenate([getattr(g, f.name) for g in graphs]) for f in fields(Graph)))
    joined.centres[:, 2] += np.repeat(starts[:-1], np.diff(offsets))
    joined.edges += np.repeat(offsets[:-1], [len(graph.edges) for graph in graphs])[:, None]
    for k in range(1, len(chunks)):
        before = chunks[k - 1].node_map(chunks[k - 1].frame_count - 1) + offsets[k - 1]
        after = chunks[k].node_map(0) + offsets[k]
        keys, overlap = np.unique(before * len(joined) + after, return_counts=True)
        seam = np.column_stack(np.divmod(keys, len(joined)))
        contact = overlap * Graph.TIME_CONTACT / (after.size / SUPERVOXELS) ** 0.5
        joined.edges = np.concatenate([joined.edges, seam])
        joined.contact = np.concatenate([joined.contact, contact])
        joined.distance = np.concatenate([joined.distance, chi_squared(joined.histograms, seam)])
    return joined
