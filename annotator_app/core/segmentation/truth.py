"""People's labels, counted by supervoxel, so that scoring a prediction touches no pixel."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from annotator_app.core import metrics
from annotator_app.core.labels import ActionSpan, Labelling, Track
from annotator_app.core.segmentation.chunks import StoredChunk
from annotator_app.core.segmentation.classes import Classes
from annotator_app.core.segmentation.stores import Window
from annotator_app.core.taxonomy import Taxonomy


def node_maps(
    window: Window, chunks: Sequence[StoredChunk], frames: Iterable[int]
) -> Iterator[tuple[int, np.ndarray]]:
    """Those of `frames` that a window owns, each with its pixels' nodes in the window's graph."""
    first = window.own.start - window.chunks.start
    starts = np.cumsum([window.frames.start, *(chunk.frame_count for chunk in chunks[first:])])
    offsets = np.cumsum([0, *(chunk.node_count for chunk in chunks)], dtype=np.int32)
    size = window.clip.width, window.clip.height
    for frame in frames:
        if frame in window.frames:
            k = int(np.searchsorted(starts, frame, side="right")) - 1
            yield frame, chunks[first + k].node_map(frame - starts[k], size) + offsets[first + k]


def _counted(keys: np.ndarray) -> np.ndarray:
    """Rows of a value and how often it occurs."""
    lowest = keys.min() if keys.size else 0
    counts = np.bincount(keys.ravel() - lowest)
    present = np.flatnonzero(counts)
    return np.column_stack([present + lowest, counts[present]])


@dataclass(eq=False)
class PixelTruth:
    """How many pixels of each node have each pair's number, on the complete frames."""

    nodes: np.ndarray
    pairs: np.ndarray
    pixels: np.ndarray

    def majority(self) -> tuple[np.ndarray, np.ndarray]:
        """The nodes that touch a complete frame, and the pair that most of their pixels have."""
        order = np.lexsort((-self.pixels, self.nodes))
        nodes, first = np.unique(self.nodes[order], return_index=True)
        return nodes, self.pairs[order][first]

    def confusion(self, classes: Classes, task: str, prediction: np.ndarray) -> np.ndarray:
        return classes.confusion(task, self.pairs, prediction[self.nodes], self.pixels)


def pixel_truth(
    window: Window,
    chunks: Sequence[StoredChunk],
    labelling: Labelling,
    taxonomy: Taxonomy,
    classes: Classes,
) -> PixelTruth:
    count = len(classes.parts)
    numbers = np.zeros(max(taxonomy.by_id) + 1, np.int32)
    for pair in taxonomy.pairs:
        if (pair.actor, pair.action) in classes.pairs:
            numbers[pair.id] = classes.number((pair.actor, pair.action))
    totals = np.zeros(sum(chunk.node_count for chunk in chunks) * count, np.int64)
    for frame, nodes in node_maps(window, chunks, labelling.complete_frames(taxonomy)):
        ids = labelling.label_map(frame, taxonomy, window.clip.width, window.clip.height)
        keys, pixels = _counted(nodes * count + numbers[ids]).T
        totals[keys] += pixels
    keys = np.flatnonzero(totals)
    return PixelTruth(keys // count, keys % count, totals[keys])


def actor_action_tracks(
    labelling: Labelling, taxonomy: Taxonomy, frame_count: int
) -> list[tuple[Track, ActionSpan]]:
    """Each stretch in which one actor is in view and does one action (section 7.1)."""
    return [
        (track, span)
        for track in labelling.tracks
        for span in track.stretches(frame_count)
        if taxonomy.pair(track.actor, span.action)
    ]


@dataclass(eq=False)
class TrackTruth:
    """The boxes of the actor-action tracks in one window, and the nodes inside them."""

    track_count: int  # in the whole video
    box_tracks: np.ndarray
    box_pairs: np.ndarray
    inside: np.ndarray  # rows of a box, a node and their common pixels
    areas: np.ndarray  # each node's pixels on the window's own frames

    def frames(self) -> np.ndarray:
        """How many of each track's frames are in the window."""
        return np.bincount(self.box_tracks, minlength=self.track_count)

    def hits(self, pairs: np.ndarray) -> np.ndarray:
        """On how many of them its box holds its label (equation 25), given each node's pair."""
        boxes = np.unique(self._matches(pairs)[:, 0])
        return np.bincount(self.box_tracks[boxes], minlength=self.track_count)

    def pixels(self, pairs: np.ndarray) -> tuple[int, int]:
        """The pixels given an actor that lie in a box with their label, and all that are."""
        return self._matches(pairs)[:, 2].sum(), self.areas[pairs > 0].sum()

    def _matches(self, pairs: np.ndarray) -> np.ndarray:
        return self.inside[pairs[self.inside[:, 1]] == self.box_pairs[self.inside[:, 0]]]


def track_truth(
    window: Window,
    chunks: Sequence[StoredChunk],
    labelling: Labelling,
    taxonomy: Taxonomy,
    classes: Classes,
) -> TrackTruth:
    tracks = actor_action_tracks(labelling, taxonomy, window.clip.frame_count)
    on_frame = defaultdict(list)
    for number, (track, span) in enumerate(tracks):
        frames = range(max(span.start, window.frames.start), min(span.end + 1, window.frames.stop))
        if frames:
            boxes, pair = track.boxes_at(frames), classes.number((track.actor, span.action))
            for frame, xyxy in zip(boxes.frames.tolist(), boxes.xyxy, strict=True):
                on_frame[frame].append((number, pair, xyxy))

    areas = np.zeros(sum(chunk.node_count for chunk in chunks), np.int64)
    labels: list[tuple[int, int]] = []
    inside = [np.empty((0, 3), np.int64)]
    for frame, nodes in node_maps(window, chunks, window.frames):
        areas += np.bincount(nodes.ravel(), minlength=len(areas))
        for number, pair, xyxy in on_frame[frame]:
            counted = _counted(metrics.box_pixels(nodes, xyxy))
            inside.append(np.column_stack([np.full(len(counted), len(labels)), counted]))
            labels.append((number, pair))
    box_tracks, box_pairs = np.array(labels, np.intp).reshape(-1, 2).T
    return TrackTruth(len(tracks), box_tracks, box_pairs, np.concatenate(inside), areas)
