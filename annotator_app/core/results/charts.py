"""A study's figures. This loads matplotlib, so import it late."""

import textwrap
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from annotator_app.core.figures import PALETTE, house_style, new_figure
from annotator_app.core.reduction import enlarge, is_temporal
from annotator_app.core.results.summary import Family, rate_text, stimuli_in_role, summarise

BLUE, ORANGE, GREEN, RED, *_, GREY = PALETTE
EXPLORATORY = "† Exploratory: not from a fixed panel."
ROLE_COLOURS = {"super_minimal": GREY, "minimal": GREEN, "spatial": BLUE, "temporal": ORANGE}
STATE_COLOURS = {"minimal": GREEN, "recognised": BLUE, "unrecognised": RED}
ROW, INCHES_PER_UNIT = 2.9, 0.36  # A frame is one unit wide and high.
MARGIN = 0.4  # Inches above the tree for its title, and below it for the key.
COLUMN_INCHES = 0.74  # A two-frame family then fills a page's width.


@house_style()
def rates_figure(families: Sequence[Family]) -> Figure:
    """Each stimulus's rate by its role, with the mean and one standard deviation."""
    figure = new_figure(5.6, 3.4)
    axes = figure.subplots()
    summary = summarise(families)
    spreads = [spread for spread in summary.rates if spread.count]
    for column, spread in enumerate(spreads):
        rates = [measure.rate for measure in stimuli_in_role(families, spread.name)]
        offsets = np.random.default_rng(0).uniform(-0.2, 0.12, len(rates))
        colour = ROLE_COLOURS[spread.name]
        axes.scatter(column + offsets, rates, s=14, color=colour, alpha=0.6, lw=0, clip_on=False)
        axes.errorbar(column + 0.24, spread.mean, spread.sd, fmt="none", color="black", capsize=3)
        axes.plot(column + 0.24, spread.mean, "o", color="black", clip_on=False)
        axes.annotate(rate_text(spread.mean or 0), (column + 0.3, spread.mean), va="center")
    labels = [
        s.label.replace(" ", "\n") + " †" * s.exploratory + f"\n(n = {s.count})" for s in spreads
    ]
    axes.set_xticks(range(len(spreads)), labels)
    axes.set(ylabel="Recognition rate", ylim=(0, 1), xlim=(-0.5, max(len(spreads), 1) - 0.4))
    axes.set_xlabel(f"Bars: mean ± SD. {EXPLORATORY * summary.exploratory}", color=GREY, size=8)
    return figure


@dataclass(frozen=True)
class Member:
    """A result or one of its children. `role` is one of `ROLE_COLOURS`."""

    frames: np.ndarray
    role: str
    label: str
    rate: float | None
    interval: tuple[float, float] | None
    answers: int
    exploratory: bool


@house_style()
def family_figure(members: Sequence[Member], threshold: float) -> Figure:
    """A result beside its children: each one's frames from top to bottom, over its rate."""
    columns, rows = max(len(members), 6), len(members[0].frames)
    pictures_height = COLUMN_INCHES * rows + 0.1  # With room to spare, they line up with the bars.
    figure = new_figure(0.58 + COLUMN_INCHES * columns, pictures_height + 2.45)
    pictures, bars = figure.subplots(2, sharex=True, height_ratios=[pictures_height, 1.5])
    for column, member in enumerate(members):
        for row, frame in enumerate(enlarge(member.frames)):
            extent = (column - 0.46, column + 0.46, -row - 0.96, -row - 0.04)
            pictures.imshow(frame, "gray", vmin=0, vmax=255, extent=extent, interpolation="none")
        _draw_rate(bars, column, member)
    pictures.set(xlim=(-0.5, columns - 0.5), ylim=(-rows, 0), anchor="S")
    pictures.set_axis_off()
    bars.axhline(threshold, color=GREY, lw=0.6, ls="--", zorder=0)
    bars.set_xticks(range(len(members)), [_member_caption(member) for member in members], size=7)
    bars.set(ylabel="Recognition rate", ylim=(0, 1.1), yticks=(0, 0.5, 1))
    bars.spines["left"].set_bounds(0, 1)
    notes = ["Frames run downwards."]
    notes += ["Whiskers: 95% intervals."] * any(member.interval for member in members)
    notes += [EXPLORATORY] * any(member.exploratory for member in members)
    bars.set_xlabel(" ".join(notes), color=GREY, size=7)
    return figure


