"""Time and memory on long videos. No real one is at hand, so the clips are joined end to end."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from annotator_app.core.segmentation import pipeline
from annotator_app.core.segmentation.dataset import Plan, Settings
from annotator_app.core.segmentation.stores import Folder
from annotator_app.core.segmentation.tables import tables
from benchmarks.crf.data import RealClips
from benchmarks.crf.short_videos import cpu_seconds, print_tables
from benchmarks.report import Report

FRAMES = 3_600
FEWER_FRAMES = 900
VALIDATION_FRAMES = 600
CORES = 2  # Each further core adds a child process.


def measure(folder: Path, report: Report, show_tables: bool) -> None:
    print("\nLong videos: the test clips joined end to end, from the file to every model's labels")
    fewer, _, _ = _in_new_process(folder, FEWER_FRAMES, validate=False)
    seconds, peak, scores = _in_new_process(folder, FRAMES, validate=True)
    speed = FRAMES / seconds
    report.figure(f"Speed on {FRAMES:,} frames, by CPU time", speed, "frames/s", at_least=10)
    report.figure("Peak memory of a two-core worker with its children", peak, "MB", at_most=1_000)
    growth = (seconds / FRAMES) / (fewer / FEWER_FRAMES)
    report.figure(
        f"Time per frame, against that on {FEWER_FRAMES} frames", growth, "x", at_most=1.25
    )
    recall = scores["long_videos"]["models"]["trilayer.pairwise"]
    report.figure("Trilayer, recall of tracks at sigma 0.5", recall[5], "%")
    if show_tables:
        print_tables(scores, only="Long")


def _in_new_process(folder: Path, frames: int, validate: bool) -> tuple[float, float, Any]:
    source = RealClips()
    clips = [source.short(name, "train") for name in source.names("train")]
    if validate:
        clips.append(source.joined(source.names("train"), VALIDATION_FRAMES, "train"))
    clips.append(source.joined(source.names("test"), frames, "test"))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        worker = psutil.Process(pool.submit(os.getpid).result())
        future = pool.submit(_run, Plan(clips, Settings()), source, folder)
        peak = 0.0
        while not wait([future], timeout=0.05).done:
            with suppress(psutil.NoSuchProcess):
                family = [worker, *worker.children()]
                peak = max(peak, sum(process.memory_info().rss for process in family) / 1e6)
        seconds, scores = future.result()
    return seconds, peak, scores


def _run(plan: Plan, source: RealClips, folder: Path) -> tuple[float, Any]:
    """The CPU seconds spent on the test video, and the tables."""
    starts: dict[str, float] = {}

    def note(done: float, stage: str) -> None:
        starts.setdefault(stage, cpu_seconds())

    [clip] = plan.test
    output = Folder(folder / f"long-{clip.frame_count}")
    results = pipeline.run(plan, source, Folder(folder / "features"), output, note, CORES)
    describing, training, *_, segmenting = starts.values()
    share = clip.frame_count / sum(c.frame_count for c in [clip, *plan.validation])
    seconds = share * (training - describing) + cpu_seconds() - segmenting
    return seconds, tables(results)
