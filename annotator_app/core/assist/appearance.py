"""What the actor looked like on its key frame: evidence that cannot drift."""

from collections.abc import Callable

import cv2
import numpy as np

from annotator_app.core.assist import cues
from annotator_app.core.assist.motion import flow
from annotator_app.core.assist.window import Window

BANDS = np.array([-1.2, 0, 1.2])  # top, middle and bottom, in standard deviations of the mask


class Appearance:
    def __init__(self, picture: np.ndarray, window: Window, mask: np.ndarray) -> None:
        self.picture, self.window, self.mask = picture, window, mask
        self.centre = _centre(window, mask)
        bins = cues.colour_bins(window.lab(picture))
        scene = (1 - mask) * window.seen_of(picture)
        self.colours = cues.colours(bins, mask, scene)
        self.bands = [
            cues.colours(bins, mask * band, scene * (band + 0.3)) for band in _bands(mask)
        ]
        self.colour = self.colours.log_ratio(bins)

    def evidence(
        self,
        window: Window,
        lab: np.ndarray,
        guess: np.ndarray,
        regions: Callable[[np.ndarray], np.ndarray],
    ) -> cues.Evidence:
        """Compare a window with the key frame, laid over the place where the actor is guessed.

        Colours are kept by height, which tells a shirt from a neighbour's trousers of that colour.
        """
        bins = cues.colour_bins(lab)
        banded = np.sum(_bands(guess) * [band.log_ratio(bins) for band in self.bands], axis=0)
        then = window.moved(self.centre - _centre(window, guess))
        key = then.lab(self.picture)
        places = window.grid() + flow(lab, key)
        mask = cv2.remap(self.window.resample(self.mask, then), places, None, cv2.INTER_LINEAR)
        fit = cues.fit(lab, cv2.remap(key, places, None, cv2.INTER_LINEAR), 10)
        return {
            "colour": self.colours.log_ratio(bins),
            "colour by height": regions(banded),
            "key mask": regions(mask),
            "key fits": fit,
            "key mask where it fits": fit * mask,
        }


def _centre(window: Window, mask: np.ndarray) -> np.ndarray:
    moments = cv2.moments(mask)
    return window.to_video(np.array([moments["m10"], moments["m01"]]) / (moments["m00"] + 1e-6))


def _bands(mask: np.ndarray) -> np.ndarray:
    """Each row's share in each band, as (bands, rows, 1)."""
    rows, weights = np.arange(len(mask)), mask.sum(axis=1) + 1e-9
    offsets = rows - np.average(rows, weights=weights)
    heights = offsets / (np.sqrt(np.average(offsets**2, weights=weights)) + 1)
    shares = np.exp(-0.5 * ((heights - BANDS[:, None]) / 0.6) ** 2) + 1e-9
    return (shares / shares.sum(axis=0)).astype(np.float32)[..., None]
