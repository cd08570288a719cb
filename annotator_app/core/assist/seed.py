"""Which pixels of a box are the actor? The first mask, from which a box is followed."""

from collections.abc import Sequence

import numpy as np

from annotator_app.core.assist import cues
from annotator_app.core.assist.motion import Motion
from annotator_app.core.assist.weights import SEED
from annotator_app.core.assist.window import Window

NEIGHBOURS = (-3, 3)  # the frames, counted from the key frame, against which motion is measured
ROUNDS = 3
LEAST_FILL = 0.15  # a person's box always holds something


class Seeder:
    """Starts from a blob in the middle of the box, and learns the cues from its own last guess."""

    def __init__(
        self, picture: np.ndarray, neighbours: Sequence[np.ndarray], box: np.ndarray, side: int
    ) -> None:
        self.window = window = Window.around(box, side)
        lab, seen, grid = window.lab(picture), window.seen_of(picture), window.grid()
        self.inside = window.covers(box + np.array([-1, -1, 1, 1]) * window.step / 4) * seen
        self.outside = seen - self.inside
        self.bins, self.regions = cues.colour_bins(lab), cues.regions(lab)
        corners = window.from_video(box).reshape(2, 2)
        offset = (2 * grid + 1 - corners.sum(axis=0)) / np.maximum(corners[1] - corners[0], 1)
        self.radius = np.square(offset).sum(axis=2).astype(np.float32)
        self.moves, self.changes = [], []
        for other in map(window.lab, neighbours):
            motion = Motion.between(other, lab, grid, self.outside > 0)
            change = cues.difference(lab, motion.carry_scene(other)).astype(np.float32)
            self.moves.append(motion.actual - motion.scene)
            self.changes.append((change, motion.carry_scene(seen)))

    def mask(self) -> np.ndarray:
        """For each pixel of the window, the chance that it is the actor's."""
        mask, scene = self.inside * np.exp(-self.radius), self.outside
        for _ in range(ROUNDS if self.inside.any() else 0):
            odds = cues.weigh(self.evidence(mask, scene), SEED)
            odds -= min(0, np.quantile(odds[self.inside > 0], 1 - LEAST_FILL))
            mask = cues.sigmoid(1.5 * odds) * self.inside
            scene = self.outside + 0.5 * self.inside * (1 - mask) ** 2
        return mask

    def evidence(self, actor: np.ndarray, scene: np.ndarray) -> cues.Evidence:
        nothing, count = np.zeros_like(actor), max(len(self.moves), 1)
        motion = sum((cues.motion_cue(own, actor, scene) for own in self.moves), nothing) / count
        change = sum((cues.change_cue(*c, actor, scene) for c in self.changes), nothing) / count
        colour = cues.colours(self.bins, actor, scene).log_ratio(self.bins)
        foreign = cues.colours(self.bins, actor, self.outside).log_ratio(self.bins, 2e-5)
        return {
            "bias": nothing + 1,
            "radius": self.radius,
            "colour region": self.regions(colour),
            "foreign colour region": self.regions(foreign),
            "motion": motion,
            "motion region": self.regions(motion),
            "change region": self.regions(change),
        }
