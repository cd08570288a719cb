"""Has a pass lost its actor? Judged from the pass alone, with no key frame to check against."""

from collections.abc import Sequence

import numpy as np

from annotator_app.core.assist.sighting import Sighting

Pass = Sequence[Sighting]  # from the key frame on which it starts

FORGIVEN = 0.9  # signs of trouble that each frame may show
PATIENCE = 1.0  # the doubt at which a pass is given up
HOPELESS = 5.0  # the doubt at which it has clearly lost the actor


def trouble(sightings: Pass) -> np.ndarray:
    """Above 0 where the mask is too unsteady, unlike the key frame, or off in size."""
    first = sightings[0]
    signs = [
        2 * (1 - sighting.steadiness)
        + max(0.8 - sighting.likeness / max(first.likeness, 0.5), 0)
        + 0.3 * abs(np.log(sighting.area / first.area))
        for sighting in sightings
    ]
    return np.subtract(signs, FORGIVEN)


def running(sightings: Pass) -> np.ndarray:
    """Trouble, summed down to 0. A moment behind a pole is forgiven, and a lasting loss is not."""
    total = np.cumsum(trouble(sightings))
    return total - np.minimum.accumulate(total)


def sure_length(sightings: Pass) -> int:
    """How many sightings come before the doubt that grows past all patience."""
    doubts = running(sightings)
    if doubts.max() <= PATIENCE:
        return len(sightings)
    return int(np.flatnonzero(doubts[: np.argmax(doubts > PATIENCE)] == 0)[-1]) + 1


def astray(sightings: Pass) -> np.ndarray:
    """The steps on which a pass is clearly on something else, or on nothing."""
    doubts = running(sightings)
    return (doubts.max() > HOPELESS) & (doubts > PATIENCE) & (trouble(sightings) > 0)
