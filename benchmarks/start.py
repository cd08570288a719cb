"""How soon Praxino is usable, and in how little memory: from its start to a one-hour video."""

import os
import random
import signal
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, cycle, islice
from pathlib import Path
from typing import IO, Any

import av
import httpx
import psutil

from annotator_app.core.demo.clips import demo_clips
from annotator_app.core.video import Picture, open_video, write_clip
from benchmarks.harness import Server
from benchmarks.report import Report

START = Path(__file__).parent.parent / "script" / "start"
SIZE, FPS, CLIP_SECONDS = (568, 320), 30, 30
RUNS = 5
SEEKS = 200
COPY_SECONDS = 15
MB = 10**6


def main() -> int:
    report = Report()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        server = Server(folder / "home")
        server.run("token")  # Makes the data folder, so that every timed start is a warm one.
        starts = [time_start(server) for _ in range(RUNS)]
        name = f"Warm start to the first page (median of {RUNS})"
        report.figure(name, statistics.median(starts), "s", at_most=1.1)

        clip = folder / "clip.mp4"
        write_clip(clip, islice(footage(), CLIP_SECONDS * FPS), FPS, crf=23)
        with server, server.client() as api:
            httpx.Client(trust_env=False, follow_redirects=True).get(server.printed_link)
            time.sleep(3)
            report.figure("Idle memory, all processes", memory(server) / MB, "MB", at_most=135)
            project = api.post("projects/", json={"name": "Benchmark"}).json()["id"]
            uploads = [time_upload(api, project, clip, run) for run in range(RUNS)]
            name = "30 s clip at 320p, from upload to its first frame"
            report.figure(f"{name} (first)", uploads[0], "s", at_most=1)
            report.figure(f"{name} (median)", statistics.median(uploads), "s", at_most=1)
            hour = clip.with_name("hour.mp4")
            repeat(str(clip), str(hour), 3600 // CLIP_SECONDS, CLIP_SECONDS)
            handle_an_hour(report, server, api, project, hour)
    return report.exit_code


def footage() -> Iterator[Picture]:
    """Real clips, one after another, since they cost more to decode than drawn ones."""
    data = os.environ.get("PRAXINO_TEST_DATA")
    paths = sorted(Path(data).glob("clips/videos/*.mp4")) if data else []
    if not paths:
        print("PRAXINO_TEST_DATA gives no real clips, so generated ones are used.")
        yield from chain.from_iterable(clip.pictures() for clip in cycle(demo_clips()))
    for path in cycle(paths):
        with open_video(path) as reader:
            yield from reader.frames(size=SIZE)


def repeat(clip: str | IO[bytes], target: str | IO[bytes], times: int, seconds: int) -> None:
    """A clip of so many seconds many times over, copied packet by packet."""
    with av.open(clip, "r") as source, av.open(target, "w", format="mp4") as out:
        stream = out.add_stream_from_template(source.streams.video[0])
        for turn in range(times):
            source.seek(0)
            for packet in source.demux(video=0):
                if packet.pts is not None:
                    packet.pts = packet.dts = (
                        packet.pts + turn * seconds * packet.time_base.denominator
                    )
                    packet.stream = stream
                    out.mux(packet)


def time_start(server: Server) -> float:
    """From running script/start to the first page, signed in through the printed link."""
    command = [str(START), "--no-browser", "--port", str(server.port)]
    with httpx.Client(trust_env=False, follow_redirects=True, timeout=60) as browser:
        began = time.perf_counter()
        with subprocess.Popen(
            command, env=server.environment, stdout=subprocess.PIPE, text=True
        ) as process:
            try:
                assert process.stdout
                link = next(line for line in process.stdout if "/sign-in/" in line).split()[-1]
                page = browser.get(link).raise_for_status()
                seconds = time.perf_counter() - began
                assert page.url.path == "/"
            finally:
                process.send_signal(signal.SIGINT)
    return seconds


def time_upload(api: httpx.Client, project: int, clip: Path, run: int) -> float:
    """Each run's file ends in another padding box, so that none is recognised and skipped."""
    data = clip.read_bytes() + (9).to_bytes(4) + b"free" + bytes([run])
    began = time.perf_counter()
    video = api.post(f"projects/{project}/videos/", files={"file": (f"{run}.mp4", data)}).json()
    video = until_ready(api, video["id"], pause=0.02)
    api.get(f"videos/{video['id']}/frames/0/").raise_for_status()
    seconds = time.perf_counter() - began
    assert video["frame_count"] == CLIP_SECONDS * FPS
    while api.get(f"projects/{project}/jobs/").json()["count"]:
        time.sleep(0.1)
    return seconds


def until_ready(api: httpx.Client, video_id: int, pause: float) -> dict[str, Any]:
    while (video := api.get(f"videos/{video_id}/").json())["status"] == "processing":
        time.sleep(pause)
    assert video["status"] == "ready", video["error"]
    return video


def handle_an_hour(
    report: Report, server: Server, api: httpx.Client, project: int, path: Path
) -> None:
    """Upload it in one request, index it, seek in it, and let its seekable copy grow a while."""
    with peak_memory(server) as peak, path.open("rb") as file:
        began = time.perf_counter()
        video = api.post(f"projects/{project}/videos/", files={"file": file}).json()
        video = until_ready(api, video["id"], pause=0.5)
        seconds = time.perf_counter() - began
        assert video["frame_count"] == 3600 * FPS
        waits = []
        for number in random.Random(0).sample(range(video["frame_count"]), SEEKS):
            answer = api.get(f"videos/{video['id']}/frames/{number}/").raise_for_status()
            waits.append(1000 * answer.elapsed.total_seconds())
        api.get(f"videos/{video['id']}/times/").raise_for_status()
        time.sleep(COPY_SECONDS)
    name = f"One hour at 320p ({path.stat().st_size / MB:.0f} MB)"
    report.figure(f"{name}, peak memory", peak[0] / MB, "MB", at_most=300)
    report.figure(f"{name}, upload to ready", seconds, "s")
    report.figure(
        f"{name}, a seek before its copy (p95)", statistics.quantiles(waits, n=20)[-1], "ms"
    )


def memory(server: Server) -> int:
    """The resident bytes of the server and its children."""
    total, root = 0, psutil.Process(server.process.pid)
    for process in [root, *root.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total


@contextmanager
def peak_memory(server: Server) -> Iterator[list[int]]:
    peak, done = [0], threading.Event()

    def watch() -> None:
        while not done.wait(0.05):
            peak[0] = max(peak[0], memory(server))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield peak
    finally:
        done.set()
