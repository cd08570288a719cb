"""The geometry that an editor asks the server for: blends of outlines, and masks as outlines."""

from dataclasses import dataclass
from typing import Any

from annotator_app.core import geometry
from annotator_app.core.errors import InputError, LimitError
from annotator_app.core.geometry.masks import MAX_MASK_PIXELS
from annotator_app.core.labels import wire
from annotator_app.core.labels.checks import check_outline
from annotator_app.core.labels.keyframes import Outline
from annotator_app.core.labels.wire import Json, reading

MAX_PAIRS = 100
MAX_RINGS = 1_000  # In one outline that is matched with another.
TRACE_TOLERANCE = 0.8  # Pixels: just enough to turn a staircase of pixels into one edge.


@dataclass(frozen=True)
class _Picture:
    width: int
    height: int
    frame_count: int = 1


def blend_pairs(data: Any) -> Json:
    """Each `{start, end}` pair of outlines, rewritten so that a client can blend them linearly."""
    with reading("pairs"):
        if len(data["pairs"]) > MAX_PAIRS:
            raise LimitError(f"at most {MAX_PAIRS} pairs are matched at a time.")
        pairs = [[_polygon(pair[end]) for end in ("start", "end")] for pair in data["pairs"]]
    matches = (map(wire.write_parts, geometry.match(*pair)) for pair in pairs)
    return {"pairs": [{"start": start, "end": end} for start, end in matches]}


def _polygon(parts: list[Json]) -> geometry.Parts:
    outline = Outline(0, wire.read_parts(parts))
    check_outline(outline, _Picture(0, 0))
    if sum(map(len, outline.parts)) > MAX_RINGS:
        raise LimitError(f"an outline of more than {MAX_RINGS:,} rings cannot be blended.")
    return outline.parts


def trace_mask(data: Any) -> Json:
    """A `{mask}` as the `{parts}` of an outline, with few enough vertices to edit by hand."""
    with reading("mask"):
        outline = wire.read_outline({"frame": 0, "mask": data["mask"]})
        height, width = map(wire.integer, data["mask"]["size"])
        if min(height, width) < 1 or height * width > MAX_MASK_PIXELS:
            raise InputError(f"a mask has 1 to {MAX_MASK_PIXELS:,} pixels.")
        check_outline(outline, _Picture(width, height))
    return {"parts": wire.write_parts(outline.to_parts(TRACE_TOLERANCE) or outline.to_parts())}
