"""200 simulated participants arrive in the same instant, on the embedded set-up.

Each makes the requests that the page's script makes, and takes 2 to 6 seconds over each screen.
The study has three searches with room for everyone, so every visit writes all that it can. They
come once by the plain link and once from a fake Prolific, which is asked about each of them.
"""

import argparse
import http.client
import random
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx
import numpy as np
import orjson
import psutil

from benchmarks.harness import Server, add_video, wait_until
from benchmarks.report import Report
from tests.fakes import prolific
from tests.support.clips import clip_bytes
from tests.support.participants import ENDINGS, reply_to

ACTIONS = ("Rowing", "Mopping", "Biking")
THINKING_SECONDS = (2, 6)
TARGET_MS = 300


@dataclass
class Browser:
    """One participant's connection, and how long each of their requests took."""

    port: int
    seconds: list[float] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)

    def ask(self, path: str, body: Any = None) -> Any:
        """With a body, a POST that gives its JSON."""
        data = None if body is None else orjson.dumps(body)
        start = time.perf_counter()
        self.connection.request("GET" if data is None else "POST", path, data)
        response = self.connection.getresponse()
        content = response.read()
        self.seconds.append(time.perf_counter() - start)
        if response.status != 200:
            raise http.client.HTTPException(f"{response.status} from {path}")
        return None if data is None else orjson.loads(content)

    def take_part(self, entrance: str, seed: int) -> None:
        pace = random.Random(seed)
        self.ask(entrance)
        time.sleep(pace.uniform(*THINKING_SECONDS))
        arrival = self.ask(entrance, {"browser_id": f"simulated-browser-{seed}", "agree": "true"})
        page, step = arrival["url"], arrival["step"]
        while step["type"] not in ENDINGS:
            time.sleep(pace.uniform(*THINKING_SECONDS))
            step = self.ask(f"{page}step/", reply_to(step, lambda frames: ("boat", "moving")))
        if step.get("leave_url"):
            self.ask(step["leave_url"])


def call(api: httpx.Client, path: str, body: Any = None, method: str = "POST") -> Any:
    response = api.request(method, path, json=body)
    if response.is_error:
        raise RuntimeError(f"{path}: {response.text}")
    return response.json()


def make_study(api: httpx.Client, people: int) -> tuple[int, str]:
    """Gives the project's id and the study's path."""
    project = call(api, "projects/", {"name": f"Crowd {time.time()}"})["id"]
    video = add_video(api, project, "a.mp4", clip_bytes())
    study = f"studies/{call(api, f'projects/{project}/studies/', {'name': 'Crowd'})['id']}/"
    root = {"video": video, "video_frames": [2, 9], "x": 10, "y": 10, "strategy": "paper"}
    words = {"objects": ["boat"], "actions": ["moving"]}
    for action in ACTIONS:
        call(
            api,
            f"{study}searches/",
            root | {"action_type": action, "words": words, "panel": people},
        )
    searches = f"{study}searches/"
    wait_until(lambda: all(row["places"] for row in api.get(searches).json()["results"]), "places")
    return project, study


def launch_on(fake: prolific.FakeProlific, api: httpx.Client, people: int) -> tuple[str, list[str]]:
    """Gives the study's path, and the entrance of each person who took a place."""
    project, study = make_study(api, people)
    account = call(api, f"projects/{project}/provider-accounts/", fake.credentials)["id"]
    terms = {"account": account, "reward": "0.50", "budget": "5000", "wave_size": people}
    total = call(api, f"{study}recruiting/", terms, "PATCH")["estimate"]["total"]
    call(api, f"{study}recruiting/launch/", {"confirmed_total": total})
    [listing] = wait_until(lambda: fake.open_to(fake.worker_id(0)), "the listing")
    urls = [urlsplit(fake.entrance(fake.accept(listing, fake.worker_id(n)))) for n in range(people)]
    return study, [f"{url.path}?{url.query}" for url in urls]


def measure(report: Report, name: str, server: Server, study: str, entrances: list[str]) -> None:
    browsers = [Browser(server.port) for _ in entrances]
    together = threading.Barrier(len(entrances))

    def visit(number: int) -> None:
        together.wait()
        browsers[number].take_part(entrances[number], number)

    process = psutil.Process(server.process.pid)
    before = sum(process.cpu_times()[:2])
    with ThreadPoolExecutor(len(entrances)) as pool:
        visits = [pool.submit(visit, number) for number in range(len(entrances))]
    cpu = sum(process.cpu_times()[:2]) - before
    times = 1000 * np.concatenate([browser.seconds for browser in browsers])
    searches = server.client().get(f"{study}searches/").json()["results"]
    missing = len(entrances) * len(ACTIONS) - sum(search["answers"] for search in searches)
    errors = [error for visit in visits if (error := visit.exception())]
    print(f"\n{name}: {len(entrances)} participants, {len(times):,} requests", *errors[:1])
    report.figure("Visits that met an error", len(errors), at_most=0)
    report.figure("Answers not stored", missing, at_most=0)
    report.figure("Request time, p95", float(np.percentile(times, 95)), "ms", at_most=TARGET_MS)
    report.figure("Request time, median", float(np.median(times)), "ms")
    report.figure("Request time, slowest", float(times.max()), "ms")
    report.figure("Server CPU for each request", 1000 * cpu / len(times), "ms")


def main() -> int:
    parser = argparse.ArgumentParser(prog="script/bench crowd", description=__doc__)
    parser.add_argument("--people", type=int, default=200)
    people, report = parser.parse_args().people, Report()
    with tempfile.TemporaryDirectory() as home:
        server = Server(Path(home))
        server.environment["PRAXINO_PUBLIC_URL"] = server.url
        with (
            server,
            server.client() as api,
            prolific.FakeProlific(allow_http=True, delay=0) as fake,
        ):
            _, study = make_study(api, people)
            link = urlsplit(call(api, f"{study}open/")["link"]).path
            measure(report, "By the plain link", server, study, [link] * people)
            measure(report, "From a fake Prolific", server, *launch_on(fake, api, people))
    return report.exit_code
