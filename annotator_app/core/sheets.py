"""A clip as one picture, so that a browser has every frame before it shows the first.

Frames lie in rows on a grid of ceil(sqrt(n)) columns.
"""

import io
import math

import numpy as np
from PIL import Image

LOSSLESS_PIXELS = 1_000_000


def _grid(count: int) -> tuple[int, int]:
    columns = math.ceil(math.sqrt(count))
    return math.ceil(count / columns), columns


def to_sheet(frames: np.ndarray) -> bytes:
    """PNG; but JPEG above a million pixels, which only whole videos reach."""
    count, height, width, *colour = frames.shape
    rows, columns = _grid(count)
    cells = np.zeros((rows * columns, height, width, *colour), np.uint8)
    cells[:count] = frames
    grid = cells.reshape(rows, columns, height, width, *colour).swapaxes(1, 2)
    image = Image.fromarray(grid.reshape(rows * height, columns * width, *colour))
    out = io.BytesIO()
    if count * height * width <= LOSSLESS_PIXELS:
        image.save(out, "PNG")
    else:
        image.save(out, "JPEG", quality=88)
    return out.getvalue()


def from_sheet(sheet: bytes, count: int) -> np.ndarray:
    """The frames, (count, height, width) or with a last axis of colour."""
    grid = np.asarray(Image.open(io.BytesIO(sheet)))
    rows, columns = _grid(count)
    height, width, colour = grid.shape[0] // rows, grid.shape[1] // columns, grid.shape[2:]
    cells = grid.reshape(rows, height, columns, width, *colour).swapaxes(1, 2)
    return cells.reshape(rows * columns, height, width, *colour)[:count]


def media_type(sheet: bytes) -> str:
    return "image/png" if sheet.startswith(b"\x89PNG") else "image/jpeg"
