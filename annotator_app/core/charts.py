"""A chart as a list of points, from which its picture and its CSV file are both made."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from annotator_app.core.spreadsheet import csv_chunks

CHART_FORMATS = ("svg", "pdf", "csv")


class Point(NamedTuple):
    series: str
    label: Any  # A name; on a chart of lines, the number on the x axis.
    value: float
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Chart:
    """`kind` is bars, ranks, lines, matrix (its series are its rows) or table (no picture)."""

    name: str
    title: str
    kind: str
    points: list[Point]
    values: str
    labels: str = "Label"
    series: str = "Series"

    def file(self, file_format: str) -> bytes:
        if file_format == "csv":
            header = [self.series, self.labels, self.values, "Low", "High"]
            return "".join(csv_chunks(header, self.points)).encode()
        from annotator_app.core.figures import figure_bytes, house_style, new_figure

        with house_style():
            figure = new_figure(*self._size())
            axes = figure.subplots()
            draw = {"lines": self._lines, "matrix": self._matrix}.get(self.kind, self._rows)
            draw(axes)
            figure.suptitle(self.title, weight="bold", size=11)
            if self.kind != "matrix":
                columns = 1 if max(map(len, self._by_series())) > 36 else 2
                figure.legend(loc="outside lower center", ncols=columns)
            return figure_bytes(figure, file_format)

    def _by_series(self) -> dict[str, list[Point]]:
        found: dict[str, list[Point]] = {}
        for point in self.points:
            found.setdefault(point.series, []).append(point)
        return found

    def _places(self) -> dict[Any, int]:
        return {label: n for n, label in enumerate(dict.fromkeys(p.label for p in self.points))}

    def _size(self) -> tuple[float, float]:
        if self.kind == "lines":
            return 6.5, 4 + 0.1 * len(self._by_series())
        if self.kind == "matrix":
            return (side := max(5.5, 2 + 0.28 * len(self._places())), side - 0.3)
        rows = len(self.points) if self.kind == "bars" else len(self._places())
        return 6.5, min(1.7 + 0.26 * rows, 40)

    def _rows(self, axes: Any) -> None:
        """A row for each label: bars side by side with their intervals, or dots on a log scale."""
        places, series = self._places(), self._by_series()
        shared = len(self.points) > len(places)
        height = 0.76 / (len(series) if shared else 1)
        for number, (name, points) in enumerate(series.items()):
            rows, values = np.array([(places[p.label], p.value) for p in points]).T
            if self.kind == "ranks":
                axes.scatter(values, rows, s=(70, 26)[number % 2], label=name, zorder=2 + number)
                continue
            rows += shared * height * (number - (len(series) - 1) / 2)
            axes.barh(rows, values, height * 0.92, label=name)
            for row, point in zip(rows, points, strict=True):
                axes.plot([point.low, point.high], [row, row], color="black", lw=1)
                end = max(point.value, point.high or 0, 0)
                text = f"{point.value:.1f}" if "%)" in self.values else f"{point.value:.2f}"
                axes.annotate(text, (end, row), (4, 0), textcoords="offset points", va="center")
        if self.kind == "ranks":
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter("{x:.0f}")
            axes.xaxis.set_minor_formatter("")
            axes.grid(axis="y", color="#e8e8e8")
        axes.set_yticks(range(len(places)), [label[:60] for label in places])
        axes.set(xlabel=self.values, ylim=(len(places) - 0.4, -0.6))

    def _lines(self, axes: Any) -> None:
        for number, (name, points) in enumerate(self._by_series().items()):
            x, y, low, high = np.array([point[1:] for point in points], float).T
            [line] = axes.plot(x, y, ("-", "--", ":")[number // 7 % 3], marker=".", label=name)
            axes.fill_between(x, low, high, color=line.get_color(), alpha=0.12, lw=0)
        axes.set(xlabel=self.labels, ylabel=self.values, xlim=(-0.02, 1.02))
        axes.set_ylim(bottom=0)

    def _matrix(self, axes: Any) -> None:
        """Each row is shown as percentages of its own sum."""
        columns, rows = self._places(), self._by_series()
        grid = np.zeros((len(rows), len(columns)))
        for row, points in enumerate(rows.values()):
            grid[row, [columns[p.label] for p in points]] = [p.value for p in points]
        grid *= 100 / grid.sum(axis=1, keepdims=True)
        # One picture, since a shape for each of 44 x 44 cells would slow the page.
        placed = {"extent": (0, len(columns), len(rows), 0), "aspect": "auto"}
        axes.imshow(grid, cmap="Blues", vmin=0, vmax=100, interpolation="none", **placed)
        for row, column in np.argwhere(grid >= 0.5):
            share = grid[row, column]
            style = {"color": "white" if share > 55 else "black", "ha": "center", "va": "center"}
            axes.text(column + 0.5, row + 0.5, f"{share:.0f}", size=7.5, in_layout=False, **style)
        axes.set_xticks(np.arange(len(columns)) + 0.5, list(columns), rotation=45, ha="right")
        axes.set_yticks(np.arange(len(rows)) + 0.5, list(rows))
        axes.set(xlabel=f"{self.labels} (% of each row)", ylabel=self.series)
