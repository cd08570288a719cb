"""Supervoxels that follow motion: SLIC's clusters, carried from frame to frame by optical flow.

A fixed number of slots cover each frame. A slot holds one supervoxel until that grows old, changes
colour or is squeezed out, and then starts another. Squeezed slots move to wherever the picture is
explained worst, which is where new things come into view.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from annotator_app.core.segmentation.features import pixel_loops
from annotator_app.core.segmentation.features.motion import Moment
from annotator_app.core.segmentation.features.sampling import SUPERVOXELS

COMPACTNESS = 20.0  # the distance in colour that is as bad as one grid step in space
LIFETIME = 16  # frames
DRIFT = 18.0  # the change of colour that ends a supervoxel
SQUEEZED = 0.2  # of the mean area


@dataclass(eq=False)
class Slice:
    """The supervoxels on one frame. All but `slots` and `contacts` have a row for each slot."""

    slots: np.ndarray  # (height, width)
    nodes: np.ndarray  # the supervoxel in each slot
    parents: np.ndarray  # the supervoxel that was in its place one frame earlier
    area: np.ndarray
    centres: np.ndarray  # x, y, L, a, b
    flow: np.ndarray
    contacts: np.ndarray  # rows of slot, slot, length of their border

    def node_map(self) -> np.ndarray:
        return self.nodes.astype(np.uint16).take(self.slots)


class SupervoxelTracker:
    """Feed `step` the moments of a clip in order. `count` supervoxels have been numbered so far."""

    def __init__(self, width: int, height: int) -> None:
        self.spacing = max((width * height / SUPERVOXELS) ** 0.5, 4)
        columns, rows = (max(round(side / self.spacing), 1) for side in (width, height))
        grid = np.meshgrid(
            (np.arange(columns) + 0.5) * width / columns, (np.arange(rows) + 0.5) * height / rows
        )
        self.count = columns * rows
        self._corner = np.array([width - 1, height - 1])
        self._centres = np.zeros((self.count, 5), np.float32)
        self._centres[:, :2] = np.stack(grid, axis=-1).reshape(-1, 2)
        self._last: Slice | None = None
        self._nodes = np.arange(self.count)
        # First lives differ in length, so that supervoxels do not all end on the same frame.
        self._age = np.arange(self.count) * 7 % LIFETIME - LIFETIME // 4

    def step(self, moment: Moment) -> Slice:
        lab = _lab_planes(moment.rgb)
        if self._last is None:
            slots = np.zeros(lab.shape[1:], np.int32)
            self._take_colours(lab, np.arange(self.count))
            for _ in range(3):
                self._cluster(lab, moment.flow, slots)
            self._first_colours = self._centres[:, 2:].copy()
            parents = self._nodes.copy()
        else:
            slots = self._last.slots.copy()
            parents = self._follow(self._last, lab, moment.flow, slots)
        sums = self._cluster(lab, moment.flow, slots, tidy=True)
        contacts = pixel_loops.count_contacts(slots, len(sums))
        pairs = np.divmod(np.flatnonzero(contacts != 0), len(sums))
        self._last = Slice(
            slots=slots,
            nodes=self._nodes.copy(),
            parents=parents,
            area=np.maximum(4 * sums[:, 8], 1),
            centres=self._centres.copy(),
            flow=2 * sums[:, 5:7] / np.maximum(sums[:, 8:9], 1),
            contacts=np.column_stack([*pairs, contacts[pairs]]),
        )
        return self._last

    def _follow(
        self, last: Slice, lab: np.ndarray, flow: np.ndarray, slots: np.ndarray
    ) -> np.ndarray:
        """Carry the slots onto a new frame, renew those that need it, and return their parents."""
        self._centres[:, :2] = np.clip(self._centres[:, :2] + last.flow, 0, self._corner)
        sums = self._cluster(lab, flow, slots)
        squeezed = np.flatnonzero(sums[:, 8] < SQUEEZED * sums[:, 8].mean())
        crowded = np.argsort(-sums[:, 7], kind="stable")[: len(squeezed)]
        self._centres[squeezed, :2] = sums[crowded, 10:12]
        self._take_colours(lab, squeezed)
        parents = self._nodes.copy()
        parents[squeezed] = self._nodes[crowded]

        self._age += 1
        drift = np.linalg.norm(self._centres[:, 2:] - self._first_colours, axis=1)
        ended = (self._age >= LIFETIME) | (drift > DRIFT)
        ended[squeezed] = True
        self._nodes[ended] = self.count + np.arange(ended.sum())
        self.count += int(ended.sum())
        self._age[ended], self._first_colours[ended] = 0, self._centres[ended, 2:]
        return parents

    def _cluster(
        self, lab: np.ndarray, flow: np.ndarray, slots: np.ndarray, tidy: bool = False
    ) -> np.ndarray:
        """One round of k-means. Returns the sums of `pixel_loops.measure`."""
        reach = 8 * int(np.ceil(self.spacing / 8))
        weight = (COMPACTNESS / self.spacing) ** 2
        distance = pixel_loops.assign(lab, self._centres, reach, weight, slots)
        if tidy:
            pixel_loops.absorb_specks(slots, int(self.spacing**2 / 24))
        sums = pixel_loops.measure(slots, lab, flow, distance, len(self._centres))
        seen = sums[:, 8] > 0
        self._centres[seen] = sums[seen, :5] / sums[seen, 8:9]
        return sums

    def _take_colours(self, lab: np.ndarray, slots: np.ndarray) -> None:
        x, y = self._centres[slots, :2].astype(int).T
        self._centres[slots, 2:] = lab[:, y, x].T


def _lab_planes(rgb: np.ndarray) -> np.ndarray:
    """Smoothed L, a and b planes. Colour counts for more than lightness, which shadows change."""
    planes = np.empty((3, *rgb.shape[:2]), np.float32)
    channels = cv2.split(cv2.cvtColor(cv2.GaussianBlur(rgb, (3, 3), 0), cv2.COLOR_RGB2Lab))
    for plane, channel, gain in zip(planes, channels, (0.6, 2.0, 2.0), strict=True):
        np.multiply(channel, np.float32(gain), out=plane)
    return planes
