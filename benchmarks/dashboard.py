"""How soon the segmentation dashboard opens over 1,000 test videos, with generated labels."""

import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.harness import Server, chromium
from benchmarks.report import Report
from benchmarks.scale import set_up_django

VIDEOS, MODELS, PEOPLE, FRAMES = 1_000, 3, 2, (15, 30, 45)
CHARTS_SHOWN = "[...document.querySelectorAll('.chart img')].every(i => i.naturalWidth)"


def fill(name: str, videos: int) -> int:
    """A project with one generated clip under many names, each labelled by a reference, models
    and people. Gives its id."""
    from annotator_app.core.labels import wire
    from annotator_app.models.annotations import Annotation
    from annotator_app.services.labelling.annotations import store_annotations
    from annotator_app.services.workspace.accounts import ensure_owner
    from annotator_app.services.workspace.projects import create_project
    from tests.support.factories import track, video_row
    from tests.support.videos import ready_video

    project, rng = create_project(name=name, user=ensure_owner()), np.random.default_rng(0)
    clip, pairs = ready_video(project, size=(320, 240)), project.taxonomy.pairs
    authors = [("import", "accepted", "Reference", 0)]
    authors += [("member", "submitted", f"Simulated {n}", 2 * n) for n in range(1, PEOPLE + 1)]
    authors += [("model", "prediction", f"Generated {n}", 9 * n) for n in range(1, MODELS + 1)]
    work = []
    for number in range(videos):
        video = video_row(project, str(number), sha256=clip.sha256, width=320, height=240)
        for kind, status, author, stray in authors:
            pair = pairs[
                rng.integers(len(pairs)) if rng.random() < stray / 50 else number % len(pairs)
            ]
            shape = track(
                pair.actor, pair.action, FRAMES, rng.uniform(80, 80 + stray, 2).tolist(), 90
            )
            labelling = wire.read_labelling({"tracks": [shape], "labelled_frames": list(FRAMES)})
            row = Annotation(video=video, author_kind=kind, status=status, author_name=author)
            work.append((row, labelling))
    store_annotations(pairs=work)
    return project.pk


def main() -> int:
    report = Report()
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder))
        server.run("token")  # This makes the tables.
        set_up_django(server)
        project = fill("Dashboard", VIDEOS)
        start = time.perf_counter()
        server.run("compare", "Dashboard")
        report.figure(
            f"Score {MODELS + PEOPLE} rows on {VIDEOS:,} videos", time.perf_counter() - start, "s"
        )
        with server, chromium() as browser:
            page = browser.new_page()
            page.goto(server.printed_link)
            start = time.perf_counter()
            page.goto(f"{server.url}/projects/{project}/compare/", wait_until="domcontentloaded")
            page.wait_for_function(f"() => {CHARTS_SHOWN}")
            seconds = time.perf_counter() - start
            assert page.get_by_text(f"{VIDEOS:,} videos, scored").is_visible()
            report.figure("First opening, with every chart drawn", seconds, "s", at_most=1)
    return report.exit_code
