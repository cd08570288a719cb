"""A run's `tables` laid out for reading, once for both the page and the terminal."""

from dataclasses import dataclass
from typing import Any

from annotator_app.core.segmentation.catalogue import (
    ALL_BACKGROUND,
    COMPARISONS,
    FAMILIES,
    RECOGNISERS,
    SETTINGS,
)
from annotator_app.core.segmentation.classes import BACKGROUND, TASKS
from annotator_app.core.wording import counted

TASK_TITLES = ["Actor", "Action", "Pair"]
OTHER_ROWS = {**COMPARISONS, ALL_BACKGROUND: "All background"}

Json = dict[str, Any]


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    groups: list[tuple[str, list[str]]]  # headings, each over some columns
    rows: list[tuple[str, list[float | None]]]
    corner: str = "Model"

    def text_rows(self) -> list[tuple[str, list[str]]]:
        return [
            (name, ["–" if value is None else f"{value:.1f}" for value in values])
            for name, values in self.rows
        ]


def lay_out(tables: Json) -> list[Table]:
    found = []
    if tables["recognition"]:
        found.append(_recognition(tables["recognition"]))
    if scores := tables["segmentation"]:
        frames = counted(scores["frames"], "labelled frame")
        scope = f"{frames} of {counted(scores['videos'], 'test video')}"
        found += [
            _by_setting(
                scores, "accuracy", "Table II. Segmentation: mean per-class accuracy", scope
            ),
            _by_setting(scores, "iou", "Segmentation: mean IoU", scope),
            _by_pair(scores, tables["untrained"]["pairs"]),
        ]
    if tables["long_videos"]:
        found.append(_long_videos(tables["long_videos"]))
    return found


def _recognition(scores: Json) -> Table:
    rows = [
        (
            title,
            [scores["models"][key][kind][task] for kind in ("accuracy", "map") for task in TASKS],
        )
        for key, title in RECOGNISERS.items()
    ]
    return Table(
        "Table I. Recognition",
        f"Percent, on {counted(scores['videos'], 'test video')}. Single-label accuracy counts the"
        f" {scores['single_label_videos']:,} with a primary pair.",
        [("Single-label accuracy", TASK_TITLES), ("Multi-label mAP", TASK_TITLES)],
        rows,
    )


def _by_setting(scores: Json, measure: str, title: str, scope: str) -> Table:
    def cells(model: str) -> list[float | None]:
        return [scores["models"][model][measure][task] for task in TASKS]

    blank: list[float | None] = [None] * len(TASKS)
    rows = [
        (name, [cell for setting in SETTINGS for cell in cells(f"{family}.{setting}")])
        for family, name in FAMILIES.items()
    ]
    rows += [(name, blank + cells(key) + blank) for key, name in COMPARISONS.items()]
    rows.append((OTHER_ROWS[ALL_BACKGROUND], cells(ALL_BACKGROUND) * len(SETTINGS)))
    groups = [(name.capitalize(), TASK_TITLES) for name in SETTINGS.values()]
    return Table(title, f"Percent, on {scope}.", groups, rows)


def _by_pair(scores: Json, untrained: list[str]) -> Table:
    titles = {f"{family}.full": name for family, name in FAMILIES.items()} | OTHER_ROWS
    models = [scores["models"][key] for key in titles]
    pairs = sorted(models[0]["classes"], key=lambda name: (name != BACKGROUND, name))
    rows = [
        (
            name + " *" * (name in untrained),
            [model["classes"][name]["accuracy"] for model in models],
        )
        for name in pairs
    ]
    rows.append(("Mean", [model["accuracy"]["pair"] for model in models]))
    rows.append(("Foreground IoU", [model["foreground_iou"] for model in models]))
    note = "Percent. Foreground IoU asks only whether an actor was found, whatever its name."
    note += " * Not in train." if untrained else ""
    names = list(titles.values())
    groups = [
        ("With label costs", names[: len(FAMILIES)]),
        ("For comparison", names[len(FAMILIES) :]),
    ]
    return Table("Table III. Accuracy for each pair", note, groups, rows, corner="Pair")


def _long_videos(scores: Json) -> Table:
    titles = {f"{family}.pairwise": name for family, name in FAMILIES.items()} | OTHER_ROWS
    tracks, videos = counted(scores["tracks"], "track"), counted(scores["videos"], "test video")
    tuned = "The train split has no long video to tune on, so short ones were used."
    if scores["validation_videos"]:
        tuned = f"Tuned on {counted(scores['validation_videos'], 'long video')} of the train split."
    return Table(
        "Long videos: recall of actor-action tracks",
        f"Percent of {tracks} in {videos}, with pairwise terms and no label costs. {tuned}",
        [("σ: the least share of a track's frames", [f"{s:.1f}" for s in scores["sigmas"]])],
        [(name, scores["models"][key]) for key, name in titles.items()],
    )


def remarks(data: Json, tables: Json | None) -> list[str]:
    """What a reader must know about a run's data before trusting its scores."""
    notes = [f"{counted(count, 'video')}: {why}." for why, count in data["left_out"].items()]
    if data["split"] == "own":
        notes.append("The project had no split, so this run drew one of its own from its seed.")
    if tables and (pairs := tables["untrained"]["pairs"]):
        notes.append(f"Train lacks {', '.join(pairs)}. {tables['untrained']['rule']}")
    return notes
