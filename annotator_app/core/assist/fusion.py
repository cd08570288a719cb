"""Join the passes from two key frames into one answer for each frame between them.

Each pass runs right up to the other key frame, where a person has given the truth. How far it
misses there says both how to correct it and how much to trust it.
"""

import numpy as np

from annotator_app.core.assist import doubt
from annotator_app.core.assist.doubt import Pass
from annotator_app.core.assist.follower import OUTWARDS
from annotator_app.core.assist.sighting import Sighting
from annotator_app.core.assist.window import Window
from annotator_app.core.geometry import Mask, box_iou

AGREED = 0.3  # the box IoU from which two passes are taken to have found the same thing
SETTLING = 2  # the steps in which a first mask may shed what it cannot hold
LEAP, KEPT = 0.15, 0.85  # shedding takes over 15% of the box, and leaves over 85% of the area


def unsure_between(forward: Pass, backward: Pass) -> list[int]:
    """The steps on which both passes are lost, neither has recovered, and the two disagree."""
    troubled = (doubt.trouble(forward) > 0) & (doubt.trouble(backward)[::-1] > 0)
    blind = np.array([s.steadiness == 0 for s in forward])
    blind |= [s.steadiness == 0 for s in reversed(backward)]
    apart = box_iou(_boxes(forward), _boxes(backward)[::-1]) < AGREED
    lost = range(doubt.sure_length(forward), len(forward) - doubt.sure_length(backward))
    return [step for step in lost if troubled[step] and (blind[step] or apart[step])]


def onward_boxes(sightings: Pass, key: np.ndarray) -> np.ndarray:
    """With no key frame ahead: the masks' boxes, plus what the person's box had beyond its mask."""
    boxes = _boxes(sightings)
    return boxes + key - boxes[0]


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
    astray = doubt.astray(sightings)[:, None]
    slips = np.cumsum((np.exp(4 * unsteady) * jumps**2 + astray) * (along > 0), axis=0)
    share = slips / slips[-1]
    at_start, at_end, lost = start - boxes[0], end - boxes[-1], 1 - box_iou(boxes[-1], end)
    end_miss = 0.1 if astray.any() else _miss(at_end, scale)  # the loss explains the miss
    trust = _miss(at_start, scale) ** -0.5 * end_miss**-1.1
    trust = trust * (share * (1 - share) + 0.04) ** -0.8 * jumps**-0.3
    trust *= np.exp(-lost * (1.2 * along + 1.4 * share))
    worst = np.maximum.accumulate(doubt.running(sightings))[:, None]
    trust *= (1 + worst) ** -1.5 * np.where(astray, 1e-3, 1)
    return boxes + at_start * (1 - share) + at_end * share, trust


def _boxes(sightings: Pass) -> np.ndarray:
    """A pass's boxes, without the parts of the first mask that it could not hold on to.

    An edge that leaps inwards at once has lost a speck or something thin, such as a stick. The
    actor has not shrunk, so that much counts as lying beyond the mask from the start.
    """
    boxes = np.array([sighting.box for sighting in sightings])
    size = np.tile(boxes[0, 2:] - boxes[0, :2], 2)
    for step, sighting in enumerate(sightings[1 : SETTLING + 1], 1):
        jump = boxes[step] - boxes[step - 1] - np.tile(sighting.velocity, 2)
        if sighting.area > KEPT * sightings[0].area:  # or else it is going behind something
            boxes[:step] += np.where(-jump * OUTWARDS > LEAP * size, jump, 0)
    return boxes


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
