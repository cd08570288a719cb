"""Join the passes from two key frames into one answer for each frame between them.

Each pass runs right up to the other key frame, where a person has given the truth. How far it
misses there says both how to correct it and how much to trust it.
"""

from collections.abc import Sequence

import numpy as np

from annotator_app.core.assist.follower import Sighting
from annotator_app.core.assist.window import Window
from annotator_app.core.geometry import Mask, box_iou

Pass = Sequence[Sighting]  # from the key frame on which it starts

FORGIVEN = 0.9  # signs of trouble that each frame may show
PATIENCE = 1.0  # the doubt at which a pass is given up


def sure_length(sightings: Pass) -> int:
    """How many sightings come before the first that is in doubt.

    Doubt grows while the mask is unsteady, unlike the key frame in colour, or of another size,
    and fades otherwise. So a moment behind a pole is forgiven, and a lasting loss is not.
    """
    doubt, since, first = 0.0, 0, sightings[0]
    for count, sighting in enumerate(sightings):
        signs = (
            2 * (1 - sighting.steadiness)
            + max(0.8 - sighting.likeness / max(first.likeness, 0.5), 0)
            + 0.3 * abs(np.log(sighting.area / first.area))
        )
        doubt = max(doubt + signs - FORGIVEN, 0)
        since = since if doubt else count
        if doubt > PATIENCE:
            return since + 1
    return len(sightings)


def onward_boxes(sightings: Pass, key: np.ndarray) -> np.ndarray:
    """With no key frame ahead: the masks' boxes, plus what the person's box had beyond its mask."""
    return _boxes(sightings) + key - sightings[0].box


def boxes_between(
    forward: Pass, backward: Pass, first: np.ndarray, last: np.ndarray, size: tuple[int, int]
) -> np.ndarray:
    """Each edge is a weighted mean of the two corrected passes and the straight line.

    The line counts where the edge hardly moves between the key frames, lies on the picture's
    border at both, or is in dispute between the passes. The powers were fitted on the train clips.
    """
    scale = np.tile(np.maximum(first[2:] - first[:2] + last[2:] - last[:2], 8) / 2, 2)
    ahead, ahead_trust = _corrected(forward, first, last, scale)
    back, back_trust = (values[::-1] for values in _corrected(backward, last, first, scale))
    line = np.linspace(first, last, len(forward))
    border = np.array([0, 0, *size])
    on_border = np.maximum(abs(first - border), abs(last - border)) < 2
    dispute = _miss(np.subtract(_boxes(forward), _boxes(backward)[::-1]), scale)
    line_trust = 1.2 * _miss(last - first, scale) ** -2 * dispute**0.8 * np.where(on_border, 11, 1)
    return np.average([ahead, back, line], axis=0, weights=[ahead_trust, back_trust, line_trust])


def _corrected(
    sightings: Pass, start: np.ndarray, end: np.ndarray, scale: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A pass made to meet both key frames, and the trust in each of its edges.

    The error at the end is spread over the gap: half evenly, half where the mask was unsteady.
    """
    boxes = _boxes(sightings)
    along = np.linspace(0, 1, len(boxes))[:, None]
    slips = np.cumsum([1 - sighting.steadiness for sighting in sightings])[:, None]
    share = (along + (slips + 1e-6 * along) / (slips[-1] + 1e-6)) / 2
    at_start, at_end = start - boxes[0], end - boxes[-1]
    trust = _miss(at_start, scale) ** -0.4 * _miss(at_end, scale) ** -1.2
    trust = trust * np.exp(-2.5 * along * (1 - box_iou(boxes[-1], end)))
    return boxes + at_start * (1 - share) + at_end * share, trust


def _boxes(sightings: Pass) -> np.ndarray:
    return np.array([sighting.box for sighting in sightings])


def _miss(error: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """An error as a share of the box's size, and never quite nothing."""
    return abs(error) / scale + 0.04


def mask_of(sighting: Sighting, size: tuple[int, int]) -> Mask:
    return _chances(sighting, size) > 127


def mask_between(forward: Pass, backward: Pass, step: int, size: tuple[int, int]) -> Mask:
    """The two passes' masks `step` frames into the gap. The nearer and truer one counts more."""
    along = step / (len(forward) - 1)
    ahead = (1 - along) * np.exp(-4 * along * (1 - _overlap(forward[-1], backward[0])))
    back = along * np.exp(-4 * (1 - along) * (1 - _overlap(backward[-1], forward[0])))
    share = np.float32(ahead / (ahead + back))
    chances = share * _chances(forward[step], size)
    return chances + (1 - share) * _chances(backward[-1 - step], size) > 127


def _overlap(found: Sighting, key: Sighting) -> float:
    mask = found.window.resample(found.mask, key.window)
    return float(np.minimum(mask, key.mask).sum() / max(np.maximum(mask, key.mask).sum(), 1))


def _chances(sighting: Sighting, size: tuple[int, int]) -> np.ndarray:
    return sighting.window.resample(sighting.mask, Window.whole(*size))
