"""Every page and REST read, over HTTP."""

import time
from statistics import median

import httpx
import numpy as np
import psutil

from annotator_app.models.annotations import Annotation
from annotator_app.models.projects import Project
from annotator_app.models.visits import Response
from benchmarks.harness import Server
from benchmarks.report import Report
from benchmarks.scale.calls import calls_in, query_counts

REPEATS, TARGET_MS, SHOWN = 20, 200, 8


def measure(server: Server, report: Report) -> None:
    large, small = (Project.objects.get(name=name) for name in ("large", "small"))
    accepted = Annotation.objects.filter(video__project=large, status="accepted")
    frames = sum(map(len, accepted.values_list("labelled_frames", flat=True)))
    answers = Response.objects.filter(node__search__study__project=large).count()
    report.figure("videos", large.videos.count(), at_least=38_000)
    report.figure("labelled frames", frames, at_least=120_000)
    report.figure("answers", answers, at_least=1_000_000)
    report.figure("database", (server.home / "praxino.sqlite3").stat().st_size / 1e6, "MB")

    many, few = query_counts(large), query_counts(small)
    growing = [name for name in many if many[name] > few[name]]
    for name in growing:
        print(f"  {name}: {few[name]} queries on the small project, {many[name]} on the large")
    report.figure("calls with more queries than on a small project", len(growing), at_most=0)
    report.figure("most queries in a call", max(many.values()))

    with server, httpx.Client(base_url=server.url, timeout=60, trust_env=False) as client:
        client.get(server.printed_link)
        process = psutil.Process(server.process.pid)
        times = {name: _time(client, path, process) for name, path in calls_in(large).items()}
        memory = process.memory_info().rss / 1e6
    report.figure("calls timed", len(times))
    for place, name in enumerate(sorted(times, key=times.__getitem__, reverse=True)):
        p95, cpu = times[name]
        if place < SHOWN or p95 > TARGET_MS:
            report.figure(f"{name} ({cpu:.0f} CPU ms)", p95, "ms p95", at_most=TARGET_MS)
    report.figure("the median call", median(p95 for p95, _ in times.values()), "ms p95")
    report.figure("server CPU, mean of the calls", np.mean([*times.values()], axis=0)[1], "ms")
    report.figure("server CPU, the dearest call", max(cpu for _, cpu in times.values()), "ms")
    report.figure("server memory afterwards", memory, "MB")


def _time(client: httpx.Client, path: str, server: psutil.Process) -> tuple[float, float]:
    """The 95th percentile of the wall time, and the server's mean CPU time, in milliseconds."""
    before, seconds = sum(server.cpu_times()[:2]), []
    for _ in range(REPEATS):
        start = time.perf_counter()
        response = client.get(path)
        seconds.append(time.perf_counter() - start)
        if response.is_error or "/sign-in/" in response.headers.get("Location", ""):
            raise RuntimeError(f"{path} answered {response.status_code}")
    cpu = (sum(server.cpu_times()[:2]) - before) / REPEATS
    return 1e3 * float(np.percentile(seconds, 95, method="inverted_cdf")), 1e3 * cpu
