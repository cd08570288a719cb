"""What a second worker gains on single-threaded jobs, beside what a second bare process gains.

The jobs are dry runs. The workers are `praxino worker` processes on real Redis and PostgreSQL.
Run as a program, this module is a bare process: it does one dry run's sums for each line it reads.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from statistics import median

import httpx

from annotator_app.core.reduction import Settings, Stimulus
from annotator_app.core.results.forecast import Design, Planned, forecast
from benchmarks.harness import PRAXINO, Server
from benchmarks.report import Report

JOBS, ROUNDS, SIDE = 6, 3, 50
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


def measure(report: Report) -> None:
    from tests.support import servers

    with ExitStack() as stack:
        folder = stack.enter_context(servers.open_folder())
        postgres = stack.enter_context(servers.Postgres(folder / "db", folder / "db.log", ()))
        redis = stack.enter_context(servers.redis(folder / "redis.log"))
        urls = {"DATABASE_URL": postgres.url, "REDIS_URL": f"redis://127.0.0.1:{redis.port}"}
        server = stack.enter_context(Server(folder / "home", **urls, **ONE_THREAD))
        client = stack.enter_context(server.client())

        def start(*arguments: str) -> servers.Process:
            log = folder / "workers.log"
            process = servers.Process([*PRAXINO, *arguments], log, env=server.environment).start()
            stack.callback(process.kill)
            return process

        start("scheduler")
        helper = start("worker", "--lanes", "media", "studies")
        study = _study(client)
        helper.kill()
        bare = [stack.enter_context(_bare_process()) for _ in range(2)]
        seconds = {}
        for count in (1, 2):
            start("worker", "--lanes", "heavy")
            _warm_up(client, study, count)
            _by_hand(bare[:count], count)
            seconds[count] = _in_turn(
                lambda: _by_workers(client, study, JOBS),
                lambda count=count: _by_hand(bare[:count], JOBS),  # type: ignore[misc]
            )
    (worker, alone), (workers, together) = seconds[1], seconds[2]
    report.figure("a job in a bare process", alone / JOBS, "s")
    report.figure("a job through the API and a worker", worker / JOBS, "s")
    report.figure("two bare processes against one", alone / together, "x")
    report.figure("two workers against one", worker / workers, "x")
    share = 100 * (worker / workers) / (alone / together)
    report.figure("the workers' share of the bare gain", share, "%", at_least=90)


def _study(client: httpx.Client) -> int:
    from tests.support.clips import clip_bytes

    def post(path: str, **request: object) -> int:
        return client.post(path, **request).raise_for_status().json()["id"]  # type: ignore[arg-type]

    project = post("projects/", json={"name": "Workers"})
    video = post(f"projects/{project}/videos/", files={"file": ("a.mp4", clip_bytes())})
    while client.get(f"videos/{video}/").json()["status"] == "processing":
        time.sleep(0.1)
    study = post(f"projects/{project}/studies/", json={"name": "Rehearsed"})
    root = {"video": video, "video_frames": [0, 1, 2], "x": 0, "y": 0, "extent": SIDE, "side": SIDE}
    words = {"action_type": "Rowing", "words": {"objects": ["boat"], "actions": ["rowing"]}}
    post(f"studies/{study}/searches/", json=root | words)
    return study


def _warm_up(client: httpx.Client, study: int, workers: int) -> None:
    """Until that many jobs run at once: each worker has then started and loaded its libraries."""
    while _by_workers(client, study, workers) < workers:
        pass


def _in_turn(*runs: Callable[[], object]) -> list[float]:
    """The median seconds of each, over rounds in which they take turns."""
    seconds: list[list[float]] = [[] for _ in runs]
    for _ in range(ROUNDS):
        for run, kept in zip(runs, seconds, strict=True):
            start = time.perf_counter()
            run()
            kept.append(time.perf_counter() - start)
    return [median(kept) for kept in seconds]


def _by_workers(client: httpx.Client, study: int, jobs: int) -> int:
    """Gives the most jobs that were seen running at once."""
    path, most = f"studies/{study}/dry-runs/", 0
    for _ in range(jobs):
        client.post(path, json={}).raise_for_status()
    while True:
        rows = client.get(path, params={"page_size": jobs}).json()["results"]
        statuses = [row["status"] for row in rows]
        most = max(most, statuses.count("running"))
        if "failed" in statuses:
            raise RuntimeError(f"A job failed: {rows}")
        if statuses.count("done") == jobs:
            return most
        time.sleep(0.1)


def _bare_process() -> subprocess.Popen[bytes]:
    command, pipe = [sys.executable, "-m", "benchmarks.scale.workers"], subprocess.PIPE
    return subprocess.Popen(
        command, stdin=pipe, stdout=pipe, bufsize=0, env=os.environ | ONE_THREAD
    )


def _by_hand(processes: list[subprocess.Popen[bytes]], jobs: int) -> None:
    each = jobs // len(processes)
    for process in processes:
        assert process.stdin
        process.stdin.write(b"\n" * each)
    for process in processes * each:
        assert process.stdout and process.stdout.readline()


if __name__ == "__main__":
    design = Design(Stimulus(0, 0, SIDE, SIDE, (0, 1, 2)), "adaptive", Settings())
    for _ in sys.stdin:
        forecast([Planned(0, design)], confirm=True, progress=lambda share: None)
        print(flush=True)
