"""Generated clips for practice and catch trials: one plain shape doing one plain thing."""

import math
import random
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from annotator_app.core.grading import Words, judge

SHAPES = ("circle", "square", "triangle", "cross")

# Each motion as (x, y, radius) on every frame, in shares of the picture's side.
MOTIONS = {
    "sliding sideways": ((0.27, 0.5, 0.2), (0.5, 0.5, 0.2), (0.73, 0.5, 0.2), (0.5, 0.5, 0.2)),
    "bobbing up and down": ((0.5, 0.27, 0.2), (0.5, 0.73, 0.2)),
    "growing and shrinking": ((0.5, 0.5, 0.17), (0.5, 0.5, 0.36)),
    "blinking on and off": ((0.5, 0.5, 0.25), (0.5, 0.5, 0.0)),
}
SIDE = 100


@dataclass(frozen=True)
class CheckClip:
    shape: str
    motion: str

    def frames(self) -> np.ndarray:
        """Grey frames, (n, SIDE, SIDE)."""
        return np.stack([_draw(self.shape, *pose) for pose in MOTIONS[self.motion]])


def pick_check_clip(seed: str, studied: Iterable[str]) -> CheckClip | None:
    """A clip that shows none of the studied action types, if there is one."""
    actions = Words(objects=tuple(name.casefold() for name in studied))
    motions = [motion for motion in MOTIONS if not judge(motion, actions)]
    chance = random.Random(seed)
    return CheckClip(chance.choice(SHAPES), chance.choice(motions)) if motions else None


def _draw(shape: str, x: float, y: float, radius: float) -> np.ndarray:
    size = 4 * SIDE  # Drawn large and reduced, for smooth edges.
    image = Image.new("L", (size, size), 70)
    pen = ImageDraw.Draw(image)
    x, y, radius = x * size, y * size, radius * size
    if radius and shape == "cross":
        for wide, high in ((radius, radius / 3), (radius / 3, radius)):
            pen.rectangle((x - wide, y - high, x + wide, y + high), fill=225)
    elif radius:
        corners = {"circle": 64, "square": 4, "triangle": 3}[shape]
        reach = radius if shape == "circle" else radius * math.sqrt(1.4)
        pen.regular_polygon((x, y, reach), corners, fill=225)
    return np.asarray(image.reduce(4))
