"""Simulated crowds, for dry runs, tests and the benchmark. They never look at pixels.

Each family is a different guess at why people stop recognising a clip. A seed draws one world from
it: where the telling parts lie, how sharp they must be, and which frames matter. docs/search.md
compares their rates with the published ones.
"""

import math
import random
from collections.abc import Callable
from functools import cache, partial

from annotator_app.core.errors import InputError
from annotator_app.core.reduction.evidence import Settings
from annotator_app.core.reduction.stimulus import Stimulus

Rate = Callable[[Stimulus], float]


class Crowd:
    """Call it for one new person's answer. `rate` is the truth that a search tries to find."""

    def __init__(self, rate: Rate, seed: int) -> None:
        self.rate = cache(rate)
        self._random = random.Random(f"answers {seed}")

    def __call__(self, stimulus: Stimulus) -> bool:
        return self._random.random() < self.rate(stimulus)

    def is_minimal(self, stimulus: Stimulus, settings: Settings) -> bool:
        children = stimulus.children(settings.rules).values()
        best_child = max(map(self.rate, children), default=0.0)
        return best_child <= settings.threshold < self.rate(stimulus)


class _World:
    """The draws and the measures that families share. Lengths are shares of the root's."""

    def __init__(self, root: Stimulus, seed: str) -> None:
        self.root, self.seed = root, seed
        self.random = random.Random(seed)
        self.between = self.random.uniform

    def square(self, smallest: float, largest: float) -> tuple[float, float, float]:
        size = self.between(smallest, largest)
        return self.between(0.1, 0.9) * (1 - size), self.between(0.1, 0.9) * (1 - size), size

    def place(self, stimulus: Stimulus) -> tuple[float, float, float]:
        x, y, scale = stimulus.x - self.root.x, stimulus.y - self.root.y, self.root.extent
        return x / scale, y / scale, stimulus.extent / scale

    def covered(self, stimulus: Stimulus, square: tuple[float, float, float]) -> float:
        x, y, size = self.place(stimulus)
        width = min(x + size, square[0] + square[2]) - max(x, square[0])
        height = min(y + size, square[1] + square[2]) - max(y, square[1])
        return max(0.0, width) * max(0.0, height) / square[2] ** 2

    def sharpness(self, stimulus: Stimulus) -> float:
        return self.root.pitch / stimulus.pitch

    def motion(self, still: float) -> Rate:
        """1 with every frame; a little less without each, and about `still` for one alone."""
        losses = {frame: self.random.expovariate(16) for frame in self.root.frames}
        stills = {frame: still * self.between(0.75, 1.2) for frame in self.root.frames}

        def kept(stimulus: Stimulus) -> float:
            if len(stimulus.frames) == 1 < len(self.root.frames):
                return stills[stimulus.frames[0]]
            return math.exp(-sum(losses[f] for f in losses if f not in stimulus.frames))

        return kept

    def quirk(self, stimulus: Stimulus) -> float:
        """A standard normal that belongs to this stimulus alone."""
        return random.Random(self.seed + stimulus.key).gauss(0, 1)


def _curve(margin: float, guess: float = 0.02, ceiling: float = 0.94) -> float:
    return guess + (ceiling - guess) * (0.5 + 0.5 * math.tanh(margin / 2))


def _region(world: _World, slope: float, quirk: float = 0.0, lapses: bool = False) -> Rate:
    """One region must be in view, sharp enough and moving; a loss of one adds to the others."""
    square, needed = world.square(0.5, 0.85), world.between(0.5, 1.0)
    motion, bar = world.motion(still=0.6), world.between(0.6, 0.75)
    limits = (0.08, world.between(0.75, 0.85)) if lapses else (0.02, world.between(0.9, 0.98))

    def rate(stimulus: Stimulus) -> float:
        sharp = min(1.0, world.sharpness(stimulus) / needed)
        seen = world.covered(stimulus, square) * sharp * motion(stimulus)
        return _curve(slope * (seen - bar) + quirk * world.quirk(stimulus), *limits)

    return rate


def _weakest(world: _World) -> Rate:
    """Only the worst of coverage, sharpness and motion counts, so nothing warns of the drop."""
    square, needed = world.square(0.5, 0.8), world.between(0.4, 0.85)
    motion, slope = world.motion(still=0.62), world.between(10, 20)

    def rate(stimulus: Stimulus) -> float:
        sharp = 0.6 * math.log(world.sharpness(stimulus) / needed)
        margin = min(world.covered(stimulus, square) - 0.75, sharp, motion(stimulus) - 0.75)
        return _curve(slope * margin + 0.2 * world.quirk(stimulus))

    return rate


