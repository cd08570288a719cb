"""Stimuli as recipes, and the cuts that lead from one to the next."""

import math
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal

from annotator_app.core.errors import InputError

#: A crop is named after the corner that it removes: (removes the left edge, removes the top edge).
CORNERS = {"TL": (True, True), "TR": (False, True), "BL": (True, False), "BR": (False, False)}
SPATIAL_CUTS = (*CORNERS, "scale")
_CUT_NAMES = {
    "TL": "top left cropped",
    "TR": "top right cropped",
    "BL": "bottom left cropped",
    "BR": "bottom right cropped",
    "scale": "lower resolution",
}


@dataclass(frozen=True)
class Rules:
    """How far one step reduces a stimulus.

    A crop keeps 80% of the area or of the side, rounded down. A step in resolution keeps 80% of
    the side, rounded up, and covers the same region. With `exact_scale` its pixels are exactly
    1.25 times as wide instead, as in the published stimuli, so it can overhang its parent by up
    to a pixel at the right and the bottom.
    """

    crop: Literal["area", "side"] = "area"
    min_side: int = 5
    exact_scale: bool = False

    def cropped_side(self, side: int) -> int:
        return math.isqrt(side * side * 4 // 5) if self.crop == "area" else side * 4 // 5

    def scaled_side(self, side: int) -> int:
        return -(-side * 4 // 5)


DEFAULT_RULES = Rules()


@dataclass(frozen=True, eq=False, slots=True)
class Stimulus:
    """A square of the root clip, sampled at `side` x `side` pixels, in some of the root's frames.

    `x`, `y` and `extent` are in the root's pixels. Two orders of the same cuts can give the same
    recipe up to rounding, so stimuli are compared by `key`, which holds a thousandth of a pixel.
    """

    x: float
    y: float
    extent: float
    side: int
    frames: tuple[int, ...]
    key: str = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "frames", tuple(self.frames))
        if self.side < 1 or self.extent <= 0 or not self.frames:
            raise InputError("A stimulus needs at least one pixel and one frame.")
        if len(set(self.frames)) < len(self.frames):
            raise InputError("A stimulus cannot hold the same frame twice.")
        # The nudge keeps round numbers such as 6.0625 clear of the point where rounding flips.
        region = "_".join(f"{value + 1e-7:.3f}" for value in (self.x, self.y, self.extent))
        object.__setattr__(self, "key", f"{region}_{self.side}_{'-'.join(map(str, self.frames))}")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stimulus) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    @property
    def pitch(self) -> float:
        """The width of one of its pixels, in the root's pixels."""
        return self.extent / self.side

    def children(self, rules: Rules = DEFAULT_RULES) -> dict[str, "Stimulus"]:
        """Each stimulus that is one cut smaller and above the floor, by the name of its cut."""
        return dict(family(self, rules))

    def kind(self, rules: Rules = DEFAULT_RULES) -> "Kind":
        """What to call this stimulus if it is recognised and none of its children is."""
        if len(self.frames) == 1:
            return "single_frame"
        spatial = sum(not is_temporal(cut) for cut, _ in family(self, rules))
        return "minimal" if spatial == len(SPATIAL_CUTS) else "floor"


Kind = Literal["minimal", "floor", "single_frame"]


def apply_cut(parent: Stimulus, cut: str, rules: Rules) -> Stimulus | None:
    """The child that one cut gives, or None if it would be no smaller or below the floor."""
    if is_temporal(cut):
        frames = tuple(frame for frame in parent.frames if f"drop{frame}" != cut)
        return replace(parent, frames=frames) if frames else None
    side = rules.scaled_side(parent.side) if cut == "scale" else rules.cropped_side(parent.side)
    if not max(rules.min_side, 1) <= side < parent.side:
        return None
    if cut == "scale":
        extent = side * parent.pitch * 1.25 if rules.exact_scale else parent.extent
        return Stimulus(parent.x, parent.y, extent, side, parent.frames)
    left, top = CORNERS[cut]
    strip = (parent.side - side) * parent.pitch
    x, y = parent.x + left * strip, parent.y + top * strip
    return Stimulus(x, y, parent.extent - strip, side, parent.frames)


@lru_cache(maxsize=8192)
def family(parent: Stimulus, rules: Rules) -> tuple[tuple[str, Stimulus], ...]:
    """`Stimulus.children` as shared (cut, child) pairs, for code that walks the DAG often."""
    cuts = (*SPATIAL_CUTS, *(f"drop{frame}" for frame in parent.frames))
    return tuple((cut, child) for cut in cuts if (child := apply_cut(parent, cut, rules)))


def is_temporal(cut: str) -> bool:
    return cut.startswith("drop")


def describe_cut(cut: str) -> str:
    """A cut in words. People count frames from 1."""
    return f"frame {int(cut[4:]) + 1} dropped" if is_temporal(cut) else _CUT_NAMES[cut]


@lru_cache(maxsize=8192)
def route(start: Stimulus, end: Stimulus, rules: Rules) -> tuple[str, ...] | None:
    """Cuts that lead from one stimulus to another, or None if there are none.

    Frames, sizes and position separate: first find the orders of crops and resolution steps that
    give the right size, then which of those crops took the left edge, and which the top.
    """
    if not set(end.frames) <= set(start.frames):
        return None
    drops = tuple(f"drop{frame}" for frame in start.frames if frame not in end.frames)
    corners = {edges: name for name, edges in CORNERS.items()}
    for strips in _size_orders(start, end, rules):
        lefts = _pick_strips(strips, end.x - start.x)
        tops = _pick_strips(strips, end.y - start.y)
        if lefts is not None and tops is not None:
            steps = zip(strips, lefts, tops, strict=True)
            return (*drops, *(corners[left, top] if w else "scale" for w, left, top in steps))
    return None


_CLOSE = 1e-4


def _size_orders(start: Stimulus, end: Stimulus, rules: Rules) -> list[tuple[float, ...]]:
    """Each way to reach `end`'s size, as the strip that each step removes (0: resolution)."""
    if start.side <= end.side or start.pitch > end.pitch + _CLOSE:
        return [()] if start.side == end.side and abs(start.extent - end.extent) < _CLOSE else []
    orders = []
    for cut in ("scale", "BR"):
        child = apply_cut(start, cut, rules)
        if child and (rules.exact_scale or child.extent > end.extent - _CLOSE):
            strip = 0.0 if cut == "scale" else start.extent - child.extent
            orders += [(strip, *rest) for rest in _size_orders(child, end, rules)]
    return orders


def _pick_strips(strips: tuple[float, ...], total: float) -> tuple[bool, ...] | None:
    """Which of the strips add up to `total`."""
    if not -_CLOSE < total < sum(strips) + _CLOSE:
        return None
    if not strips:
        return ()
    for taken in (False, True) if strips[0] else (False,):
        rest = _pick_strips(strips[1:], total - taken * strips[0])
        if rest is not None:
            return (taken, *rest)
    return None
