"""A probe: a red ring that points at one part of a clip."""

from collections.abc import Mapping

import numpy as np
from PIL import Image, ImageDraw

from annotator_app.core.reduction import Stimulus

Point = tuple[float, float]
RED = (255, 32, 32)


def locate(points: Mapping[int, Point], stimulus: Stimulus) -> list[Point] | None:
    """Where the probe falls on each frame, in shares of the side; None if it is cropped away.

    `points` gives its place in the root's pixels, by the root's frame.
    """
    shares = [
        ((x - stimulus.x) / stimulus.extent, (y - stimulus.y) / stimulus.extent)
        for x, y in (points[frame] for frame in stimulus.frames)
    ]
    return shares if all(0 <= value <= 1 for point in shares for value in point) else None


def draw_probe(frames: np.ndarray, shares: list[Point]) -> np.ndarray:
    """Frames at their shown size, in colour, with the ring on each."""
    side = frames.shape[1]
    marked = []
    for frame, (x, y) in zip(frames, shares, strict=True):
        image = Image.fromarray(frame).convert("RGB")
        pen = ImageDraw.Draw(image)
        pen.circle((x * side, y * side), 0.05 * side, outline=RED, width=max(1, round(side / 60)))
        marked.append(np.asarray(image))
    return np.stack(marked)
