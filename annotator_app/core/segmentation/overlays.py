"""Label maps as PNG files."""

from collections.abc import Mapping

import numpy as np

from annotator_app.core.taxonomy import Pair
from annotator_app.core.video import encode_png

NO_PAIR = (128, 128, 128)  # an actor and an action that do not go together
FILL_OPACITY = 175


def overlay_png(ids: np.ndarray, pairs: Mapping[int, Pair]) -> bytes:
    """To lay over a frame: clear on the background, each pair in its colour, with a dark rim."""
    present = np.union1d(ids[ids != 0], [0])
    colours = [
        (*(pairs[i].rgb if i in pairs else NO_PAIR), FILL_OPACITY * (i != 0)) for i in present
    ]
    pixels = np.array(colours, np.uint8).view(np.uint32)[:, 0].take(np.searchsorted(present, ids))
    rim = np.zeros(ids.shape, bool)
    rim[1:] = ids[1:] != ids[:-1]
    rim[:, 1:] |= ids[:, 1:] != ids[:, :-1]
    picture = pixels.view(np.uint8).reshape(*ids.shape, 4)
    picture[rim] = (20, 20, 20, 255)
    return encode_png(picture)


def ids_png(ids: np.ndarray) -> bytes:
    """Sixteen-bit pair ids. Pixels of no valid pair are background."""
    return encode_png(np.maximum(ids, 0).astype(np.uint16))
