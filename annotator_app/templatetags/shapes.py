"""Shapes as SVG attributes."""

from typing import Any

from django import template

register = template.Library()


@register.filter
def svg_paths(shape: dict[str, Any]) -> list[str]:
    """A path for each part, to be filled by the even-odd rule, or one for the box."""
    x1, y1, x2, y2 = shape["xyxy"]
    parts = shape["parts"] or [[[(x1, y1), (x2, y1), (x2, y2), (x1, y2)]]]
    return [
        "".join("M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in ring) + "Z" for ring in rings)
        for rings in parts
    ]
