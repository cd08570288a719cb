"""Shapes in a video's pixels. (0, 0) is the top left corner of the first pixel.

A ring is an (n, 2) array of x, y. A part is a list of rings, filled by the even-odd rule, so an
inner ring is a hole. A shape is a list of parts, and covers their union.
"""

from annotator_app.core.geometry.boxes import box_iou, ordered
from annotator_app.core.geometry.masks import Mask, RunLengths, mask_bounds, mask_iou, trace
from annotator_app.core.geometry.matching import blend, match
from annotator_app.core.geometry.polygons import Parts, Ring, area, bounds, rasterise, simplify

__all__ = [
    "Mask",
    "Parts",
    "Ring",
    "RunLengths",
    "area",
    "blend",
    "bounds",
    "box_iou",
    "mask_bounds",
    "mask_iou",
    "match",
    "ordered",
    "rasterise",
    "simplify",
    "trace",
]
