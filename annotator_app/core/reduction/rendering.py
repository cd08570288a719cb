"""From a recipe to pixels. All resampling is antialiased bicubic, as in the published stimuli."""

import io
import math
from collections.abc import Sequence

import numpy as np
from PIL import Image

from annotator_app.core.errors import InputError
from annotator_app.core.reduction.stimulus import Stimulus

BICUBIC = Image.Resampling.BICUBIC


def cut_root(
    frames: Sequence[np.ndarray], x: int, y: int, size: int, side: int = 50, grey: bool = True
) -> np.ndarray:
    """The root's frames: a square of a video's frames, brought to `side` pixels."""
    height, width = frames[0].shape[:2]
    if size < 1 or x < 0 or y < 0 or x + size > width or y + size > height:
        raise InputError(f"The square must lie inside the {width}x{height} frame.")
    squares = (Image.fromarray(frame[y : y + size, x : x + size]) for frame in frames)
    mode = "L" if grey else "RGB"
    return np.array([square.convert(mode).resize((side, side), BICUBIC) for square in squares])


def render(root_frames: np.ndarray, stimulus: Stimulus) -> np.ndarray:
    """A stimulus in its native pixels, resampled once from the root so that blur never piles up.

    The root's edges are mirrored for the filter's sake.
    """
    margin = math.ceil(4 * stimulus.pitch)
    padding = [(margin, margin)] * 2 + [(0, 0)] * (root_frames.ndim - 3)
    left, top = stimulus.x + margin, stimulus.y + margin
    box = (left, top, left + stimulus.extent, top + stimulus.extent)
    padded = (np.pad(root_frames[frame], padding, "symmetric") for frame in stimulus.frames)
    size = (stimulus.side, stimulus.side)
    return np.array([Image.fromarray(frame).resize(size, BICUBIC, box) for frame in padded])


def enlarge(frames: np.ndarray, size: int = 100) -> np.ndarray:
    """Frames at the size at which people see them."""
    return np.array([Image.fromarray(frame).resize((size, size), BICUBIC) for frame in frames])


def to_gif(frames: np.ndarray, hz: float = 2.0) -> bytes:
    """An endless loop. Grey frames keep their exact values."""
    first, *rest = (Image.fromarray(frame) for frame in frames)
    out = io.BytesIO()
    first.save(out, "GIF", save_all=True, append_images=rest, duration=round(1000 / hz), loop=0)
    return out.getvalue()
