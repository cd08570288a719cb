"""Clicks to outline an actor with the model, against vertices to outline it by hand.

The simulated annotator clicks in the middle of the largest error until the polygon that it is
given reaches IoU 0.85. After ten clicks it gives up, and pays for the vertices as well.
"""

import argparse
import tempfile
import time
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import httpx
import numpy as np
import psutil

from annotator_app.core import geometry, pretrained
from annotator_app.core.geometry import Mask, Parts
from benchmarks.harness import Server
from benchmarks.masked_clips import Clip, clips
from benchmarks.report import CACHE, Report

if TYPE_CHECKING:
    from annotator_app.core.assist.outliner import Click, Outliner
    from annotator_app.core.assist.sam import Sam

GOOD = 0.85
PATIENCE = 10


def filled(parts: Parts, like: Mask) -> Mask:
    return geometry.rasterise(parts, *like.shape[::-1])


def fewest_vertices(truth: Mask) -> int:
    """The better of Douglas-Peucker at any tolerance, and of dropping vertices one by one."""
    shapes = [geometry.trace(truth, tolerance) for tolerance in np.geomspace(0.3, 80, 120)]
    shapes += _thinned(geometry.trace(truth, 0.7))
    shapes.sort(key=_vertices)
    return next(_vertices(s) for s in shapes if geometry.mask_iou(filled(s, truth), truth) >= GOOD)


def _vertices(parts: Parts) -> int:
    return sum(len(ring) for rings in parts for ring in rings)


def _thinned(parts: Parts) -> list[Parts]:
    """Visvalingam and Whyatt: each shape lacks the vertex of the last that spans least area."""
    rings, shapes = [ring for part in parts for ring in part], []
    while rings:
        shapes.append([list(rings)])
        spans = [_spans(ring) for ring in rings]
        which = int(np.argmin([span.min() for span in spans]))
        rings[which] = np.delete(rings[which], spans[which].argmin(), axis=0)
        rings = [ring for ring in rings if len(ring) > 2]
    return shapes


def _spans(ring: np.ndarray) -> np.ndarray:
    back, ahead = np.roll(ring, 1, axis=0) - ring, np.roll(ring, -1, axis=0) - ring
    return np.abs(back[:, 0] * ahead[:, 1] - back[:, 1] * ahead[:, 0])


def next_click(truth: Mask, shown: Mask) -> "Click":
    """The point deepest inside a wrong region."""
    missed, extra = (
        cv2.distanceTransform(np.pad(wrong, 1).view(np.uint8), cv2.DIST_L2, 5)[1:-1, 1:-1]
        for wrong in (truth & ~shown, shown & ~truth)
    )
    row, column = np.unravel_index(np.maximum(missed, extra).argmax(), truth.shape)
    return float(column) + 0.5, float(row) + 0.5, bool(truth[row, column])


def clicks_needed(frame: "Outliner", truth: Mask, box_first: bool = False) -> int:
    x, y, width, height = cv2.boundingRect(truth.view(np.uint8))
    box = (x, y, x + width, y + height) if box_first else None
    clicks = [] if box_first else [next_click(truth, np.zeros_like(truth))]
    while (count := len(clicks) + 2 * box_first) <= PATIENCE:
        shown = filled(frame.outline(clicks, box), truth)
        if geometry.mask_iou(shown, truth) >= GOOD:
            return count
        clicks.append(next_click(truth, shown))
    return PATIENCE + fewest_vertices(truth)


def encoded(sam: "Sam", clip: Clip, number: int) -> "Outliner":
    from annotator_app.core.assist.outliner import Outliner, encode

    path = CACHE / "encodings" / pretrained.OUTLINER / f"{clip.name}-{number}.npy"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, encode(sam, clip.pictures[number]))
    return Outliner(sam, np.load(path), clip.size)


def count_clicks(report: Report, split: str) -> None:
    from annotator_app.core.assist.sam import Sam

    sam, rows = Sam(), []
    print(f"{'actor':<24}{'frame':>7}{'vertices':>10}{'clicks':>8}{'box first':>11}")
    for clip in clips(split):
        for number in (len(clip.pictures) // 4, 3 * len(clip.pictures) // 4):
            frame = encoded(sam, clip, number)
            for name, masks in clip.actors():
                if (truth := masks[number]).any():
                    counts = (clicks_needed(frame, truth, box) for box in (False, True))
                    rows.append(row := [fewest_vertices(truth), *counts])
                    print(f"{name:<24}{number:>7}{row[0]:>10}{row[1]:>8}{row[2]:>11}", flush=True)
    vertices, clicks, boxed = np.array(rows).T
    report.figure(f"vertices for {len(rows)} outlines ({split})", vertices.sum())
    report.figure("clicks", clicks.sum())
    report.figure("outlines on which the annotator gave up", (clicks > PATIENCE).sum())
    report.figure("fewer clicks", vertices.sum() / clicks.sum(), "x", at_least=5)
    reached = clicks <= PATIENCE
    report.figure(
        "fewer clicks, without those", vertices[reached].sum() / clicks[reached].sum(), "x"
    )
    report.figure("fewer clicks, starting with a box", vertices.sum() / boxed.sum(), "x")


def finished(api: httpx.Client, path: str, body: dict) -> dict:
    job = api.post(path, json=body).raise_for_status().json()
    while job["status"] in ("pending", "running"):
        time.sleep(0.05)
        job = api.get(f"jobs/{job['id']}/").json()
    assert job["status"] == "done", job["error"]
    return job["result"]


def cpu_seconds(server: Server) -> float:
    parent = psutil.Process(server.process.pid)
    return sum(sum(process.cpu_times()[:2]) for process in (parent, *parent.children()))


def time_clicks(report: Report, clip: Clip) -> None:
    """From a request to a running server until its answer, as the editor sees it."""
    with tempfile.TemporaryDirectory() as home, Server(Path(home)) as server:
        server.run("add", "Clicks", clip.path)
        api, waits = server.client(), []
        started = time.perf_counter()
        finished(api, "videos/1/encodings/", {"frames": [0], "now": True})
        report.figure(
            "cold start: load the model, encode a frame", time.perf_counter() - started, "s"
        )
        started = time.perf_counter()
        finished(api, "videos/1/encodings/", {"frames": [1], "now": True})
        report.figure("encode another frame", time.perf_counter() - started, "s")
        before = cpu_seconds(server)
        for point in np.random.default_rng(0).uniform(0, clip.size, (10, 2)).tolist():
            clicks = [[*point, 1]]
            for refinement in ([100, 100, 0], [300, 160, 1], [20, 20, 0], None):
                started = time.perf_counter()
                finished(api, "videos/1/frames/1/outline/", {"method": "model", "clicks": clicks})
                waits.append(1000 * (time.perf_counter() - started))
                clicks += [refinement] if refinement else []
        spent = 1000 * (cpu_seconds(server) - before) / len(waits)
    report.figure("a click, in the server and its worker", spent, "CPU ms")
    report.figure("a click through REST, median", float(np.median(waits)), "ms")
    report.figure("a click through REST, p95", float(np.percentile(waits, 95)), "ms", at_most=200)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["train", "test"], default="test")
    split = parser.parse_args().split
    if not pretrained.extra_installed():
        raise SystemExit(pretrained.INSTALL_HINT)
    report = Report()
    count_clicks(report, split)
    time_clicks(report, next(clips(split)))
    return report.exit_code
