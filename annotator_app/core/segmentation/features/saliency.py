"""Cues to whether a supervoxel stands out from its own video, whatever it shows.

The paper's histograms say what a thing looks like, which takes thousands of videos to learn.
These say that it moves by itself, is enclosed, and looks like what moves, which takes a few.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from annotator_app.core.segmentation.features.motion import Moment
from annotator_app.core.segmentation.features.supervoxels import Slice

FRAME_CUES = 7
NEIGHBOURS = 24


def frame_cues(moment: Moment, cut: Slice) -> np.ndarray:
    """For each slot, FRAME_CUES values from 0 to 1. The first sums up its motion."""
    height, width = cut.slots.shape
    x, y = (cut.centres[:, :2] / 2).astype(int).T
    own = cut.flow - 2 * (moment.flow[y, x] - moment.own_flow[y, x])
    rim = np.unique(np.concatenate([cut.slots[[0, -1]].ravel(), cut.slots[:, [0, -1]].ravel()]))
    speed = np.linalg.norm(own, axis=1)
    moves = _relative(np.maximum(speed - np.median(speed), 0), floor=0.5)
    moves_apart = _relative(_enclosure(own, cut, rim), floor=0.5)
    looks_apart = _relative(_enclosure(cut.centres[:, 2:], cut, rim), floor=10)
    place = cut.centres[:, :2] / (width, height) - 0.5
    central = np.exp(-((place / 0.35) ** 2).sum(axis=1))
    motion = np.sqrt(moves_apart * (moves + moves_apart) / 2)

    mass = motion**3 * central * cut.area + 1e-9
    offset = place - mass @ place / mass.sum()
    spread = np.sqrt(mass @ offset**2 / mass.sum()) + 0.02
    near_motion = np.exp(-((offset / spread) ** 2).sum(axis=1) / 5)
    both = np.sqrt(motion * looks_apart)
    return np.column_stack([motion, moves, moves_apart, looks_apart, both, central, near_motion])


def _enclosure(values: np.ndarray, cut: Slice, rim: np.ndarray) -> np.ndarray:
    """The least sum of unusual steps in `values` on a way to the rim (Wei et al., 2012)."""
    first, second = cut.contacts[:, 0], cut.contacts[:, 1]
    steps = np.linalg.norm(values[first] - values[second], axis=1)
    costs = np.maximum(steps - np.median(steps), 0) + 1e-6
    graph = csr_array((costs, (first, second)), shape=(len(values), len(values)))
    distance = dijkstra(graph, directed=False, indices=rim, min_only=True)
    return np.nan_to_num(distance, posinf=0)


def _relative(values: np.ndarray, floor: float) -> np.ndarray:
    """As a share of the fourth largest value, or of `floor` where the frame has only noise."""
    return np.minimum(values / max(np.sort(values)[-4], floor), 1)


def shared_cues(cues: np.ndarray, centres: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """Add the votes of look-alikes, so that a foot at rest counts with the body that moves.

    `centres` are x and y as shares of the frame, the frame number, L, a and b. `colours` are
    pixel counts by colour word.
    """
    evidence = np.column_stack([cues[:, 0] * np.sqrt(cues[:, 6]), cues[:, 4]])
    by_colour = colours.T @ evidence / (colours.sum(axis=0)[:, None] + 1)
    votes = [colours @ by_colour / np.maximum(colours.sum(axis=1, keepdims=True), 1)]
    for scales in (0.12, 0.2, 60, 8, 8, 8), (0.04, 0.07, 10, 12, 12, 12):
        points = centres / scales
        _, alike = KDTree(points).query(points, min(NEIGHBOURS, len(points)), eps=1)
        votes.append(evidence[alike].mean(axis=1))
    shared = np.hstack(votes)
    return np.hstack([cues, np.minimum(shared / (np.quantile(shared, 0.99, axis=0) + 0.05), 1)])