def _draw_rate(axes: Axes, column: int, member: Member) -> None:
    if member.rate is None:
        return
    low, high = member.interval or (member.rate, member.rate)
    axes.bar(column, member.rate, 0.6, color=ROLE_COLOURS[member.role])
    axes.vlines(column, low, high, color="black", lw=0.9)
    text = rate_text(member.rate) + " †" * member.exploratory
    backing = {"color": "white", "pad": 0.5, "lw": 0}
    axes.text(column, high + 0.03, text, ha="center", va="bottom", size=8, bbox=backing)


def _member_caption(member: Member) -> str:
    lines = [*textwrap.wrap(member.label.capitalize(), 12), f"{member.frames.shape[1]} px"]
    return "\n".join(lines + [f"n = {member.answers:,}"] * bool(member.answers))


@dataclass(frozen=True)
class Drawn:
    """A node of the tree figure. `parent` is its position in the list, which has parents first."""

    frames: np.ndarray
    parent: int | None
    cut: str
    state: str
    caption: str
    exploratory: bool


@house_style()
def tree_figure(title: str, nodes: Sequence[Drawn]) -> Figure:
    """The search from its root down: solid edges are spatial cuts, dashed ones dropped frames."""
    places = _tree_places(nodes)
    half_width = max(
        7.0, *(abs(x) + _width(n) / 2 for n, (x, _) in zip(nodes, places, strict=True))
    )
    bottom = min(y for _, y in places) - 1.9
    drawing = (0.2 - bottom) * INCHES_PER_UNIT
    height = drawing + 2 * MARGIN
    figure = Figure((2 * half_width * INCHES_PER_UNIT + MARGIN / 2, height))
    axes = figure.add_axes((0, MARGIN / height, 1, drawing / height))  # A layout would draw twice.
    for node, (x, y) in zip(nodes, places, strict=True):
        _draw_node(axes, node, x, y)
        if node.parent is not None:
            above_x, above_y = places[node.parent]
            style = "--" if is_temporal(node.cut) else "-"
            axes.plot((above_x, x), (above_y - 1.8, y + 0.05), style, color=GREY, lw=0.6)
    axes.set(xlim=(-half_width, half_width), ylim=(bottom, 0.2), title=title, aspect="equal")
    axes.set_axis_off()
    key = "Solid: spatial cut. Dashed: frame dropped. Green: result. Blue: recognised. Orange: not."
    marks = f"\n{EXPLORATORY}" * any(node.exploratory for node in nodes)
    figure.supxlabel(key + marks, y=0.08 / height, color=GREY, size=7)
    return figure


def _width(node: Drawn) -> float:
    return max(len(node.frames), 2) + 0.45


def _tree_places(nodes: Sequence[Drawn]) -> list[tuple[float, float]]:
    """The top centre of each node: one centred row for each depth, in the order of the parents."""
    depths: list[int] = []
    rows = defaultdict(list)
    for index, node in enumerate(nodes):
        depths.append(0 if node.parent is None else depths[node.parent] + 1)
        rows[depths[-1]].append(index)
    places = [(0.0, 0.0)] * len(nodes)
    for depth in sorted(rows):
        row = sorted(rows[depth], key=lambda index: places[nodes[index].parent or 0][0])
        edges = np.cumsum([0, *(_width(nodes[index]) for index in row)])
        for position, index in enumerate(row):
            places[index] = (fmean(edges[position : position + 2]) - edges[-1] / 2, -depth * ROW)
    return places


def _draw_node(axes: Axes, node: Drawn, x: float, y: float) -> None:
    count = len(node.frames)
    strip = np.concatenate(list(enlarge(node.frames)), axis=1)
    strip[:, 100::100] = strip[:, 99:-1:100] = 255  # A white line between frames.
    left = x - count / 2
    extent = (left, left + count, y - 1, y)
    axes.imshow(strip, cmap="gray", vmin=0, vmax=255, extent=extent, interpolation="none")
    colour = STATE_COLOURS.get(node.state, GREY)
    weight = 2.5 if node.state == "minimal" else 1.0
    axes.add_patch(Rectangle((left, y - 1), count, 1, fill=False, ec=colour, lw=weight))
    caption = node.caption + " †" * node.exploratory
    axes.text(x, y - 1.12, caption, ha="center", va="top", size=6.5)
