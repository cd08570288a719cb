"""The neighbourhood of an actor, resampled to a fixed number of pixels.

Working in a window makes the cost of a frame, and every radius in the tracker, independent of
the video's resolution and of the actor's size.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np


@dataclass(frozen=True)
class Window:
    """Window point (u, v) is the video's point (left + u * step, top + v * step)."""

    left: float
    top: float
    step: float
    width: int
    height: int

    @classmethod
    def around(cls, box: np.ndarray, side: int, margin: float = 0.5) -> "Window":
        """About side x side pixels: the box, and `margin` times its mean extent on every side."""
        size = np.maximum(box[2:] - box[:2], 4)
        size = np.maximum(size, size.max() / 8)  # optical flow needs some room each way
        extent = size + 2 * max(margin * size.mean(), 12)
        step = float(np.sqrt(extent.prod()) / side)
        width, height = np.round(extent / step).astype(int).tolist()
        left, top = (box[:2] + box[2:]) / 2 - np.array([width, height]) * step / 2
        return cls(float(left), float(top), step, width, height)

    @classmethod
    def whole(cls, width: int, height: int) -> "Window":
        return cls(0, 0, 1, width, height)

    @property
    def origin(self) -> np.ndarray:
        return np.array([self.left, self.top])

    def moved(self, shift: np.ndarray) -> "Window":
        return replace(self, left=self.left + float(shift[0]), top=self.top + float(shift[1]))

    def to_video(self, points: np.ndarray) -> np.ndarray:
        """Points, or the two corners of a box, in the video's pixels."""
        return (points.reshape(-1, 2) * self.step + self.origin).reshape(points.shape)

    def from_video(self, points: np.ndarray) -> np.ndarray:
        return ((points.reshape(-1, 2) - self.origin) / self.step).reshape(points.shape)

    def cut(self, image: np.ndarray) -> np.ndarray:
        """This window of a whole frame. Beyond the frame, its border repeats."""
        fine = min(int(self.step + 0.5), 4) or 1  # samples a pixel, averaged against aliasing
        step = self.step / fine
        x, y = self.origin + step / 2 - 0.5
        patch = cv2.warpAffine(
            image,
            np.array([[step, 0, x], [0, step, y]]),
            (self.width * fine, self.height * fine),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        return cv2.resize(patch, (self.width, self.height), interpolation=cv2.INTER_AREA)

    def lab(self, picture: np.ndarray) -> np.ndarray:
        return cv2.cvtColor(self.cut(picture), cv2.COLOR_RGB2Lab)

    def seen_of(self, picture: np.ndarray) -> np.ndarray:
        """1 where the window lies on the picture."""
        return self.covers(np.array([0, 0, *picture.shape[1::-1]]))

    def bounds(self, solid: np.ndarray) -> np.ndarray:
        """The box, in the video's pixels, around a boolean image of this window."""
        x, y, width, height = cv2.boundingRect(solid.view(np.uint8))
        return self.to_video(np.array([x, y, x + width, y + height]))

    def covers(self, box: np.ndarray) -> np.ndarray:
        """1 where a pixel's centre lies in the box, which is in the video's pixels."""
        left, top, right, bottom = self.from_video(box)
        x, y = np.arange(self.width) + 0.5, np.arange(self.height) + 0.5
        return np.outer((y >= top) & (y <= bottom), (x >= left) & (x <= right)).astype(np.float32)

    def grid(self) -> np.ndarray:
        """Each pixel's own (column, row), as `cv2.remap` takes them."""
        grid = np.empty((self.height, self.width, 2), np.float32)
        grid[..., 0] = np.arange(self.width)
        grid[..., 1] = np.arange(self.height)[:, None]
        return grid

    def resample(self, values: np.ndarray, target: "Window") -> np.ndarray:
        """An image of this window as `target` sees it; 0 where this window does not reach."""
        zoom = target.step / self.step
        x, y = (target.origin - self.origin) / self.step + zoom / 2 - 0.5
        return cv2.warpAffine(
            values,
            np.array([[zoom, 0, x], [0, zoom, y]]),
            (target.width, target.height),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        )
