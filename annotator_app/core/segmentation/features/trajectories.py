"""Dense trajectories (Wang et al., 2011), described by their shape, HOG, HOF, MBHx and MBHy."""

from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from annotator_app.core.segmentation.features.motion import Moment
from annotator_app.core.segmentation.features.words import CELL

LENGTH = 15  # frames, in three cells of time; space has 2 x 2 cells of 16 pixels
CHANNELS = {
    "shape": slice(0, 30),
    "hog": slice(30, 126),
    "hof": slice(126, 234),
    "mbhx": slice(234, 330),
    "mbhy": slice(330, 426),
}
WIDTH = 426
STILL = 1.5  # half-size pixels: a trajectory that strays less from the camera's motion is still
JUMP = 0.7  # a trajectory with more of its length in one step has lost its point


@dataclass(eq=False)
class Trajectories:
    """Trajectories that began on the same frame."""

    descriptors: np.ndarray  # (n, WIDTH), bytes
    nodes: np.ndarray  # (LENGTH, n): the supervoxels passed through
    moving: np.ndarray


class _Cohort:
    """Points on their way."""

    def __init__(self, points: np.ndarray) -> None:
        self.points = points
        self.age = 0
        self.inside = np.ones(len(points), bool)
        self.steps = np.zeros((LENGTH, len(points), 2), np.float32)
        self.nodes = np.zeros((LENGTH, len(points)), np.int32)
        self.cells = np.zeros((3, len(points), 4, 33), np.float32)

    def advance(
        self, flow: np.ndarray, own_flow: np.ndarray, blocks: np.ndarray, nodes: np.ndarray | None
    ) -> None:
        height, width = flow.shape[:2]
        x, y = self.points.round().astype(np.intp).T
        pixels = y * width + x
        across = blocks.shape[1]
        corners = (y // CELL * across + x // CELL)[:, None] + [0, 2, 2 * across, 2 * across + 2]
        self.cells[3 * self.age // LENGTH] += blocks.reshape(-1, 33).take(corners, axis=0)
        self.steps[self.age] = own_flow.reshape(-1, 2).take(pixels, axis=0)
        if nodes is not None:
            self.nodes[self.age] = nodes[2 * y, 2 * x]
        moved = self.points + flow.reshape(-1, 2).take(pixels, axis=0)
        self.points = np.clip(moved, 0, np.array([width - 1, height - 1], np.float32))
        self.inside &= (moved == self.points).all(axis=1)
        self.age += 1

    def finish(self) -> Trajectories:
        """Normalise each channel to sum to 1, and take square roots of the histograms."""
        lengths = np.linalg.norm(self.steps, axis=2)
        total = lengths.sum(axis=0)
        kept = self.inside & (lengths.max(axis=0) <= JUMP * total + STILL)
        steps, cells = self.steps[:, kept], self.cells[:, kept]
        shape = steps.transpose(1, 0, 2).reshape(-1, 2 * LENGTH) / (total[kept, None] + STILL)
        parts = [np.clip(0.25 + shape, 0, 0.5)]
        for start, end in (0, 8), (8, 17), (17, 25), (25, 33):
            counts = cells[..., start:end].transpose(1, 0, 2, 3).reshape(-1, 12 * (end - start))
            parts.append(np.sqrt(counts / (counts.sum(axis=1, keepdims=True) + 1e-3)))
        descriptors = np.minimum(np.hstack(parts) * 510, 255).astype(np.uint8)
        spread = np.linalg.norm(steps.cumsum(axis=0).std(axis=0), axis=1)
        return Trajectories(descriptors, self.nodes[:, kept], spread > STILL)


class TrajectoryTracker:
    """Starts points every `interval` frames, `stride` pixels apart, wherever there is texture."""

    def __init__(self, stride: int, interval: int) -> None:
        self._stride, self._interval = max(stride // 2, 1), interval
        self._cohorts: deque[_Cohort] = deque()
        self._frame = 0

    def step(
        self, moment: Moment, cells: np.ndarray, nodes: np.ndarray | None = None
    ) -> Trajectories | None:
        """Follow the points over one frame, and return any trajectories that it completes.

        `cells` are the frame's `orientation_cells`, and `nodes` its map of supervoxels.
        """
        if self._frame % self._interval == 0:
            self._cohorts.append(_Cohort(self._textured_points(moment.grey)))
        self._frame += 1
        padded = np.pad(cells, ((2, 3), (2, 3), (0, 0)), mode="edge")
        blocks = padded[:-1] + padded[1:]
        blocks = blocks[:, :-1] + blocks[:, 1:]
        flow = cv2.merge([cv2.medianBlur(plane, 3) for plane in cv2.split(moment.flow)])
        for cohort in self._cohorts:
            cohort.advance(flow, moment.own_flow, blocks, nodes)
        return self._cohorts.popleft().finish() if self._cohorts[0].age == LENGTH else None

    def _textured_points(self, grey: np.ndarray) -> np.ndarray:
        start = self._stride // 2
        corners = cv2.cornerMinEigenVal(grey, 3)[start :: self._stride, start :: self._stride]
        y, x = np.nonzero(corners > 0.001 * corners.max())
        return (np.column_stack([x, y]) * self._stride + start).astype(np.float32)


def thinned(descriptors: list[np.ndarray], most: int) -> np.ndarray:
    """At most `most` of the rows, evenly spaced."""
    rows = np.concatenate([np.empty((0, WIDTH), np.uint8), *descriptors])
    return rows if len(rows) <= most else rows[np.arange(most) * len(rows) // most]
