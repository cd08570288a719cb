"""Outlines from the picture alone: one from a box, and a rough one pulled onto the edges."""

from collections.abc import Sequence

import cv2
import numpy as np

from annotator_app.core.assist import cues
from annotator_app.core.assist.seed import Seeder
from annotator_app.core.assist.window import Window
from annotator_app.core.geometry import Mask, mask_bounds

SIDE = 224
O = dict(side=160, it=2, sure=0.97, band=0.1, maybe=0.5)


def outline_in_box(picture: np.ndarray, neighbours: Sequence[np.ndarray], box: np.ndarray) -> Mask:
    """The tracker's first mask, from colour and motion, sharpened by a graph cut."""
    seeder = Seeder(picture, neighbours, box, O["side"])
    window = Window.around(box, SIDE, margin=0.2)
    chance = seeder.window.resample(seeder.mask(), window)
    return _cut(
        picture,
        window,
        chance > O["maybe"],
        cues.blur(chance, 2) > O["sure"],
        window.covers(box) > 0,
    )


def snap_to_edges(picture: np.ndarray, rough: Mask) -> Mask:
    """Decide afresh the pixels within a band of the outline; those deeper in or further out stay."""
    box = mask_bounds(rough)
    if box is None:
        return rough
    window = Window.around(box, SIDE, margin=0.2)
    guess = window.cut(rough.astype(np.float32)) > 0.5
    depth, distance = (
        cv2.distanceTransform(m.view(np.uint8), cv2.DIST_L2, 3) for m in (guess, ~guess)
    )
    band = O["band"] * np.sqrt(guess.sum())
    return _cut(picture, window, guess, depth > min(band, 0.6 * depth.max()), distance < band)


def _cut(picture: np.ndarray, window: Window, guess: Mask, sure: Mask, possible: Mask) -> Mask:
    """GrabCut (Rother, Kolmogorov and Blake, 2004) between the sure and the possible pixels."""
    guess = guess & possible
    labels = np.select(
        [sure & guess, guess, possible], [cv2.GC_FGD, cv2.GC_PR_FGD, cv2.GC_PR_BGD], cv2.GC_BGD
    ).astype(np.uint8)
    if O["it"] and guess.any() and not guess.all():
        cv2.setRNGSeed(0)
        cv2.grabCut(window.cut(picture), labels, None, None, None, O["it"], cv2.GC_INIT_WITH_MASK)
    cut = (labels & 1) > 0
    kept = cut if cut.sum() > guess.sum() / 4 else guess  # like colours can make the cut collapse
    return window.resample(kept.astype(np.float32), Window.whole(*picture.shape[1::-1])) > 0.5
