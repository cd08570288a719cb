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
AGREED = 0.3  # the box IoU from which two passes are taken to have found the same thing


def _doubts(sightings: Pass) -> np.ndarray:
    """Doubt grows while the mask is unsteady, unlike the key frame in colour, or of another size.

    Otherwise it fades. So a moment behind a pole is forgiven, and a lasting loss is not.
    """
    first = sightings[0]
    signs = [
        2 * (1 - sighting.steadiness)
        + max(0.8 - sighting.likeness / max(first.likeness, 0.5), 0)
        + 0.3 * abs(np.log(sighting.area / first.area))
        for sighting in sightings
    ]
    running = np.cumsum(np.subtract(signs, FORGIVEN))
    return running - np.minimum.accumulate(running)


def sure_length(sightings: Pass) -> int:
    """How many sightings come before the doubt that grows past all patience."""
    doubts = _doubts(sightings)
    if doubts.max() <= PATIENCE:
        return len(sightings)
    return int(np.flatnonzero(doubts[: np.argmax(doubts > PATIENCE)] == 0)[-1]) + 1


def unsure_between(forward: Pass, backward: Pass) -> list[int]:
    """The steps on which both passes are in doubt, and they do not bear each other out."""
    return [
        step
        for step in range(sure_length(forward), len(forward) - sure_length(backward))
        if min(forward[step].steadiness, backward[-1 - step].steadiness) == 0
        or box_iou(forward[step].box, backward[-1 - step].box) < AGREED
    ]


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
    line_trust = 3 * _miss(last - first, scale) ** -2.5 * dispute**1.3 * np.where(on_border, 200, 1)
    return np.average([ahead, back, line], axis=0, weights=[ahead_trust, back_trust, line_trust])


def _corrected(
    sightings: Pass, start: np.ndarray, end: np.ndarray, scale: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A pass made to meet both key frames, and the trust in each of its edges.

    The error at the end is put down to the steps in which the mask was unsteady or the edge jumped.
    So a pass that was lost keeps what it had found before, and is trusted only up to there.
    """
    boxes = _boxes(sightings)
    along = np.linspace(0, 1, len(boxes))[:, None]
    unsteady = np.array([[1 - sighting.steadiness] for sighting in sightings])
    velocities = np.tile([sighting.velocity for sighting in sightings], 2)
    jumps = _miss(np.diff(boxes, axis=0, prepend=boxes[:1]) - velocities, scale)
    slips = np.cumsum(np.exp(4 * unsteady) * jumps**2 * (along > 0), axis=0)
    share = slips / slips[-1]
    at_start, at_end, lost = start - boxes[0], end - boxes[-1], 1 - box_iou(boxes[-1], end)
    trust = _miss(at_start, scale) ** -0.5 * _miss(at_end, scale) ** -1.1
    trust = trust * (share * (1 - share) + 0.04) ** -0.8 * jumps**-0.3
    trust *= np.exp(-lost * (1.2 * along + 1.4 * share))
    trust *= (1 + np.maximum.accumulate(_doubts(sightings)))[:, None] ** -1.5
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
