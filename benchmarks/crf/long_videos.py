"""Time and memory on long videos. No real one is at hand, so the clips are joined end to end."""

import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from annotator_app.core.segmentation import pipeline
from annotator_app.core.segmentation.dataset import Plan, Settings
from annotator_app.core.segmentation.stores import Folder
from annotator_app.core.segmentation.tables import tables
from benchmarks.crf.data import RealClips
from benchmarks.crf.short_videos import print_tables
from benchmarks.report import Report

FRAMES = 3_600
FEWER_FRAMES = 900
VALIDATION_FRAMES = 600


def measure(folder: Path, report: Report, show_tables: bool) -> None:
    print("\nLong videos: the test clips joined end to end, from the file to every model's labels")
    fewer, _, _ = _in_new_process(folder, FEWER_FRAMES, validate=False)
    seconds, peak, scores = _in_new_process(folder, FRAMES, validate=True)
    speed = FRAMES / seconds
    report.figure(f"Speed on {FRAMES:,} frames, by CPU time", speed, "frames/s", at_least=10)
    report.figure("Peak memory of the worker, training included", peak, "MB", at_most=1_000)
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
        return pool.submit(_run, Plan(clips, Settings()), source, folder).result()


def _run(plan: Plan, source: RealClips, folder: Path) -> tuple[float, float, Any]:
    """The CPU seconds spent on the test video, the peak memory in MB, and the tables."""
    starts: dict[str, float] = {}

    def note(done: float, stage: str) -> None:
        starts.setdefault(stage, time.process_time())

    [clip] = plan.test
    output = Folder(folder / f"long-{clip.frame_count}")
    results = pipeline.run(plan, source, Folder(folder / "features"), output, note)
    describing, training, *_, segmenting = starts.values()
    share = clip.frame_count / sum(c.frame_count for c in [clip, *plan.validation])
    seconds = share * (training - describing) + time.process_time() - segmenting
    return seconds, _peak_megabytes(), tables(results)


def _peak_megabytes() -> float:
    if sys.platform == "linux":  # where ru_maxrss would start from the parent's
        status = Path("/proc/self/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
