"""Follow one actor with no model, by segmenting it afresh in every frame.

A box read off a mask stays tight on an actor that changes shape. Each step carries the last mask
along the optical flow, and corrects it with the colours of the key frame, the actor's motion
against the camera's, and the difference from a remembered picture of the empty scene.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from annotator_app.core.assist import cues
from annotator_app.core.assist.appearance import Appearance
from annotator_app.core.assist.motion import Motion, find_shift
from annotator_app.core.assist.sighting import Sighting
from annotator_app.core.assist.weights import STEP
from annotator_app.core.assist.window import Window

OUTWARDS = np.array([-1, -1, 1, 1])
_RIM = np.ones((5, 5), np.uint8)


@dataclass(frozen=True)
class Look:
    """A new frame, lined up with all that the follower remembers."""

    window: Window
    shift: np.ndarray
    lab: np.ndarray
    seen: np.ndarray
    flow: np.ndarray
    still: np.ndarray  # the last mask, shifted as a whole
    plate: np.ndarray
    evidence: cues.Evidence


class Follower:
    def __init__(
        self, picture: np.ndarray, box: np.ndarray, window: Window, mask: np.ndarray, side: int
    ) -> None:
        lab, seen = window.lab(picture), window.seen_of(picture)
        self.side, self.key = side, Appearance(picture, window, mask)
        self.picture, self.window, self.mask = picture, window, mask
        self.box, self.velocity = box, np.zeros(2)  # smoothed; they place the next window
        self.usual = mask  # the running mean of the mask
        # The empty scene: Lab times how well each pixel is known, then how well it is known.
        self.plate = _remember(np.zeros((*mask.shape, 4), np.float32), lab, mask, seen)
        solid = mask > 0.5
        tight = window.bounds(solid) if solid.any() else box
        self.first = self._sighting(tight, 1, self.key.colour)

    def step(self, picture: np.ndarray) -> Sighting:
        look = self.look(picture)
        carried, usual = look.evidence["carried"], look.evidence["usual"]
        mask, solid = _segment(look)
        self.picture, self.window = picture, look.window
        if solid.sum() < 8:  # hidden or gone: coast, in case it comes back
            self.mask, self.usual, self.plate = look.still, usual, look.plate
            self.box = self.box + np.tile(look.shift, 2)
            return self._sighting(self.box, 0, look.evidence["colour"])
        tight = look.window.bounds(solid)
        self.velocity = (
            look.shift + np.tensordot(mask, look.flow, 2) / mask.sum() * look.window.step
        )
        self.box = self.box + np.tile(self.velocity, 2)
        self.box += np.where((tight - self.box) * OUTWARDS > 0, 0.7, 0.5) * (tight - self.box)
        self.mask, self.usual = mask, usual + 0.15 * (mask - usual)
        self.plate = _remember(look.plate, look.lab, mask, look.seen)
        steadiness = np.minimum(mask, carried).sum() / np.maximum(mask, carried).sum()
        return self._sighting(tight, float(steadiness), look.evidence["colour"])

    def look(self, picture: np.ndarray) -> Look:
        expected = 0.7 * self.velocity
        shift = find_shift(self.picture, picture, self.box, self.window, self.mask, expected)
        start = Window.around(self.box, self.side)
        window = start.moved(shift)
        before, lab, seen = start.lab(self.picture), window.lab(picture), window.seen_of(picture)
        still, grid = self.window.resample(self.mask, start), window.grid()
        near = cues.blur(still, 4)
        motion = Motion.between(before, lab, grid, (near < 0.03) & (seen > 0))
        carried = motion.carry(still) * seen
        either = np.maximum(carried, still)
        actor, scene = carried * (0.3 + 0.7 * still), (1 - either) * seen
        plate = motion.carry_scene(self.window.resample(self.plate, start))
        known = plate[..., 3]
        change = cues.difference(lab.astype(np.float32), plate[..., :3] / (known[..., None] + 1e-4))
        bins, regions = cues.colour_bins(lab), cues.regions(lab)
        around = cues.colours(bins, actor, seen * (near < 0.02))
        fit = cues.fit(lab, motion.carry(before), 6)
        usual = self.window.resample(self.usual, start)
        distance = cv2.distanceTransform((either < 0.5).view(np.uint8), cv2.DIST_L2, 3)
        evidence = {
            "carried": carried,
            "colour here": self.key.colours.against(around).log_ratio(bins),
            "motion": cues.motion_cue(motion.actual - motion.scene, actor, scene),
            "change": cues.change_cue(change, known, actor, scene),
        }
        evidence |= {f"{name} region": regions(cue) for name, cue in evidence.items()}
        evidence |= self.key.evidence(window, lab, (usual + carried) / 2, regions)
        evidence |= {
            "bias": np.ones_like(still),
            "usual": usual,
            "flow fits": fit,
            "carried where flow fits": fit * carried,
            "distance from mask": np.sqrt(distance.clip(0, 100)),
            "distance from box": _beyond(start.from_video(self.box), window).clip(-3, 20) / 10,
            "scene known": known,
        }
        return Look(window, shift, lab, seen, grid - motion.actual, still, plate, evidence)

    def _sighting(self, box: np.ndarray, steadiness: float, colour: np.ndarray) -> Sighting:
        """`steadiness` is the mask's overlap with the last one, carried forward."""
        likeness = float((colour * self.mask).sum() / (self.mask.sum() + 1e-6))
        return Sighting.of(self.window, self.mask, box, steadiness, likeness, self.velocity)


def _segment(look: Look) -> tuple[np.ndarray, np.ndarray]:
    """The soft mask and its solid pixels, without blobs that are neither joined nor alike."""
    evidence = look.evidence
    # A mask that spreads to a neighbour never comes back, which a fit to single steps cannot see.
    odds = cues.blur(cues.weigh(evidence, STEP) - evidence["distance from box"], 0.7)
    usual_area = (evidence["usual"].sum() + look.still.sum()) / 2
    odds += np.log((usual_area + 20) / (((odds > 0) * look.seen).sum() + 20))  # area changes slowly
    mask = cues.sigmoid(odds) * look.seen
    count, blobs = cv2.connectedComponents((mask > 0.4).view(np.uint8))
    joined, alike = (
        np.bincount(blobs.ravel(), values.ravel(), count)[1:]
        for values in (
            np.maximum(evidence["carried"], look.still),
            np.minimum(evidence["colour"], evidence["colour here"]),
        )
    )
    kept = (joined > 0.02 * joined.max(initial=0)) | (alike > 0.03 * usual_area)
    solid = np.append(False, kept)[blobs]
    return mask * cv2.dilate(solid.view(np.uint8), _RIM), solid


def _remember(plate: np.ndarray, lab: np.ndarray, mask: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Blend what the actor leaves uncovered into the empty scene."""
    clear = seen * (cv2.dilate(mask, _RIM) < 0.3)
    rate = clear * (1 - plate[..., 3] / 2)
    return plate + rate[..., None] * (np.dstack([lab, np.ones_like(mask)]) - plate)


def _beyond(box: np.ndarray, window: Window) -> np.ndarray:
    """How far each pixel lies outside a box; negative within it."""
    x, y = np.arange(window.width), np.arange(window.height)
    across, down = np.maximum(box[0] - x, x - box[2]), np.maximum(box[1] - y, y - box[3])
    return np.maximum.outer(down, across).astype(np.float32)