def _cliff(world: _World) -> Rate:
    """All or nothing: rates stay clear of one half, so the paper's protocol is seldom wrong."""
    square, needed = world.square(0.45, 0.8), world.between(0.35, 0.8)

    def rate(stimulus: Stimulus) -> float:
        margin = min(world.covered(stimulus, square) - 0.8, world.sharpness(stimulus) - needed)
        if len(stimulus.frames) == 1 < len(world.root.frames):
            return _curve(-1.8 + 0.3 * world.quirk(stimulus))
        return _curve(math.copysign(1.0, margin) + 4 * margin + 0.2 * world.quirk(stimulus))

    return rate


def _parts(world: _World) -> Rate:
    """Several small parts add up, each fading at its own resolution, so there are many minima."""
    parts = [
        (world.square(0.15, 0.35), world.between(0.3, 0.8), world.between(0.5, 1.5))
        for _ in range(world.random.randint(3, 6))
    ]
    total = sum(weight for *_, weight in parts)
    motion, bar = world.motion(still=0.6), world.between(0.45, 0.65)

    def rate(stimulus: Stimulus) -> float:
        sharp = world.sharpness(stimulus)
        seen = sum(
            weight * world.covered(stimulus, square) / (1 + (0.8 * needed / sharp) ** 6)
            for square, needed, weight in parts
        )
        return _curve(14 * (seen / total * motion(stimulus) - bar) + 0.2 * world.quirk(stimulus))

    return rate


def _pixels(world: _World) -> Rate:
    """Place means nothing: the number of pixels sets the rate, and each stimulus has its luck."""
    needed, slope = world.between(0.25, 0.55), world.between(8, 14)
    motion = world.motion(still=0.75)

    def rate(stimulus: Stimulus) -> float:
        seen = stimulus.side / world.root.side * motion(stimulus)
        return _curve(slope * math.log(seen / needed) + 0.7 * world.quirk(stimulus))

    return rate


def _viewers(world: _World) -> Rate:
    """People differ: each of 40 kinds has its own region and needs, and is either sure or lost."""
    x, y, size = world.square(0.5, 0.8)
    needed, motion, jitter = world.between(0.4, 0.8), world.motion(still=0.65), world.random.gauss
    kinds = [
        ((x + jitter(0, 0.03), y + jitter(0, 0.03), size), jitter(0.7, 0.08), jitter(needed, 0.07))
        for _ in range(40)
    ]

    def rate(stimulus: Stimulus) -> float:
        sharp, moving = world.sharpness(stimulus), motion(stimulus)
        sure = sum(
            sharp > need and world.covered(stimulus, square) * moving > bar
            for square, bar, need in kinds
        )
        return 0.04 + 0.89 * sure / len(kinds)

    return rate


def _ledges(world: _World) -> Rate:
    """The rate sinks gently from the root, and is cut by a factor at hidden ledges."""
    ledges = [
        (axis, world.between(0.08, 0.4), world.between(0.25, 0.7))
        for axis in (*range(5), *range(5))
    ]
    motion, top = world.motion(still=0.25), world.between(0.9, 0.98)

    def rate(stimulus: Stimulus) -> float:
        x, y, size = world.place(stimulus)
        lost = (x, y, 1 - x - size, 1 - y - size, 0.5 * (1 - world.sharpness(stimulus)))
        kept = math.prod(factor for axis, at, factor in ledges if lost[axis] > at)
        share = top * kept * motion(stimulus) * (stimulus.side / world.root.side) ** 0.15
        return min(0.99, max(0.01, share + 0.025 * world.quirk(stimulus)))

    return rate


FAMILIES: dict[str, Callable[[_World], Rate]] = {
    "steep": partial(_region, slope=24),
    "shallow": partial(_region, slope=9),
    "lapses": partial(_region, slope=18, lapses=True),
    "uneven": partial(_region, slope=15, quirk=0.5),
    "weakest": _weakest,
    "cliff": _cliff,
    "parts": _parts,
    "pixels": _pixels,
    "viewers": _viewers,
    "ledges": _ledges,
}
#: No constant that steers the adaptive strategy was fitted to these. Keep it so.
HELD_OUT = ("viewers", "ledges")


def make_crowd(family: str, root: Stimulus, seed: int) -> Crowd:
    """One world of a family, redrawn until its root is recognised, as a chosen clip would be."""
    if family not in FAMILIES:
        raise InputError(f"There is no crowd called {family!r}. Use {', '.join(FAMILIES)}.")
    attempt = 0
    while (rate := FAMILIES[family](_World(root, f"{family} {seed} {attempt}")))(root) < 0.7:
        attempt += 1
    return Crowd(rate, seed)
