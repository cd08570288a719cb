"""Masks that come as PNG files."""

import io

import numpy as np
from PIL import Image

from annotator_app.core.geometry.masks import MAX_MASK_PIXELS


def read_picture(content: bytes) -> tuple[np.ndarray, str]:
    """A PNG's own values (palette indices stay indices) and its Pillow mode."""
    try:
        with Image.open(io.BytesIO(content), formats=["PNG"]) as image:
            check_mask_size(*image.size)
            return np.asarray(image), image.mode
    except Image.DecompressionBombError as error:
        raise ValueError(f"a mask has at most {MAX_MASK_PIXELS:,} pixels") from error
    except (OSError, SyntaxError) as error:
        raise ValueError("not a complete PNG picture") from error


def check_mask_size(width: int, height: int) -> None:
    if min(width, height) < 1 or width * height > MAX_MASK_PIXELS:
        raise ValueError(f"a mask of {width} x {height} is not within 1 to 8192 x 8192 pixels")
