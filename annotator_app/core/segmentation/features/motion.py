"""Optical flow, and the part of it that the camera does not explain."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np


@dataclass(eq=False)
class Moment:
    """A frame and its motion into the next. `grey` and `flow` are at half the size of `rgb`."""

    rgb: np.ndarray
    grey: np.ndarray
    flow: np.ndarray

    @cached_property
    def own_flow(self) -> np.ndarray:
        return self.flow - camera_flow(self.flow)


def moments(frames: Iterable[np.ndarray]) -> Iterator[Moment]:
    """Pair each RGB frame with its flow. The last frame repeats the flow of the one before."""
    dis = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    dis.setFinestScale(1)
    dis.setVariationalRefinementIterations(2)
    waiting = None
    for rgb in frames:
        half = rgb.shape[1] // 2, rgb.shape[0] // 2
        grey = cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), half, interpolation=cv2.INTER_AREA)
        if waiting is None:
            flow = np.zeros((*grey.shape, 2), np.float32)
        else:
            flow = waiting.flow = dis.calc(waiting.grey, grey, None)
            yield waiting
        waiting = Moment(rgb, grey, flow)
    if waiting is not None:
        yield waiting


def camera_flow(flow: np.ndarray) -> np.ndarray:
    """The quadratic field that best explains the flow, by reweighted least squares.

    The fit starts from the rim of the frame, so that a large actor is not taken for the camera.
    """
    height, width = flow.shape[:2]
    columns, rows = max(width // 8, 8), max(height // 8, 8)
    samples = cv2.resize(flow, (columns, rows)).reshape(-1, 2)
    x, y = (v.ravel() for v in np.meshgrid(np.linspace(-1, 1, columns), np.linspace(-1, 1, rows)))
    terms = np.column_stack([np.ones_like(x), x, y, x * x, x * y, y * y])
    weights = np.maximum(abs(x), abs(y)) ** 4
    for step in range(5):
        basis = terms if step > 2 else terms[:, :3]
        weighted = basis.T * weights
        fitted = basis @ np.linalg.lstsq(weighted @ basis, weighted @ samples)[0]
        error = ((samples - fitted) ** 2).sum(axis=1)
        weights = 1 / (1 + error / (2 * np.median(error) + 0.01)) ** 2
    return cv2.resize(fitted.astype(np.float32).reshape(rows, columns, 2), (width, height))
