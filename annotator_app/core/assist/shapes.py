"""From a rough mask to a polygon that a person can edit."""

import cv2
import numpy as np

from annotator_app.core import geometry
from annotator_app.core.geometry import Mask, Parts

SPECK = 0.01  # a part or a hole with less than this share of the area is noise
FINENESS = 70  # vertices may stray by this fraction of the shape's size, and at least 0.8 pixels


def editable(mask: Mask) -> Parts:
    """The mask's outline with few vertices and no specks; empty if there is nothing to outline."""
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    if not width:
        return []
    area = np.count_nonzero(mask)
    tolerance = max(np.sqrt(area) / FINENESS, 0.8)
    parts = geometry.trace(mask[y : y + height, x : x + width], tolerance)
    return [
        [ring + np.array([x, y]) for ring in rings if geometry.area([[ring]]) > SPECK * area]
        for rings in parts
        if geometry.area([rings[:1]]) > SPECK * area
    ]
