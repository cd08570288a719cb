"""The whole pipeline on the 25 clips, from their files to the tables."""

import os
import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from annotator_app.core.segmentation import alpha_expansion, pipeline
from annotator_app.core.segmentation.catalogue import ALL_BACKGROUND, main_model
from annotator_app.core.segmentation.classes import TASKS
from annotator_app.core.segmentation.dataset import Plan, Settings
from annotator_app.core.segmentation.features.describe import describe
from annotator_app.core.segmentation.features.sampling import Sampling
from annotator_app.core.segmentation.layout import lay_out
from annotator_app.core.segmentation.stores import Folder
from annotator_app.core.segmentation.tables import tables
from annotator_app.core.segmentation.workers import available_cores
from benchmarks.crf.data import RealClips
from benchmarks.report import Report

DENSER = "  gain from sampling twice as densely"


@dataclass
class TimedRun:
    plan: Plan
    source: RealClips
    folder: Path
    output: Folder
    tables: dict[str, Any]
    wall: float
    cpu: float


def cpu_seconds() -> float:
    """Of this process, and of its children that have ended."""
    return sum(os.times()[:4])


def timed_run(plan: Plan, source: RealClips, folder: Path, name: str) -> TimedRun:
    output = Folder(folder / name)
    wall, cpu = time.perf_counter(), cpu_seconds()
    results = pipeline.run(plan, source, Folder(folder / "features"), output)
    spent = time.perf_counter() - wall, cpu_seconds() - cpu
    return TimedRun(plan, source, folder, output, tables(results), *spent)


def first_run(folder: Path) -> TimedRun:
    """The default run, with nothing cached but compiled code."""
    describe([np.zeros((64, 64, 3), np.uint8)] * 2, Sampling())
    alpha_expansion([[0, 2], [2, 0]], [[0, 1]], [1], 1 - np.eye(2))
    source = RealClips()
    clips = [source.short(name, side) for side in ("train", "test") for name in source.names(side)]
    return timed_run(Plan(clips, Settings()), source, folder, "default")


def measure(run: TimedRun, report: Report, show_tables: bool) -> None:
    frames, cores = sum(clip.frame_count for clip in run.plan.used), available_cores()
    print(f"\nPipeline: {frames:,} frames of 568 x 320 on {cores} cores, training included")
    report.figure("Speed, for each core", frames / run.wall / cores, "frames/s", at_least=10)
    report.figure("Speed, by CPU time", frames / run.cpu, "frames/s")
    report.figure("Cores kept busy", 100 * run.cpu / run.wall / cores, "%", at_least=75)

    again = timed_run(run.plan, run.source, run.folder, "again")
    report.figure("The run", run.wall, "s")
    report.figure("The run again, with its features cached", again.wall, "s")
    report.figure("Runs that differ from the first", again.tables != run.tables, at_most=0)

    plan = Plan(run.plan.clips, replace(run.plan.settings, dense=True))
    dense = timed_run(plan, run.source, run.folder, "dense")
    usual, denser = (r.tables["segmentation"]["models"][main_model(False)] for r in (run, dense))
    nothing = run.tables["segmentation"]["models"][ALL_BACKGROUND]
    for (key, title), task in product((("accuracy", "accuracy"), ("iou", "IoU")), TASKS):
        score, floor = usual[key][task], nothing[key][task]
        report.figure(f"Trilayer, {task} {title}", score, "%", at_least=floor)
        limit = 2 if key == "accuracy" else None
        report.figure(DENSER, denser[key][task] - score, "points", at_most=limit)
    report.figure("Trilayer, foreground IoU", usual["foreground_iou"], "%")
    report.figure(DENSER, denser["foreground_iou"] - usual["foreground_iou"], "points")
    if show_tables:
        print_tables(run.tables)


def print_tables(scores: dict[str, Any], only: str = "") -> None:
    """As Markdown, for docs/baselines-results.md."""

    def line(cells: Iterable[str]) -> None:
        print(f"| {' | '.join(cells)} |")

    for table in (table for table in lay_out(scores) if table.title.startswith(only)):
        print(f"\n### {table.title}\n\n{table.note}\n")
        grouped = table.corner == "Model" and len(table.groups) > 1
        columns = [
            f"{heading}: {name.lower()}" if grouped and not place else name
            for heading, names in table.groups
            for place, name in enumerate(names)
        ]
        line([table.corner, *columns])
        line(["---", *["--:"] * len(columns)])
        for name, cells in table.text_rows():
            line([name, *cells])
