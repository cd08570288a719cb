"""How an actor, and the scene behind it, moved between two windows."""

from dataclasses import dataclass

import cv2
import numpy as np

from annotator_app.core.assist.window import Window

SEARCH_SIDE = 56
REST_BIAS = 1.5  # how much a match is marked down for lying far from the expected place


def find_shift(
    before: np.ndarray,
    after: np.ndarray,
    box: np.ndarray,
    window: Window,
    mask: np.ndarray,
    expected: np.ndarray,
) -> np.ndarray:
    """The shift that best lays the actor's own pixels on the next frame, in the video's pixels.

    Flow loses a small actor that moves further than its own width, so this coarse search comes
    first. It minimises sum(mask * (before - after)^2).
    """
    wide = Window.around(box, SEARCH_SIDE, margin=0.7)
    weight = window.resample(mask, wide)
    x, y, width, height = cv2.boundingRect((weight > 0.3).view(np.uint8))
    if not width:
        return expected
    actor = np.s_[y : y + height, x : x + width]
    cost = cv2.matchTemplate(
        wide.moved(expected).cut(after).astype(np.float32),
        wide.cut(before)[actor].astype(np.float32),
        cv2.TM_SQDIFF,
        mask=weight[actor],
    )
    rows, columns = np.ogrid[: cost.shape[0], : cost.shape[1]]
    distance = ((columns - x) ** 2 + (rows - y) ** 2) / (SEARCH_SIDE / 4) ** 2
    noise = 30 * weight.sum()
    row, column = np.unravel_index(
        ((cost + noise) * (1 + REST_BIAS * distance)).argmin(), cost.shape
    )
    return expected + np.array([column - x, row - y]) * wide.step


@dataclass(frozen=True)
class Motion:
    """For each pixel of the later window, where it was in the earlier one."""

    actual: np.ndarray  # by dense optical flow
    scene: np.ndarray  # had it moved with the camera alone

    @classmethod
    def between(
        cls, before: np.ndarray, after: np.ndarray, grid: np.ndarray, clear: np.ndarray
    ) -> "Motion":
        """`clear` marks the pixels that are surely scene: the camera's motion is fitted to them."""
        actual = grid + flow(after, before)
        return cls(actual, _camera(grid, actual, clear))

    def carry(self, values: np.ndarray) -> np.ndarray:
        return cv2.remap(values, self.actual, None, cv2.INTER_LINEAR)

    def carry_scene(self, values: np.ndarray) -> np.ndarray:
        return cv2.remap(values, self.scene, None, cv2.INTER_LINEAR)


def flow(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Where each pixel of one Lab image is in another, by dense inverse search on lightness."""
    dis = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    dis.setFinestScale(0)
    dis.setPatchStride(4)
    dis.setGradientDescentIterations(12)
    dis.setVariationalRefinementIterations(2)
    return dis.calc(cv2.extractChannel(source, 0), cv2.extractChannel(target, 0), None)


def _camera(grid: np.ndarray, actual: np.ndarray, clear: np.ndarray) -> np.ndarray:
    """The affine motion that most of the scene's pixels agree on."""
    sample = np.s_[3::7, 3::7]
    chosen = clear[sample]
    if chosen.sum() < 8:
        return grid
    affine, _ = cv2.estimateAffine2D(
        grid[sample][chosen], actual[sample][chosen], ransacReprojThreshold=0.7, maxIters=60
    )
    return grid if affine is None else cv2.transform(grid, affine)
