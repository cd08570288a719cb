"""Flat, coloured polygons, and how to put them on a picture."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

Points = NDArray[np.float64]
Point = tuple[float, float] | Points
Colour = tuple[float, ...]
SUBPIXEL_BITS = 4


class Patch(NamedTuple):
    points: Points
    colour: Colour


def polygon(points: ArrayLike, colour: Colour) -> Patch:
    return Patch(np.array(points, dtype=float), colour)


def heading(angle: Any) -> Points:
    """Unit vectors; angle 0 points right, and a positive one turns down the screen."""
    return np.stack([np.cos(angle), np.sin(angle)], axis=-1)


def oval(centre: Point, radii: Point | float, colour: Colour) -> Patch:
    return Patch(heading(np.linspace(0, 2 * np.pi, 36, endpoint=False)) * radii + centre, colour)


def stroke(start: Point, end: Point, widths: tuple[float, float], colour: Colour) -> Patch:
    """A line with round ends that tapers from one radius to the other."""
    dx, dy = np.subtract(end, start)
    cap = heading(np.arctan2(dy, dx) + np.linspace(-np.pi / 2, np.pi / 2, 8))
    return Patch(np.vstack([-cap * widths[0] + start, cap * widths[1] + end]), colour)


def shade(colour: Colour, factor: float) -> Colour:
    return tuple(min(255.0, channel * factor) for channel in colour)


def paint(picture: NDArray[np.uint8], patches: list[Patch], smooth: bool = True) -> None:
    """Draw patches in order. OpenCV counts from a pixel's centre, and we from its corner."""
    for points, colour in patches:
        fixed = np.round((points - 0.5) * 2**SUBPIXEL_BITS).astype(np.int32)
        cv2.fillPoly(picture, [fixed], colour, cv2.LINE_AA if smooth else cv2.LINE_8, SUBPIXEL_BITS)
