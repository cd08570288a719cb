"""From marks to tables I to III, in percent, with intervals from a bootstrap over videos."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from annotator_app.core import metrics
from annotator_app.core.bootstrap import Estimate, average_precisions, draws, estimate, ratio
from annotator_app.core.comparison.marks import Cells, Marks
from annotator_app.core.segmentation.classes import BACKGROUND, TASKS

GALLERY = 12
PEOPLE = ("person", "crowd", "simulated")

Json = dict[str, Any]


@dataclass(eq=False)
class Row:
    """`kind` is run, outside, or one of PEOPLE. A `main` row is drawn in the charts."""

    title: str
    kind: str
    main: bool = True
    in_gallery: bool = True
    marks: list[Marks] = field(default_factory=list)

    @property
    def outlined(self) -> list[Marks]:
        return [marks for marks in self.marks if marks.cells]


def summarise(rows: Sequence[Row], progress: Callable[[float], None]) -> Json:
    rows = sorted(rows, key=lambda row: (row.kind in PEOPLE, row.kind != "run"))
    described: list[Json] = []
    for number, row in enumerate(rows):
        progress(number / len(rows))
        described.append(
            {
                **{"id": number, "title": row.title, "kind": row.kind, "main": row.main},
                "recognition": _recognition([m for m in row.marks if m.truth and m.opinion]),
                "segmentation": _segmentation(row.outlined),
                "tracks": _tracks([marks for marks in row.marks if len(marks.coverages)]),
            }
        )
    models = [row for row in described if row["segmentation"] and row["kind"] not in PEOPLE]
    best = max(models, key=lambda r: r["segmentation"]["accuracy"]["pair"]["value"], default=None)
    gaps = [_gap(row, rows[best["id"]]) for row in rows if best and row.kind in PEOPLE]
    return {"rows": described, "gaps": list(filter(None, gaps)), "gallery": _gallery(rows)}


def _percent(values: np.ndarray) -> Estimate | None:
    found = estimate(100 * values)
    return found and {key: value and round(value, 4) for key, value in found.items()}


def _weights(marks: Sequence[Marks]) -> np.ndarray:
    """A column for each of the marks. Those of one video are drawn together."""
    videos, video_of = np.unique([m.video for m in marks], return_inverse=True)
    return draws(len(videos))[:, video_of]


def _videos(marks: Sequence[Marks]) -> int:
    return len({m.video for m in marks})


def _recognition(marks: list[Marks]) -> Json | None:
    if not marks:
        return None
    weights, accuracy, precision = _weights(marks), {}, {}
    pairs = [(m.truth, m.opinion) for m in marks if m.truth and m.opinion]
    counted = np.array([bool(truth.primary) for truth, _ in pairs])
    whole = [n for n, (truth, _) in enumerate(pairs) if truth.scores]
    of_whole = weights[:, whole]
    for task in TASKS:
        right = [truth.primary.get(task) == given.primary.get(task) for truth, given in pairs]
        accuracy[task] = _percent(ratio(weights @ (counted & right), weights @ counted))
        shown, scores = ([pairs[n][side].scores.get(task, {}) for n in whole] for side in (0, 1))
        columns = [
            average_precisions(
                of_whole,
                np.array([name in names for names in shown]),
                np.array([given.get(name, -np.inf) for given in scores]),
            )
            for name in sorted(set().union(*shown))
        ]
        precision[task] = _percent(metrics.defined_mean(np.transpose(columns))) if columns else None
    return {"videos": _videos(marks), "accuracy": accuracy, "map": precision}


def _tallies(marks: Sequence[Marks], task: str) -> tuple[list[str], np.ndarray]:
    """The classes, background first, and (marks, 3, classes) as `metrics.tally` gives."""
    names = [
        BACKGROUND,
        *sorted({n for m in marks for cell in m.cells[task] for n in cell} - {BACKGROUND}),
    ]
    number = {name: n for n, name in enumerate(names)}
    tallies = np.zeros((len(marks), 3, len(names)))
    for tally, m in zip(tallies, marks, strict=True):
        for (true, given), pixels in m.cells[task].items():
            tally[0, number[true]] += pixels * (true == given)
            tally[1, number[true]] += pixels
            tally[2, number[given]] += pixels
    return names, tallies


def _segmentation(marks: list[Marks]) -> Json | None:
    if not marks:
        return None
    weights = _weights(marks)
    found: Json = {"videos": _videos(marks), "accuracy": {}, "iou": {}, "confusion": {}}
    found["frames"] = sum({m.video: len(m.frames) for m in marks}.values())
    for task in TASKS:
        names, tallies = _tallies(marks, task)
        drawn = np.tensordot(weights, tallies, 1)
        found["accuracy"][task] = _percent(metrics.mean_class_accuracy(drawn))
        found["iou"][task] = _percent(metrics.mean_iou(drawn))
        pooled: Cells = Counter()
        for m in marks:
            pooled.update(m.cells[task])
        found["confusion"][task] = [[*cell, pixels] for cell, pixels in sorted(pooled.items())]
    found["classes"] = {}
    for name, shown, values in zip(
        names, tallies[:, 1].T, metrics.class_accuracy(drawn).T, strict=True
    ):
        if videos := _videos([marks[n] for n in np.flatnonzero(shown)]):
            found["classes"][name] = _percent(
                values if videos > 1 else values[:1]
            )  # One cannot vary.
    return found


def _tracks(marks: list[Marks]) -> Json | None:
    if not marks:
        return None
    weights, counts = _weights(marks), np.array([len(m.coverages) for m in marks])
    recalls = np.array([metrics.track_recall(m.coverages) for m in marks])
    drawn = weights @ (recalls * counts[:, None]) / (weights @ counts)[:, None]
    return {
        "videos": _videos(marks),
        "tracks": int(counts.sum()),
        "recall": list(map(_percent, drawn.T)),
    }


def _gap(people: Row, model: Row) -> Json | None:
    """Pair accuracy on the videos that both have. Each resample serves both, so it is paired."""
    videos = {m.video for m in people.outlined} & {m.video for m in model.outlined}
    if not videos:
        return None
    shared = ([m for m in row.outlined if m.video in videos] for row in (people, model))
    ours, theirs = (
        metrics.mean_class_accuracy(np.tensordot(_weights(marks), _tallies(marks, "pair")[1], 1))
        for marks in shared
    )
    about = {"people": people.title, "kind": people.kind, "model": model.title}
    return about | {"videos": len(videos), "difference": _percent(ours - theirs)}


def _gallery(rows: Sequence[Row]) -> list[Json]:
    """The worst videos, with at most half of the places for any one row."""
    columns = [
        sorted(
            (_disagreement(row, m) for m in row.outlined), key=lambda e: (-e["share"], -e["pixels"])
        )
        for row in rows
        if row.in_gallery
    ]
    worst = [entry for column in columns for entry in column[: GALLERY // 2] if entry["pixels"]]
    return sorted(worst, key=lambda entry: -entry["share"])[:GALLERY]


def _disagreement(row: Row, marks: Marks) -> Json:
    """Of the pixels that either calls an actor, the percentage on which their pairs differ."""
    cells = marks.cells["pair"]
    wrong = Counter({cell: pixels for cell, pixels in cells.items() if cell[0] != cell[1]})
    either = cells.total() - cells[BACKGROUND, BACKGROUND]
    [((true, given), _)] = wrong.most_common(1) or [(("", ""), 0)]
    return {
        **{
            "row": row.title,
            "kind": row.kind,
            "source": marks.source,
            "reference": marks.reference,
        },
        **{"video": marks.video, "frame": marks.frames[len(marks.frames) // 2]},
        **{"share": round(100 * wrong.total() / max(either, 1), 1), "pixels": wrong.total()},
        **{"true": true, "given": given},
    }
