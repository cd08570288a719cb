"""Figures 3 to 5 of the actor-action paper, from a project's statistics."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from annotator_app.core.taxonomy import Taxonomy

Statistics = dict[str, Any]

# For figures 4 and 5: each histogram's key, what it counts along, and what it counts.
HISTOGRAMS = {
    "short-videos": [
        ("pairs_per_short_video", "Pairs in the video", "Short videos"),
        ("actors_per_short_video", "Kinds of actor in the video", "Short videos"),
        ("actions_per_short_video", "Actions in the video", "Short videos"),
    ],
    "long-videos": [
        ("actors_per_long_video", "Actors in the video", "Long videos"),
        ("actions_per_actor", "Actions that the actor performs", "Actors"),
    ],
}
FIGURES = ("pairs", *HISTOGRAMS)


def pair_grid(statistics: Statistics, taxonomy: Taxonomy) -> Iterator[tuple[str, list[Any]]]:
    """Each actor, with a cell for each action: None if invalid, else its colours and counts."""
    counts = {(row["actor"], row["action"]): row for row in statistics["pairs"]}
    for actor in taxonomy.actors:
        cells: list[Any] = []
        for action in taxonomy.actions:
            pair = taxonomy.pair(actor, action)
            row = counts.get((actor, action), {"short": 0, "long": 0, "train": 0, "test": 0})
            cells.append(
                pair and row | {"fill": f"#{bytes(pair.rgb).hex()}", "ink": _ink(pair.rgb)}
            )
        yield actor, cells


def _ink(rgb: tuple[int, int, int]) -> str:
    luminance = np.dot((np.array(rgb) / 255) ** 2.2, [0.2126, 0.7152, 0.0722])
    return "#000000" if luminance > 0.179 else "#ffffff"


def table(name: str, statistics: Statistics) -> tuple[list[str], list[list[Any]]]:
    """A figure's numbers: a header and rows."""
    if name == "pairs":
        header = ["actor", "action", "short", "long", "train", "test"]
        return header, [[row[key] for key in header] for row in statistics["pairs"]]
    rows = [
        [key, bar["value"], bar["count"]] for key, *_ in HISTOGRAMS[name] for bar in statistics[key]
    ]
    return ["histogram", "value", "count"], rows


def draw(name: str, statistics: Statistics, taxonomy: Taxonomy, file_format: str) -> bytes:
    from annotator_app.core.figures import figure_bytes, house_style, new_figure

    with house_style():
        if name == "pairs":
            figure = new_figure(1 + 0.65 * len(taxonomy.actions), 0.6 + 0.32 * len(taxonomy.actors))
            _draw_pairs(figure.subplots(), statistics, taxonomy)
        else:
            figure = new_figure(6.5, 2.3)
            panels = figure.subplots(1, len(HISTOGRAMS[name]))
            for axes, (key, along, counted) in zip(panels, HISTOGRAMS[name], strict=True):
                bars = statistics[key]
                axes.bar_label(axes.bar([b["value"] for b in bars], [b["count"] for b in bars]))
                axes.set(xlabel=along, ylabel=counted)
                axes.locator_params(integer=True, min_n_ticks=1)
        return figure_bytes(figure, file_format)


def _draw_pairs(axes: Any, statistics: Statistics, taxonomy: Taxonomy) -> None:
    for y, (_, cells) in enumerate(pair_grid(statistics, taxonomy)):
        for x, cell in enumerate(cells):
            if cell:
                axes.bar(x, 0.92, 0.96, y - 0.46, color=cell["fill"])
                axes.text(x, y, cell["short"], color=cell["ink"], ha="center", va="center")
    axes.set_xticks(range(len(taxonomy.actions)), taxonomy.actions)
    axes.set_yticks(range(len(taxonomy.actors)), taxonomy.actors)
    axes.set(xlim=(-0.5, len(taxonomy.actions) - 0.5), ylim=(len(taxonomy.actors) - 0.5, -0.5))
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
