"""Click-to-outline with SAM 2.1: a slow encoding of each frame, then a quick answer to each click.

Needs the `models` extra. Only workers import this module.
"""

from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np
import torch

from annotator_app.core.assist.sam import OFF, ON, SIDE, Features, Sam, corners
from annotator_app.core.assist.shapes import contour
from annotator_app.core.geometry import Parts

Click = tuple[float, float, bool]  # x, y, and whether the point is on the actor
Box = tuple[float, float, float, float]

LEVELS = [(32, 256, 256), (64, 128, 128), (256, 64, 64)]  # the feature maps in an encoding
WHOLE = 0.2  # how much a larger answer to one click is preferred: actors are whole things
BUMP = 0.06  # the width of a correction, as a share of the root of the area


def encode(sam: Sam, picture: np.ndarray) -> np.ndarray:
    """All that the model needs to know of a frame, stretched to its square: 8 MiB of float16."""
    shrinks = min(picture.shape[:2]) > SIDE
    square = cv2.resize(
        picture, (SIDE, SIDE), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
    )
    levels = sam.afresh(sam.encode(square))
    return torch.cat([level.flatten() for level in levels]).half().cpu().numpy()


class Outliner:
    """Answers prompts on one encoded frame. An answer depends on the prompt alone."""

    def __init__(self, sam: Sam, encoding: np.ndarray, size: tuple[int, int]) -> None:
        self.sam, self.size = sam, size
        pieces = sam.tensor(encoding).split([int(np.prod(shape)) for shape in LEVELS])
        self.features = Features(*(p.view(1, *s) for p, s in zip(pieces, LEVELS, strict=True)))
        self._logits = lru_cache(maxsize=32)(self._decode)

    def outline(self, clicks: Sequence[Click] = (), box: Box | None = None) -> Parts:
        """The actor's outline. Every click is obeyed, even one that the model overrules."""
        logits = cv2.resize(self._logits(tuple(clicks), box), self.size)
        reach = max(BUMP * np.sqrt(np.count_nonzero(logits > 0)), 1.5)
        for click in clicks:
            _obey(logits, click, reach)
        return contour(logits)

    def _decode(self, clicks: tuple[Click, ...], box: Box | None) -> np.ndarray:
        """The model refines its own answer to all but the last click, which is usually cached."""
        across, down = np.divide(SIDE, self.size).tolist()
        points = [(x, y, ON if on else OFF) for x, y, on in clicks] + (corners(box) if box else [])
        earlier = self._logits(clicks[:-1], box) if len(clicks) + bool(box) > 1 else None
        # One click may mean a sleeve, a coat or a person: the model then offers all three.
        options, scores, _ = self.sam.decode(
            self.features,
            [(x * across, y * down, role) for x, y, role in points],
            earlier,
            several=len(points) == 1,
        )
        return options[np.argmax(scores + WHOLE * np.log1p((options > 0).sum(axis=(1, 2))))]


def _obey(logits: np.ndarray, click: Click, reach: float) -> None:
    """If a click is on the wrong side of the outline, push the outline past it with a bump."""
    x, y, on = click
    height, width = logits.shape
    sign = 1 if on else -1
    held = sign * logits[min(int(y), height - 1), min(int(x), width - 1)]
    if held <= 0:
        down, across = np.arange(height) + 0.5 - y, np.arange(width) + 0.5 - x
        bump = np.outer(*(np.exp(-0.5 * (axis / reach) ** 2) for axis in (down, across)))
        logits += sign * (1.5 - 1.2 * held) * bump
