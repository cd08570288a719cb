"""Generated clips whose every frame shows its own number.

A picture is a grid of 5 x 4 cells. The top row is a marker that no turn or flip preserves, and
the other 15 cells are the number's bits. Cells scale with the picture, so any size can be read.
"""

import io
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from annotator_app.core.video import write_clip

COLUMNS, ROWS = 5, 4
DARK, LIGHT = (25, 35, 60), (225, 225, 215)
MARKER = np.array([(200, 40, 40), (40, 170, 60), (50, 70, 210), LIGHT, DARK])


def numbered_picture(number, size=(160, 120)):
    bits = (number >> np.arange(15) & 1).reshape(ROWS - 1, COLUMNS, 1)
    cells = np.concatenate([[MARKER], np.where(bits, LIGHT, DARK)]).astype(np.uint8)
    return np.asarray(Image.fromarray(cells).resize(size, Image.Resampling.NEAREST))


def read_number(picture):
    """The number on an array, an image or an image file's bytes.

    None if the picture is turned, flipped, blended with another or wrongly coloured.
    """
    if isinstance(picture, bytes):
        picture = Image.open(io.BytesIO(picture))
    if isinstance(picture, np.ndarray):
        picture = Image.fromarray(picture)
    fine = picture.convert("RGB").resize((COLUMNS * 3, ROWS * 3), Image.Resampling.BOX)
    cells = np.asarray(fine, int)[1::3, 1::3]
    number = int((cells[1:].mean(axis=2).ravel() > 128) @ (1 << np.arange(15)))
    return number if abs(cells - numbered_picture(number, (COLUMNS, ROWS))).max() < 45 else None


@cache
def clip_bytes(frames=30, size=(160, 120), fps=25, variant=0):
    """An MP4. Variants show the same pictures but are different files."""
    buffer = io.BytesIO()
    write_clip(buffer, (numbered_picture(n, size) for n in range(frames)), fps=fps)
    return buffer.getvalue() + (12).to_bytes(4) + b"free" + variant.to_bytes(4)


def make_clip(path, frames=30, size=(160, 120), fps=25, variant=0):
    Path(path).write_bytes(clip_bytes(frames, tuple(size), fps, variant))
    return Path(path)


def make_stills(folder, frames=12, size=(160, 120), suffix=".png"):
    """A folder of 1.png, 2.png and so on, which show 0, 1 and so on."""
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(frames):
        Image.fromarray(numbered_picture(number, size)).save(folder / f"{number + 1}{suffix}")
    return folder
