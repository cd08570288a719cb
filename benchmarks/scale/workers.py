"""What a second worker gains on single-threaded jobs, beside what a second bare process gains.

The jobs are dry runs. The workers are `praxino worker` processes on real Redis and PostgreSQL.
Run as a program, this module is a bare process: it does one dry run's sums for each line it reads.
"""

import os
import subprocess
import sys
import time
from contextlib import ExitStack
from datetime import datetime
from statistics import median

import httpx

from annotator_app.core.reduction import Settings, Stimulus
from annotator_app.core.results.forecast import Design, Planned, forecast
from benchmarks.harness import PRAXINO, Server, add_video
from benchmarks.report import Report

JOBS, ROUNDS, SIDE, FRAMES = 4, 3, 24, (0, 1)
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
        start("worker", "--lanes", "media", "studies")
        study = _study(client)
        bare = [stack.enter_context(_bare_process()) for _ in range(2)]
        seconds = {}
        for count in (1, 2):
            start("worker", "--lanes", "heavy")
            while _by_workers(client, study, count)[1] < count:
                pass  # Until every worker has started, and loaded its libraries.
            _by_hand(bare[:count], count)
            rounds = [
                (_by_workers(client, study, JOBS)[0], _by_hand(bare[:count], JOBS))
                for _ in range(ROUNDS)
            ]
            seconds[count] = [median(column) for column in zip(*rounds, strict=True)]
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
    video = add_video(client, project, "a.mp4", clip_bytes())
    study = post(f"projects/{project}/studies/", json={"name": "Rehearsed"})
    root = {"video": video, "video_frames": FRAMES, "x": 0, "y": 0, "extent": SIDE, "side": SIDE}
    words = {"action_type": "Rowing", "words": {"objects": ["boat"], "actions": ["rowing"]}}
    post(f"studies/{study}/searches/", json=root | words)
    return study


def _by_workers(client: httpx.Client, study: int, jobs: int) -> tuple[float, int]:
    """The seconds until the last job ends, and the most jobs that were seen running at once."""
    path, most, start = f"studies/{study}/dry-runs/", 0, time.time()
    for _ in range(jobs):
        client.post(path, json={}).raise_for_status()
    while True:
        time.sleep(0.5)  # Seldom, since asking takes CPU time from the workers.
        rows = client.get(path, params={"page_size": jobs}).json()["results"]
        statuses = [row["status"] for row in rows]
        most = max(most, statuses.count("running"))
        if "failed" in statuses:
            raise RuntimeError(f"A job failed: {rows}")
        if statuses.count("done") == jobs:
            end = max(datetime.fromisoformat(row["ended_at"]) for row in rows)
            return end.timestamp() - start, most


def _bare_process() -> subprocess.Popen[bytes]:
    command, pipe = [sys.executable, "-m", "benchmarks.scale.workers"], subprocess.PIPE
    return subprocess.Popen(
        command, stdin=pipe, stdout=pipe, bufsize=0, env=os.environ | ONE_THREAD
    )


def _by_hand(processes: list[subprocess.Popen[bytes]], jobs: int) -> float:
    each, start = jobs // len(processes), time.perf_counter()
    for process in processes:
        assert process.stdin
        process.stdin.write(b"\n" * each)
    for process in processes * each:
        assert process.stdout and process.stdout.readline()
    return time.perf_counter() - start


if __name__ == "__main__":
    design = Design(Stimulus(0, 0, SIDE, SIDE, FRAMES), "adaptive", Settings())
    for _ in sys.stdin:
        forecast([Planned(0, design)], confirm=True, progress=lambda share: None)
        print(flush=True)
