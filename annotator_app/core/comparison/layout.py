"""A comparison's result as charts, and as tables for the page and the terminal."""

from dataclasses import dataclass
from typing import Any

from annotator_app.core import metrics
from annotator_app.core.charts import Chart, Point
from annotator_app.core.segmentation.classes import BACKGROUND, TASKS

KINDS = {
    "run": "Baseline",
    "outside": "Outside model",
    "person": "Annotator",
    "crowd": "Crowd",
    "simulated": "Simulated annotator",
}

Json = dict[str, Any]


@dataclass(frozen=True)
class Table:
    """Each line is a row of the result, its number of videos, and an estimate for each column."""

    name: str
    title: str
    groups: list[tuple[str, list[str]]]
    lines: list[tuple[Json, int, list[Json | None]]]

    @property
    def columns(self) -> list[str]:
        return [f"{group}: {column}" for group, columns in self.groups for column in columns]

    def as_chart(self) -> Chart:
        points = [
            Point(column, row["title"], **cell)
            for row, _, cells in self.lines
            for column, cell in zip(self.columns, cells, strict=True)
            if cell
        ]
        return Chart(self.name, self.title, "table", points, "Percent", "Row", "Measure")


def _having(result: Json, part: str) -> list[tuple[Json, Json]]:
    return [(row, row[part]) for row in result["rows"] if row[part]]


def _by_task(result: Json, name: str, title: str, part: str, measures: dict[str, str]) -> Table:
    groups = [(heading, [task.capitalize() for task in TASKS]) for heading in measures.values()]
    lines = [
        (row, scores["videos"], [scores[key][task] for key in measures for task in TASKS])
        for row, scores in _having(result, part)
    ]
    return Table(name, title, groups, lines)


def _ordered(names: set[str]) -> list[str]:
    return sorted(names, key=lambda name: (name != BACKGROUND, name))


def tables(result: Json) -> list[Table]:
    main = [(row, scores) for row, scores in _having(result, "segmentation") if row["main"]]
    pairs = _ordered({name for _, scores in main for name in scores["classes"]})
    recognition = {"accuracy": "Single-label accuracy", "map": "Multi-label mAP"}
    segmentation = {"accuracy": "Mean per-class accuracy", "iou": "Mean IoU"}
    found = [
        _by_task(result, "table-1", "Table I. Recognition", "recognition", recognition),
        _by_task(result, "table-2", "Table II. Segmentation", "segmentation", segmentation),
        Table(
            "table-3",
            "Table III. Each pair",
            [("Per-class accuracy", pairs)],
            [(row, s["videos"], [s["classes"].get(pair) for pair in pairs]) for row, s in main],
        ),
    ]
    return [table for table in found if table.lines]


def overview(result: Json) -> list[Chart]:
    """The charts at the top of the page."""
    charts = []
    for part, measure in (("segmentation", "Mean per-class"), ("recognition", "Single-label")):
        points = [
            Point(KINDS[row["kind"]], row["title"], **scores["accuracy"]["pair"])
            for row, scores in _having(result, part)
            if row["main"] and scores["accuracy"]["pair"]
        ]
        title, axis = f"Actor-action {part}", f"{measure} accuracy (%), with its 95% interval"
        charts.append(Chart(part, title, "bars", points, axis, "Row", "Kind"))
    points = [
        Point(row["title"], sigma, **recall)
        for row, scores in _having(result, "tracks")
        for sigma, recall in zip(metrics.SIGMAS, scores["recall"], strict=True)
    ]
    axes = "Tracks recalled (%)", "σ: the least share of a track's frames", "Row"
    charts.append(Chart("track-recall", "Long videos: track recall", "lines", points, *axes))
    return [chart for chart in charts if chart.points]


def confusion(row: Json, task: str) -> Chart:
    cells = {(true, given): n for true, given, n in row["segmentation"]["confusion"][task]}
    true = _ordered({name for name, _ in cells})
    given = true + _ordered({name for _, name in cells} - {*true})
    points = [Point(t, g, cells.get((t, g), 0)) for t in true for g in given]
    labels = "Pixels", f"Given {task}", f"True {task}"
    return Chart(f"confusion-{row['id']}-{task}", row["title"], "matrix", points, *labels)


def usual_rows(result: Json) -> list[Json]:
    """The two rows whose confusions the page opens with: the best model, and the first person."""
    rows = [row for row, _ in _having(result, "segmentation")]
    models = [row for row in rows if row["kind"] in ("run", "outside")]
    models.sort(key=lambda row: -row["segmentation"]["accuracy"]["pair"]["value"])
    return [*models[:1], *(row for row in rows if row not in models), *models[1:]][:2]


def chart_named(result: Json, name: str) -> list[Chart]:
    """As a list, which is empty if there is no such chart."""
    matrices = (
        confusion(row, task)
        for row, _ in _having(result, "segmentation")
        for task in TASKS
        if name == f"confusion-{row['id']}-{task}"
    )
    every = (*overview(result), *(table.as_chart() for table in tables(result)), *matrices)
    return [chart for chart in every if chart.name == name]
