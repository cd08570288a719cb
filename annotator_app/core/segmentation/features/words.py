"""Turn the pixels of a frame into words: colours, motions, textons and SIFT descriptors.

Every vocabulary is fixed, not learned, so a video's histograms depend on that video alone.
"""

from functools import cache

import cv2
import numpy as np

from annotator_app.core.segmentation.features.vote_loops import add_orientations

CELL = 4  # the side of an orientation cell, in pixels of the half-size frame
SIZES = {"texton": 54, "sift": 64, "rgb": 64, "hsv": 48, "flow": 25, "trajectory": 64}


def rgb_words(rgb: np.ndarray) -> np.ndarray:
    """Four levels a channel."""
    return (rgb[..., 0] >> 6 << 4) | (rgb[..., 1] >> 6 << 2) | (rgb[..., 2] >> 6)


def hsv_words(rgb: np.ndarray) -> np.ndarray:
    """Eight hues, three saturations and two values."""
    hue, saturation, value = cv2.split(cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV_FULL))
    return 6 * (hue >> 5) + 2 * np.minimum(saturation // 60, 2) + (value >> 7)


def flow_words(flow: np.ndarray) -> np.ndarray:
    """Standing still, or one of eight directions at one of three speeds."""
    speed, angle = cv2.cartToPolar(*cv2.split(flow))
    direction = (angle * (4 / np.pi) + 0.5).astype(np.uint8) & 7
    level = (speed > 0.75).view(np.uint8) + (speed > 2.25)
    return (1 + 3 * direction + level) * (speed > 0.25)


def texton_words(grey: np.ndarray, grid: tuple[int, int]) -> np.ndarray:
    """The strongest of 18 filters, at one of three contrasts.

    The bank has edges and bars in four directions, and a spot, at two scales. All are steered
    from the derivatives of a Gaussian.
    """
    turns = np.arange(4) * np.pi / 4
    cos, sin, zero = np.cos(turns), np.sin(turns), np.zeros(4)
    edges, bars = [cos, sin, zero, zero, zero], [zero, zero, cos**2, 2 * cos * sin, sin**2]
    bank = np.vstack([np.transpose(edges), np.transpose(bars), [0, 0, 0.7, 0, 0.7]])
    steering = (bank * [0.25, 0.25, 2, 2, 2]).astype(np.float32)  # so that all respond alike
    responses = []
    for sigma in (1.0, 2.0):
        smooth = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), sigma)
        derivatives = [
            cv2.resize(cv2.Sobel(smooth, -1, dx, dy, scale=(sigma / 2) ** (dx + dy)), grid).ravel()
            for dx, dy in ((1, 0), (0, 1), (2, 0), (1, 1), (0, 2))
        ]
        responses.append(abs(steering @ np.stack(derivatives)))
    strengths = np.vstack(responses)
    peak = strengths.max(axis=0)
    words = 3 * strengths.argmax(axis=0) + (peak > 3) + (peak > 9)
    return words.astype(np.uint8).reshape(grid[::-1])


def sift_words(gradient_cells: np.ndarray, grid: tuple[int, int]) -> np.ndarray:
    """Upright RootSIFT: 4 x 4 cells of 8 orientations, around each point of the grid."""
    rows, columns = gradient_cells.shape[:2]
    rooted = np.sqrt(cv2.GaussianBlur(gradient_cells, (3, 3), 0.6))
    padded = np.pad(rooted, ((2, 2), (2, 2), (0, 0)), mode="edge")
    if grid != (columns, rows):
        padded = cv2.resize(padded, None, fx=grid[0] / columns, fy=grid[1] / rows)
    dx, dy = max(round(grid[0] / columns), 1), max(round(grid[1] / rows), 1)
    height, width = padded.shape[0] - 4 * dy, padded.shape[1] - 4 * dx
    cells = [padded[y * dy :, x * dx :][:height, :width] for y in range(4) for x in range(4)]
    descriptors = np.concatenate(cells, axis=2).reshape(-1, 128)
    return nearest_word(descriptors, SIZES["sift"]).reshape(height, width)


def nearest_word(descriptors: np.ndarray, size: int) -> np.ndarray:
    """The best correlated of `size` fixed random patterns: a hash that keeps like with like."""
    return (descriptors @ _patterns(descriptors.shape[1], size)).argmax(axis=1).astype(np.uint8)


@cache
def _patterns(length: int, size: int) -> np.ndarray:
    # RandomState's stream is frozen, so cached histograms stay valid across NumPy versions.
    patterns = np.random.RandomState(length).normal(size=(length, size))
    patterns -= patterns.mean(axis=0)
    return (patterns / np.linalg.norm(patterns, axis=0)).astype(np.float32)


def orientation_cells(grey: np.ndarray, flow: np.ndarray) -> np.ndarray:
    """For each cell, its histograms for HOG (8 bins), HOF (8, and 1 for still), MBHx and MBHy."""
    cells = np.zeros((grey.shape[0] // CELL, grey.shape[1] // CELL, 33), np.float32)
    add_orientations(*_gradient(grey), CELL, 0, cells)
    # Flow is computed at half of this size, so nothing is lost by binning it there.
    size = cells.shape[1], cells.shape[0]
    u, v = cv2.split(cv2.resize(flow, (size[0] * CELL // 2, size[1] * CELL // 2)))
    speed, angle = cv2.cartToPolar(u, v)
    add_orientations(speed, angle, CELL // 2, 8, cells)
    cells[..., 16] = cv2.resize((speed < 0.2).astype(np.float32), size)
    add_orientations(*_gradient(u), CELL // 2, 17, cells)
    add_orientations(*_gradient(v), CELL // 2, 25, cells)
    return cells


def _gradient(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    dx, dy = (cv2.Sobel(image, cv2.CV_32F, *order, ksize=1) for order in ((1, 0), (0, 1)))
    return cv2.cartToPolar(dx, dy)
