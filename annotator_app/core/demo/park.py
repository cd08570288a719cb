"""The backdrop: sky, hills, trees, grass and a path, different for every seed."""

import cv2
import numpy as np
from numpy.typing import NDArray

from annotator_app.core.demo.drawing import Colour, Patch, oval, paint, polygon, shade, stroke
from annotator_app.core.video import Picture

HORIZON, PATH_TOP, PATH_BOTTOM = 0.6, 0.76, 0.95  # Shares of the height.
# The top and bottom of the sky, the far hills and the grass: at noon, in the evening, in haze.
PALETTES: list[tuple[Colour, Colour, Colour, Colour]] = [
    ((92, 160, 226), (212, 234, 246), (128, 164, 186), (108, 164, 78)),
    ((112, 130, 196), (252, 208, 160), (150, 134, 166), (122, 146, 70)),
    ((142, 184, 212), (240, 240, 226), (146, 176, 170), (134, 172, 92)),
]


def draw_park(width: int, height: int, chance: np.random.Generator, paved: bool) -> Picture:
    zenith, haze, hills, grass = PALETTES[chance.integers(len(PALETTES))]
    sky = np.linspace(zenith, haze, int(height * HORIZON))
    column = np.pad(sky, ((0, height - len(sky)), (0, 0)), mode="edge")
    picture = np.repeat(column[:, None], width, axis=1).astype(np.uint8)
    _add_clouds(picture, chance)

    def ridge(level: float, swell: float, colour: Colour) -> Patch:
        xs = np.linspace(0, width + 1, 90)
        waves = sum(np.sin(xs * k / 130 + chance.uniform(0, 7)) / k for k in (1, 2.3, 4.1))
        edge = np.column_stack([xs, height * (level + swell * waves)])
        return polygon([*edge, (width + 1, height + 1), (0, height + 1)], colour)

    paint(picture, [ridge(0.45, 0.05, hills), ridge(0.53, 0.03, shade(hills, 0.85))])
    paint(picture, [ridge(HORIZON, 0.015, shade(grass, 0.9)), ridge(0.67, 0.01, grass)])
    for depth in np.sort(chance.uniform(0, 1, width // 70)):
        foot = chance.uniform(0, width), height * (0.62 + 0.1 * depth)
        paint(picture, _tree(*foot, height * (0.12 + 0.2 * depth), shade(grass, 0.66), chance))
    ground = (112, 114, 122) if paved else (208, 186, 146)
    paint(picture, [ridge(PATH_TOP, 0.003, ground), ridge(PATH_BOTTOM, 0.003, shade(grass, 0.92))])
    middle = height * (PATH_TOP + PATH_BOTTOM) / 2
    for x in range(0, width if paved else 0, 70):
        paint(picture, [stroke((x, middle), (x + 32, middle), (1, 1), (226, 222, 206))])
    for x, y in chance.uniform((0, 0.7), (width, PATH_TOP - 0.01), (width // 12, 2)):
        paint(picture, [oval((x, y * height), 0.9, (250, 240, chance.uniform(120, 250)))])

    grain = sum(_noise(picture, cell, chance) * depth for cell, depth in [(2, 3), (7, 2), (30, 3)])
    nearness = np.linspace(-0.6, 1.5, height).clip(0.1)[:, None]
    return np.clip(picture + (grain * nearness)[..., None], 0, 255).astype(np.uint8)


def _noise(picture: Picture, cell: int, chance: np.random.Generator) -> NDArray[np.float64]:
    """Smooth noise whose blots are about `cell` pixels high and twice as wide."""
    height, width = picture.shape[:2]
    coarse = chance.normal(size=(height // cell + 2, width // (2 * cell) + 2))
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def _add_clouds(picture: Picture, chance: np.random.Generator) -> None:
    billows = sum(_noise(picture, cell, chance) * cell / 40 for cell in (40, 18, 8, 4))
    cover = 0.8 * np.clip(billows - 0.5, 0, 1.2)[..., None] / 1.2
    picture[:] = picture * (1 - cover) + 252 * cover


def _tree(
    x: float, y: float, size: float, leaves: Colour, chance: np.random.Generator
) -> list[Patch]:
    patches = [stroke((x, y), (x, y - size * 0.6), (size * 0.04, size * 0.025), (96, 72, 54))]
    for light in np.linspace(0.8, 1.3, 22):
        dx, dy = chance.uniform(-0.22, 0.22, 2) * (1.75 - light) * 1.2
        centre = x + size * dx, y - size * (0.55 + 0.15 * light + dy)
        patches.append(oval(centre, size * chance.uniform(0.09, 0.15), shade(leaves, light)))
    return patches
