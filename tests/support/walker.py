"""A generated clip with true masks: a blob that swings, stretches and walks as the camera pans."""

import io
from functools import cache

import cv2
import numpy as np

from annotator_app.core.assist.passes import Pictures
from annotator_app.core.geometry import mask_bounds, trace
from annotator_app.core.video import write_clip

SIZE = WIDTH, HEIGHT = 192, 128
FRAMES = 24


def _texture(seed, colour, width):
    noise = np.random.default_rng(seed).normal(size=(HEIGHT, width, 3))
    return (cv2.GaussianBlur(noise, (0, 0), 1.5) * 90 + colour).clip(0, 255).astype(np.uint8)


class Walker:
    """On the `hidden` frames the blob is not there."""

    def __init__(self, hidden=()):
        scene, skin = _texture(1, (80, 130, 90), 2 * WIDTH), _texture(2, (200, 70, 60), WIDTH)
        self.pictures, self.masks = [], []
        for n in range(FRAMES):
            x, y = 40 + 4 * n, round(64 + 22 * np.sin(n / 3.5))
            mask = np.zeros((HEIGHT, WIDTH), np.uint8)
            if n not in hidden:
                cv2.ellipse(mask, (x, y), (round(16 + 5 * np.sin(n / 2)), 20), 0, 0, 360, 1, -1)
            moved = np.roll(skin, (y, x), axis=(0, 1))
            self.pictures.append(np.where(mask[..., None], moved, scene[:, 2 * n : 2 * n + WIDTH]))
            self.masks.append(mask > 0)

    def frames(self):
        return Pictures(self.pictures.__getitem__, FRAMES, SIZE)

    def box(self, frame):
        return mask_bounds(self.masks[frame])

    def centre(self, frame):
        return self.box(frame).reshape(2, 2).mean(axis=0).tolist()

    def parts(self, frame, tolerance=0.8):
        return trace(self.masks[frame], tolerance)

    def file(self):
        file = io.BytesIO()
        write_clip(file, self.pictures)
        return file.getvalue()


walker = cache(Walker)
