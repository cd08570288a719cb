"""From a rough mask to a polygon that a person can edit."""

import cv2
import numpy as np

from annotator_app.core import geometry
from annotator_app.core.geometry import Mask, Parts

SPECK = 0.01  # a part or a hole with less than this share of the area is noise
FINENESS = 70  # vertices may stray by this fraction of the shape's size
SMALL = 5000  # pixels; the outline of a shape below this area is found between them
ZOOM = 3


def editable(mask: Mask, stray: float = 0.8) -> Parts:
    """The mask's outline with few vertices and no specks; empty if there is nothing to outline.

    Vertices may always `stray` so many pixels, which turns a staircase of pixels into one edge.
    """
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    if not width:
        return []
    area = np.count_nonzero(mask)
    tolerance = max(np.sqrt(area) / FINENESS, stray)
    parts = geometry.trace(mask[y : y + height, x : x + width], tolerance)
    return [
        [ring + np.array([x, y]) for ring in rings if geometry.area([[ring]]) > SPECK * area]
        for rings in parts
        if geometry.area([rings[:1]]) > SPECK * area
    ]


def contour(odds: np.ndarray) -> Parts:
    """The editable outline along which log odds cross 0.

    On a small actor, whole pixels would make it both less true and more jagged.
    """
    mask = odds > 0
    if not 0 < np.count_nonzero(mask) < SMALL:
        return editable(mask)
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    left, top = max(x - 1, 0), max(y - 1, 0)
    near = cv2.resize(odds[top : y + height + 1, left : x + width + 1], None, fx=ZOOM, fy=ZOOM)
    parts = editable(near > 0, stray=0.4 * ZOOM)
    return [[(ring / ZOOM + (left, top)).round(2) for ring in rings] for rings in parts]
