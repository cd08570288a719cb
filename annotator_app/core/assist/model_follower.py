"""Follow one actor with SAM 2.1, in a small window that moves with it.

The model finds the actor in each window by its memory of the key frame and of the latest frames.
So it keeps limbs that the colours alone would lose, and finds an actor again after it was hidden.

Needs the `models` extra. Only workers import this module.
"""

from collections import deque

import cv2
import numpy as np
import torch

from annotator_app.core.assist import cues
from annotator_app.core.assist.passes import Key, Pictures
from annotator_app.core.assist.sam import Answer, Sam, corners
from annotator_app.core.assist.sighting import Sighting
from annotator_app.core.assist.window import Window
from annotator_app.core.geometry import box_iou

UPRIGHT = (224, 320)  # the window's width and height; they swap for an actor that is wide
RECENT = 3  # frames remembered beside the key frame
CONTEXT = 2.0  # the window's area is at least that of the box with its sides times this
ROOM = 1.3  # and it is at least this much wider and higher than the box
GREATEST_ZOOM = 4
GROWTH, SHRINKAGE = 0.5, 0.15  # how quickly the window follows the actor's size
SEARCH = 1.1  # how the window grows on each frame without the actor
CONTINUITY = 0.4  # how much a mask is preferred for lying where the actor was heading
SPECK = 0.1  # a blob with less than this share of the largest one's area would spoil the box


class ModelFollower:
    def __init__(self, sam: Sam, pictures: Pictures, key: Key) -> None:
        width, height = key.box[2:] - key.box[:2]
        self.sam, self.size = sam, np.array(pictures.size)
        self.shape = UPRIGHT if width < height else UPRIGHT[::-1]
        self.box, self.velocity, self.scale = key.box, np.zeros(2), self._scale_for(key.box)
        self.lost = False
        picture, window = pictures.frame(key.frame), self._window(key.box)
        features = sam.encode(window.cut(picture))
        inside = window.covers(key.box + np.array([-1, -1, 1, 1]) * window.step)
        if key.mask is None:
            prompt = corners(window.from_video(key.box).tolist())
            answer = sam.decode(sam.afresh(features), prompt, several=True)
            mask = inside * (_choose(answer, window, key.box, weight=1)[0] > 0.5)
        else:
            mask = inside * (window.cut(key.mask.astype(np.float32)) > 0.5)
        mask = (mask if mask.any() else inside) * window.seen_of(picture)
        self.key_memory = sam.memorise(features, mask)
        self.memories: deque[torch.Tensor] = deque(maxlen=RECENT)
        self.box = window.bounds(mask > 0)
        self.first = Sighting.of(window, mask, self.box, 1, 1, self.velocity)

    def step(self, picture: np.ndarray) -> Sighting:
        expected = self.box + 0.7 * np.tile(self.velocity, 2)
        window = self._window(expected)
        features = self.sam.encode(window.cut(picture))
        recalled = self.sam.recall(features, [self.key_memory, *self.memories])
        answer = self.sam.decode(recalled, several=True)
        mask, score = _choose(answer, window, expected, CONTINUITY)
        mask, presence = _without_specks(mask * window.seen_of(picture)), answer.presence
        if presence < 0.5 or (mask > 0.5).sum() < 4:  # hidden or gone: coast, and look further
            self.box, self.velocity, self.lost = expected, 0.9 * self.velocity, True
            self.scale = min(self.scale * SEARCH, (self.size / self.shape).max())
            return Sighting.of(window, mask * 0, self.box, 0, presence, self.velocity)
        self.memories.appendleft(self.sam.memorise(features, mask))
        self._move_to(window.bounds(mask > 0.5))
        return Sighting.of(window, mask, self.box, score, presence, self.velocity)

    def _move_to(self, box: np.ndarray) -> None:
        if not self.lost:
            self.velocity = (self.velocity + _centre(box) - _centre(self.box)) / 2
        change = self._scale_for(box) - self.scale
        self.scale += change * (GROWTH if change > 0 else SHRINKAGE)
        self.box, self.lost = box, False

    def _scale_for(self, box: np.ndarray) -> float:
        """The picture's pixels to one of the window's."""
        shares = (box[2:] - box[:2]) / self.shape
        wanted = max(CONTEXT * np.sqrt(shares.prod()), ROOM * shares.max())
        return float(max(min(wanted, (self.size / self.shape).max()), 1 / GREATEST_ZOOM))

    def _window(self, box: np.ndarray) -> Window:
        left, top = _centre(box).clip(0, self.size) - np.multiply(self.shape, self.scale / 2)
        return Window(left, top, self.scale, *self.shape)


def _choose(
    answer: Answer, window: Window, box: np.ndarray, weight: float
) -> tuple[np.ndarray, float]:
    """The mask with the greatest score + weight * IoU(its box, `box`), as chances; its score."""
    masks = [cv2.resize(mask, (window.width, window.height)) for mask in answer.masks]
    fits = box_iou(np.array([window.bounds(mask > 0) for mask in masks]), box)
    best = np.argmax(answer.scores + weight * fits)
    return cues.sigmoid(masks[best]), float(answer.scores[best])


def _without_specks(mask: np.ndarray) -> np.ndarray:
    _, blobs = cv2.connectedComponents((mask > 0.5).view(np.uint8))
    areas = np.bincount(blobs.ravel())[1:]
    return mask * np.append(True, areas >= SPECK * areas.max(initial=0))[blobs]


def _centre(box: np.ndarray) -> np.ndarray:
    return (box[:2] + box[2:]) / 2
