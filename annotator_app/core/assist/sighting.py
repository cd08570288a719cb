"""What a follower made of one frame."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from annotator_app.core.assist.window import Window


@dataclass(frozen=True)
class Sighting:
    window: Window
    mask: np.ndarray  # 0 to 255: how surely each pixel of the window is the actor's
    box: np.ndarray
    steadiness: float  # the IoU that the follower expects of its mask; 0 if it found nothing
    likeness: float  # how like the actor it looks; it counts as a share of the key frame's
    area: float
    velocity: np.ndarray  # in pixels a frame

    @classmethod
    def of(
        cls,
        window: Window,
        chances: np.ndarray,
        box: np.ndarray,
        steadiness: float,
        likeness: float,
        velocity: np.ndarray,
    ) -> Self:
        area = (float(chances.sum()) + 1e-6) * window.step**2
        mask = (chances * 255).astype(np.uint8)
        return cls(window, mask, box, steadiness, likeness, area, velocity)
