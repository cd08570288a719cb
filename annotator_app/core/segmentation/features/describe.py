"""One pass over a stretch of frames, which gives everything that the models know about it."""

from collections.abc import Iterable

import cv2
import numpy as np

from annotator_app.core.segmentation.chunks import Chunk, Graph, chi_squared, pack_map
from annotator_app.core.segmentation.features import saliency, words
from annotator_app.core.segmentation.features.motion import Moment, moments
from annotator_app.core.segmentation.features.sampling import SUPERVOXELS, Sampling
from annotator_app.core.segmentation.features.supervoxels import Slice, SupervoxelTracker
from annotator_app.core.segmentation.features.trajectories import (
    Trajectories,
    TrajectoryTracker,
    thinned,
)
from annotator_app.core.segmentation.features.vote_loops import add_words

DILATION = 10  # pixels around a supervoxel whose textons and SIFT words count as its own
KEPT_TRAJECTORIES = 1_000  # of a chunk, for recognition


def describe(frames: Iterable[np.ndarray], sampling: Sampling) -> Chunk:
    """Segment and describe up to CHUNK_FRAMES RGB frames that have their `working_size`."""
    describer = None
    for moment in moments(frames):
        describer = describer or _Describer(moment.rgb.shape[1], moment.rgb.shape[0], sampling)
        describer.add(moment)
    if describer is None:
        raise ValueError("There are no frames to describe.")
    return describer.finish()


class _Describer:
    """Running sums, with a row for each supervoxel."""

    def __init__(self, width: int, height: int, sampling: Sampling) -> None:
        self.size, self.sampling = (width, height), sampling
        self.supervoxels = SupervoxelTracker(width, height)
        self.tracker = TrajectoryTracker(sampling.trajectory_stride, sampling.trajectory_interval)
        self.counts = {name: np.zeros((0, size), np.float32) for name, size in words.SIZES.items()}
        self.sums = np.zeros((0, 7))  # 1, x, y, frame, L, a, b, each times the area
        self.cues: np.ndarray = np.zeros((0, 1 + saliency.FRAME_CUES))  # likewise, where sampled
        self.borders: list[np.ndarray] = []
        self.parents: list[np.ndarray] = []
        self.maps: list[bytes] = []
        self.trajectories: list[np.ndarray] = []

    def add(self, moment: Moment) -> None:
        frame = len(self.maps)
        cut = self.supervoxels.step(moment)
        self._make_room()
        ones = np.ones(len(cut.area))
        values = np.column_stack([ones, cut.centres[:, :2], frame * ones, cut.centres[:, 2:]])
        self.sums[cut.nodes] += cut.area[:, None] * values
        self._link(cut)
        node_map = cut.node_map()
        self.maps.append(pack_map(node_map))

        cells = words.orientation_cells(moment.grey, moment.own_flow)
        if finished := self.tracker.step(moment, cells, node_map):
            self._count_trajectories(finished)
        if frame % self.sampling.frame_stride == 0:
            self._count_words(moment, cut, cells)
            cues = np.column_stack([ones, saliency.frame_cues(moment, cut)])
            self.cues[cut.nodes] += cut.area[:, None] * cues

    def _make_room(self) -> None:
        if self.supervoxels.count > len(self.sums):
            more = ((0, self.supervoxels.count), (0, 0))
            self.sums, self.cues = np.pad(self.sums, more), np.pad(self.cues, more)
            self.counts = {name: np.pad(rows, more) for name, rows in self.counts.items()}

    def _link(self, cut: Slice) -> None:
        """Note the borders on this frame, and join each new supervoxel to the one it follows."""
        new = cut.nodes != cut.parents
        self.parents.append(np.column_stack([cut.nodes[new], cut.parents[new]]))
        in_space = np.column_stack([cut.nodes[cut.contacts[:, :2]], cut.contacts[:, 2]])
        in_time = np.column_stack([self.parents[-1], cut.area[new] * Graph.TIME_CONTACT])
        self.borders += [in_space, in_time.astype(int)]

    def _count_words(self, moment: Moment, cut: Slice, cells: np.ndarray) -> None:
        (width, height), stride = self.size, self.sampling.pixel_stride
        grid = width // stride, height // stride
        sift_grid = width // self.sampling.sift_stride, height // self.sampling.sift_stride
        rgb = cv2.resize(moment.rgb, grid)
        for name, found, dilation in (
            ("texton", words.texton_words(moment.grey, grid), DILATION),
            ("sift", words.sift_words(cells[..., :8], sift_grid), DILATION),
            ("rgb", words.rgb_words(rgb), 0),
            ("hsv", words.hsv_words(rgb), 0),
            ("flow", words.flow_words(cv2.resize(moment.own_flow, grid)), 0),
        ):
            add_words(found, cut.slots, cut.nodes, dilation, self.counts[name])

    def _count_trajectories(self, finished: Trajectories) -> None:
        """Give each moving trajectory's word to every supervoxel that it passes through."""
        descriptors = finished.descriptors[finished.moving]
        found = words.nearest_word(descriptors.astype(np.float32), words.SIZES["trajectory"])
        np.add.at(self.counts["trajectory"], (finished.nodes[:, finished.moving], found), 1)
        self.trajectories.append(descriptors)

    def finish(self) -> Chunk:
        count = self.supervoxels.count
        self._inherit()
        volume = self.sums[:count, 0]
        centres = self.sums[:count, 1:] / volume[:, None]
        centres[:, :2] /= self.size
        cues = self.cues[:count, 1:] / np.maximum(self.cues[:count, :1], 1)
        colours = np.hstack([self.counts["rgb"][:count], self.counts["hsv"][:count]])
        histograms = np.hstack([_root_shares(rows[:count]) for rows in self.counts.values()])

        borders = np.concatenate(self.borders)
        ends = np.sort(borders[:, :2], axis=1)
        keys, which = np.unique(ends[:, 0] * count + ends[:, 1], return_inverse=True)
        edges = np.column_stack(np.divmod(keys, count)).astype(np.int32)
        share = np.prod(self.size) / SUPERVOXELS
        graph = Graph(
            volume=(volume / share).astype(np.float32),
            centres=centres.astype(np.float32),
            histograms=histograms,
            cues=saliency.shared_cues(cues, centres, colours).astype(np.float32),
            edges=edges,
            contact=(np.bincount(which, borders[:, 2]) / share**0.5).astype(np.float32),
            distance=chi_squared(histograms, edges),
        )
        return Chunk(graph, thinned(self.trajectories, KEPT_TRAJECTORIES), self.maps, self.size)

    def _inherit(self) -> None:
        """A supervoxel too brief to touch a sampled frame is described as the one it follows."""
        for pairs in self.parents:
            child, parent = pairs[self.cues[pairs[:, 0], 0] == 0].T
            for rows in [self.cues, *self.counts.values()]:
                rows[child] = rows[parent]


def _root_shares(counts: np.ndarray) -> np.ndarray:
    """Square roots of each bin's share, as bytes: a linear SVM on them has Hellinger's kernel."""
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    return (255 * np.sqrt(shares) + 0.5).astype(np.uint8)
