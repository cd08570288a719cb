"""The work that both products do, and how it is timed."""

import random
import re
import shutil
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import orjson
import psutil
from playwright.sync_api import BrowserContext, Page

from benchmarks.editor import CLIENTS, TRACKS, box_track, clip_file
from benchmarks.harness import chromium
from benchmarks.peers.label_studio import as_annotation
from benchmarks.peers.product import CLIP, Product, Track

RUNS, MOVES, SAVES, VIDEOS = 3, 40, 200, 1_000
WRONG_FRAMES = "seeks that show another frame, with no set-up"
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"

Figures = dict[str, float]


def _tracks(count: int) -> list[Track]:
    rng = random.Random(0)
    return [box_track(CLIP, rng) | {"actions": []} for _ in range(count)]


def _seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def _family(process: psutil.Process) -> list[psutil.Process]:
    return [process, *process.children(recursive=True)]


def starting(product: Product) -> Figures:
    shutil.rmtree(product.home, ignore_errors=True)
    with product.running():
        first = product.start_seconds
    warm, idle = [], []
    for _ in range(RUNS):
        with product.running() as process:
            time.sleep(2)
            warm.append(product.start_seconds)
            idle.append(sum(p.memory_info().rss for p in _family(process)) / 1e6)
    return {"first start": first, "warm start": median(warm), "idle memory": median(idle)}


def editing(product: Product) -> Figures:
    with product.running(), product.client() as api, chromium(*LOOPBACK_ONLY) as browser:
        bare, crowded = (product.add_clip(api, clip_file(CLIP), _tracks(n)) for n in (0, TRACKS))
        context = browser.new_context(
            base_url=product.url, viewport={"width": 1600, "height": 1100}
        )
        context.set_default_timeout(120_000)
        context.add_init_script(path=Path(__file__).with_name("probe.js"))
        product.sign_in(_new_page(context))

        targets = random.Random(1).sample(range(100, 700), MOVES)
        shown = _seek(product, _open(context, bare)[0], targets)
        openings = [_open(context, crowded) for _ in range(RUNS)]
        page = openings[-1][0]
        steps = [_press(page, product.step_key) for _ in range(MOVES)]
        seeks = _seek(product, page, targets)
        if [move["code"] for move in steps + seeks] != [*range(1, MOVES + 1), *targets]:
            raise RuntimeError("The timed moves did not reach their frames.")
        return {
            "editor's JavaScript": page.evaluate("scriptBytes()") / 1e6,
            "open with 50 tracks": median(milliseconds for _, milliseconds in openings),
            "step, p95": float(np.percentile([move["after"] for move in steps], 95)),
            "random seek, p95": float(np.percentile([move["after"] for move in seeks], 95)),
            WRONG_FRAMES: sum(m["code"] != n for m, n in zip(shown, targets, strict=True)),
        }


def _new_page(context: BrowserContext) -> Page:
    """With no cache. Playwright's own routing is not used, since it delays every request."""
    for stale in context.pages:
        stale.close()
    page = context.new_page()
    session = context.new_cdp_session(page)
    session.send("Network.enable")
    session.send("Network.setCacheDisabled", {"cacheDisabled": True})
    # For this one path, Label Studio's server would itself call out.
    session.send("Network.setBlockedURLs", {"urls": ["*heidi-tips*"]})
    return page


def _open(context: BrowserContext, address: str) -> tuple[Page, float]:
    page = _new_page(context)
    page.goto(address)
    opened = page.evaluate("lastPicture()")["after"]
    page.wait_for_timeout(1_000)
    return page, opened


def _press(page: Page, key: str) -> dict[str, Any]:
    page.keyboard.press(key)
    return dict(page.evaluate("lastPicture()"))


def _seek(product: Product, page: Page, frames: list[int]) -> list[dict[str, Any]]:
    moves = []
    for frame in frames:
        product.type_frame(page, frame)
        page.wait_for_timeout(50)
        moves.append(_press(page, "Enter"))
    return moves


def scripting(product: Product) -> Figures:
    tasks = [
        {"data": {"video": f"/{n}.mp4"}, "annotations": [as_annotation([track])]}
        for n, track in enumerate(_tracks(VIDEOS))
    ]
    rates, imports = [], []
    with product.running(), product.client() as api, ThreadPoolExecutor(CLIENTS) as pool:
        for _ in range(RUNS):
            saves = product.save_requests(api, _tracks(SAVES))
            began = time.perf_counter()
            rates.append(len(list(pool.map(api.send, saves))) / (time.perf_counter() - began))
            project, request = product.import_request(api, orjson.dumps(tasks), VIDEOS)
            request.read()
            began = time.perf_counter()
            if api.send(request).status_code != 201:
                raise RuntimeError("The import had not finished when its call was answered.")
            imports.append(time.perf_counter() - began)
        lists = [_seconds(partial(api.get, product.list_path(project, n))) for n in range(1, 11)]
    with product.running() as process, product.client() as api:  # Afresh, for its peak memory.
        began = time.perf_counter()
        exported = api.get(product.export_path(project)).content
        seconds = time.perf_counter() - began
        peak = sum(map(_peak_megabytes, _family(process)))
    if exported.count(b'"frame":') < 0.98 * VIDEOS * CLIP.frames:
        raise RuntimeError("The export lacks boxes.")
    return {
        "saves, 8 clients": median(rates),
        "list 100 of 1,000": 1_000 * median(lists),
        "import 1,000 tracks": median(imports),
        "export, interpolated": seconds,
        "export, peak memory": peak,
    }


def _peak_megabytes(process: psutil.Process) -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1.024 / 1e3
