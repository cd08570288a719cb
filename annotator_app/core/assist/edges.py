"""Outlines from the picture alone: one from a box, and a rough one pulled onto the edges."""

from collections.abc import Sequence

import cv2
import numpy as np

from annotator_app.core.assist import cues
from annotator_app.core.assist.seed import Seeder
from annotator_app.core.assist.window import Window
from annotator_app.core.geometry import Mask, mask_bounds

SEED_SIDE, SIDE = 160, 224
BAND = 0.05  # the unit of depth in a rough outline, as a share of the root of its area
PULL = 0.6  # a stronger pull spoils more good outlines than it mends rough ones


def outline_in_box(picture: np.ndarray, neighbours: Sequence[np.ndarray], box: np.ndarray) -> Mask:
    """The tracker's first mask, sharpened by GrabCut (Rother, Kolmogorov and Blake, 2004)."""
    seeder = Seeder(picture, neighbours, box, SEED_SIDE)
    window = Window.around(box, SIDE, margin=0.2)
    inside = window.covers(box) > 0
    chance = seeder.window.resample(seeder.mask(), window) * inside
    guess = chance > 0.5
    labels = np.select(
        [cues.blur(chance, 2) > 0.97, guess, inside],
        [cv2.GC_FGD, cv2.GC_PR_FGD, cv2.GC_PR_BGD],
        cv2.GC_BGD,
    ).astype(np.uint8)
    if guess.any():
        cv2.setRNGSeed(0)
        cv2.grabCut(window.cut(picture), labels, None, None, None, 2, cv2.GC_INIT_WITH_MASK)
    cut = np.isin(labels, [cv2.GC_FGD, cv2.GC_PR_FGD])
    collapsed = cut.sum() < guess.sum() / 4  # as it may when actor and scene share their colours
    return _on_picture(guess if collapsed else cut, window, picture)


def snap_to_edges(picture: np.ndarray, rough: Mask) -> Mask:
    """Decide the pixels near an outline afresh, by depth + PULL * the colour cue of their region.

    Where the two sides look alike the cue is 0, and the outline stays where it was drawn.
    """
    if (box := mask_bounds(rough)) is None:
        return rough
    window = Window.around(box, SIDE, margin=0.2)
    lab, guess = window.lab(picture), window.cut(rough.astype(np.float32)) > 0.5
    inwards, outwards = (
        cv2.distanceTransform(side.view(np.uint8), cv2.DIST_L2, 3).clip(0, SIDE)
        for side in (guess, ~guess)
    )
    depth = (inwards - outwards) / np.float32(BAND * np.sqrt(guess.sum()) + 1e-3)
    bins, actor = cues.colour_bins(lab), cues.sigmoid(2 * depth)
    colour = cues.colours(bins, actor, (1 - actor) * (depth > -5)).log_ratio(bins)
    return _on_picture(depth + PULL * cues.regions(lab)(colour) > 0, window, picture)


def _on_picture(mask: Mask, window: Window, picture: np.ndarray) -> Mask:
    return window.resample(mask.astype(np.float32), Window.whole(*picture.shape[1::-1])) > 0.5
