"""The editor on generated clips with 50 tracks of 100 key frames, in Chromium, over loopback.

A time runs from the key press until the frame and its shapes are drawn on their canvases. Each
frame carries its number as a bar code, which is read back from the canvas.
"""

import random
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import httpx
import numpy as np
import orjson
import psutil
from playwright.sync_api import Browser, BrowserContext, Page

from annotator_app.core.video import Picture, write_clip
from benchmarks.harness import Server, add_video, chromium
from benchmarks.report import CACHE, Report

TRACKS, KEYS, FPS, BITS = 50, 100, 30, 12
MOVES, PLAY_SECONDS, CLIENTS, SAVES = 100, 5, 8, 400
PROBE = Path(__file__).with_name("editor_probe.js")


@dataclass(frozen=True)
class Clip:
    name: str
    width: int
    height: int
    frames: int
    has_targets: bool


CLIPS = Clip("320p", 568, 320, 3600, True), Clip("1080p", 1920, 1080, 600, False)


def pictures(clip: Clip) -> Iterator[Picture]:
    """A texture that pans, with the frame's number along the top."""
    rng = np.random.default_rng(0)
    size = 2 * clip.width, clip.height
    layers = (
        rng.integers(0, 128, (clip.height // n, clip.width // n, 3), np.uint8) for n in (40, 4)
    )
    texture = np.add(*(cv2.resize(layer, size, interpolation=cv2.INTER_CUBIC) for layer in layers))
    bit_of_column = np.arange(clip.width) * BITS // clip.width
    for number in range(clip.frames):
        left = abs(2 * number % (2 * clip.width) - clip.width)
        picture = texture[:, left : left + clip.width].copy()
        picture[:16] = (number >> bit_of_column & 1)[:, None] * 255
        yield picture


def clip_file(clip: Clip) -> Path:
    path = CACHE / "editor" / f"{clip.name}-{clip.frames}.mp4"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_clip(partial := path.with_stem("partial"), pictures(clip), fps=FPS, crf=23)
        partial.rename(path)
    return path


def box_track(clip: Clip, rng: random.Random) -> dict[str, Any]:
    boxes, actions, step = [], [], clip.frames // KEYS
    for frame in range(0, clip.frames, step):
        x, y = rng.uniform(0, 0.85) * clip.width, rng.uniform(0.05, 0.7) * clip.height
        corners = x, y, x + 0.15 * clip.width, y + 0.3 * clip.height
        boxes.append({"frame": frame, "xyxy": [round(value, 2) for value in corners]})
    for number, start in enumerate(range(0, clip.frames, 10 * step)):
        action = ("running", "walking")[number % 2]
        actions.append({"start": start, "end": start + 10 * step - 1, "action": action})
    return {"actor": "dog", "boxes": boxes, "actions": actions}


def add_clip(api: httpx.Client, project: int, clip: Clip) -> int:
    """Upload a clip, label it, and wait for its background jobs."""
    with clip_file(clip).open("rb") as file:
        video = add_video(api, project, f"{clip.name}.mp4", file)
    rng = random.Random(0)
    tracks = [box_track(clip, rng) for _ in range(TRACKS)]
    api.post(f"videos/{video}/annotations/", json={"tracks": tracks}).raise_for_status()
    api.get(f"videos/{video}/frames/0/")
    jobs = f"projects/{project}/jobs/"
    while any(job["status"] in ("pending", "running") for job in api.get(jobs).json()["results"]):
        time.sleep(0.5)
    return video


def open_editor(context: BrowserContext, video: int) -> tuple[Page, dict[str, float]]:
    """Follow a link to the editor with the browser's cache off."""
    page = context.new_page()
    session = context.new_cdp_session(page)
    session.send("Network.enable")
    session.send("Network.clearBrowserCache")
    session.detach()
    page.add_init_script(path=PROBE)
    page.goto(f"/videos/{video}/edit/?frame=0")
    return page, page.evaluate("probe.opened()")


def time_moves(page: Page, report: Report, clip: Clip) -> None:
    def press(*keys: str) -> dict[str, Any]:
        for key in keys:
            page.evaluate("probe.painted()")
            page.keyboard.press(key)
        return dict(page.evaluate("probe.settled()"))

    targets = random.Random(1).sample(range(MOVES + 50, clip.frames), MOVES)
    steps = [press("f") for _ in range(MOVES)]
    seeks = [press("`", *str(frame), "Enter") for frame in targets]
    for name, moves, limit in ("step", steps, 15), ("random seek", seeks, 33):
        drawn, painted = (
            np.percentile([move[key] for move in moves], 95) for key in ("drawn", "painted")
        )
        report.figure(
            f"{clip.name}: {name} drawn, p95",
            drawn,
            "ms",
            at_most=limit if clip.has_targets else None,
        )
        report.figure(f"{clip.name}: {name} painted, p95", painted, "ms")
    asked = [*range(1, MOVES + 1), *targets]
    wrong = sum(move["code"] != frame for move, frame in zip(steps + seeks, asked, strict=True))
    report.figure(
        f"{clip.name}: moves that showed another frame", wrong, f"of {len(asked)}", at_most=0
    )


def time_playback(page: Page, report: Report, clip: Clip) -> None:
    for name, speed, direction in ("1x", 1, 1), ("1x backwards", 1, -1), ("4x", 4, 1):
        run = page.evaluate(
            "(run) => probe.play(...run)", [speed, direction, PLAY_SECONDS / speed**0.5]
        )
        least = 0.98 * FPS * speed if speed == 1 or clip.has_targets else None
        report.figure(f"{clip.name}: playback at {name}", run["rate"], "frames/s", at_least=least)
        if speed == 1:
            report.figure(f"{clip.name}: frames skipped at {name}", run["skipped"], at_most=0)


def browser_megabytes(browser: Browser, page: Page) -> float:
    """The memory that belongs to the browser's processes alone."""
    page.request_gc()
    page.wait_for_timeout(500)
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    return sum(psutil.Process(row["id"]).memory_full_info().uss for row in processes) / 1e6


def watch_memory(browser: Browser, page: Page, report: Report, clip: Clip) -> None:
    """A pass through the clip fills the caches. A second should add nothing.

    Less than a pass would not do: Playwright has the browser keep the last 200 MB of responses.
    """
    levels = []
    for _ in range(2):
        page.evaluate("(stop) => probe.visit(0, stop)", clip.frames)
        levels.append(browser_megabytes(browser, page))
    report.figure(f"{clip.name}: browser memory after every frame", levels[0], "MB")
    report.figure(f"{clip.name}: and after a second pass", levels[1], "MB", at_most=1.1 * levels[0])


def time_saves(server: Server, video: int, report: Report) -> None:
    """Each client saves new tracks of 100 key frames to an annotation of its own."""
    op = box_track(CLIPS[0], random.Random(2)) | {"op": "track"}

    def work(api: httpx.Client, url: str) -> None:
        for version in range(SAVES // CLIENTS):
            edit = {"id": f"e{version}", "version": version, "ops": [op | {"id": version + 1}]}
            headers = {"Content-Type": "application/json"}
            api.post(url, content=orjson.dumps(edit), headers=headers).raise_for_status()

    clients = [server.client() for _ in range(CLIENTS)]
    drafts = [api.post(f"videos/{video}/annotations/", json={}).json()["id"] for api in clients]
    with ThreadPoolExecutor(CLIENTS) as pool:
        start = time.perf_counter()
        list(pool.map(work, clients, [f"annotations/{draft}/edits/" for draft in drafts]))
        rate = SAVES / (time.perf_counter() - start)
    report.figure(
        f"saves of a {KEYS}-key-frame track, {CLIENTS} clients", rate, "a second", at_least=130
    )


def main() -> int:
    report = Report()
    with tempfile.TemporaryDirectory() as home, Server(Path(home)) as server, chromium() as browser:
        api = server.client()
        project = api.post("projects/", json={"name": "Generated clips"}).json()["id"]
        videos = [add_clip(api, project, clip) for clip in CLIPS]
        context = browser.new_context(base_url=server.url, viewport={"width": 1440, "height": 900})
        context.request.get(server.printed_link)
        for clip, video in zip(CLIPS, videos, strict=True):
            openings = []
            for _ in range(5):
                for stale in context.pages:
                    stale.close()
                page, opening = open_editor(context, video)
                openings.append(opening["milliseconds"])
            limit = 500 if clip.has_targets else None
            report.figure(
                f"{clip.name}: open by link, median",
                float(np.median(openings)),
                "ms",
                at_most=limit,
            )
            time_moves(page, report, clip)
            time_playback(page, report, clip)
            watch_memory(browser, page, report, clip)
        report.figure(
            "JavaScript that the editor loads",
            page.evaluate("probe.scriptBytes()") / 1e3,
            "KB",
            at_most=300,
        )
        context.close()
        time_saves(server, videos[0], report)
    return report.exit_code
