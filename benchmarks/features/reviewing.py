"""Review, consensus and history, where three people have labelled one long video."""

import numpy as np

from annotator_app.core.labels import wire
from annotator_app.models.annotations import Annotation
from annotator_app.models.projects import Project
from annotator_app.models.videos import Video
from annotator_app.services.workspace.accounts import ensure_owner
from annotator_app.services.workspace.projects import create_project
from benchmarks.features.bench import Bench
from tests.support.factories import annotate, track, video_row

ACTORS, PEOPLE = (20, 200), 3
WIDTH, HEIGHT, STAY, EVERY = 1_280, 720, 300, 30  # An actor enters EVERY frames, for STAY frames.
TURNS = np.linspace(0, 2 * np.pi, 30, endpoint=False)
RING = [25, 50] * np.column_stack([np.cos(TURNS), np.sin(TURNS)])


def measure(bench: Bench) -> None:
    project = create_project(name="Reviewing", user=ensure_owner())

    def merge(video: Video) -> int:
        return int(bench.call("POST", f"videos/{video.pk}/consensus/", {})["id"])

    def submit(work: Annotation) -> None:
        bench.call("POST", f"annotations/{work.pk}/submit/")

    def restore(work: Annotation) -> None:
        bench.call("POST", f"revisions/{work.revisions.get().pk}/restore/")

    def merge_and_wait(video: Video) -> None:
        bench.follow(merge(video))

    def fetch_review(video: Video) -> None:
        bench.call("GET", f"videos/{video.pk}/review/")

    def open_review(video: Video) -> None:
        bench.open(f"/videos/{video.pk}/review/")

    for shape in "boxes", "outlines":
        videos = {actors: _labelled_video(project, actors, shape) for actors in ACTORS}
        bench.time_read(f"agreement of {shape}, REST", "actors", videos, fetch_review)
        bench.time_read(f"review of {shape}, page", "actors", videos, open_review)
        bench.time(f"consensus of {shape} (job)", "actors", videos, merge_and_wait, at_most=None)
    bench.cancel("a consensus", merge(videos[max(ACTORS)]))

    own = {"status": "draft", "user": ensure_owner()}
    drafts = {n: annotate(videos[n], _tracks(0, n, "outlines"), [], **own) for n in ACTORS}
    with bench.beside_an_annotator():
        bench.time("submit and accept outlines", "actors", drafts, submit)
        bench.time("restore them from history", "actors", drafts, restore)


def _labelled_video(project: Project, actors: int, shape: str) -> Video:
    """It has no pictures, so the review page shows the shapes alone."""
    size = {"width": WIDTH, "height": HEIGHT, "frame_count": actors * EVERY + STAY}
    video = video_row(project, f"{actors} {shape}", **size)
    frames = range(0, video.frame_count, EVERY) if shape == "outlines" else []
    for person in range(PEOPLE):
        tracks = _tracks(person, actors, shape)
        annotate(video, tracks, frames, "submitted", author_name=f"Simulated {person}")
    return video


def _tracks(person: int, actors: int, shape: str) -> list[wire.Json]:
    """Everyone sees the same actors, and draws them a few pixels apart."""
    scene, hand = np.random.default_rng(0), np.random.default_rng([1, person])
    steps = np.arange(0, STAY + 1, EVERY if shape == "outlines" else 3)
    tracks = []
    for number in range(actors):
        start, end = scene.uniform(60, [WIDTH - 60, HEIGHT - 60], (2, 2))
        centres = start + np.outer(steps / STAY, end - start) + hand.normal(0, 2, (len(steps), 2))
        frames = (number * EVERY + steps).tolist()
        keys = list(zip(frames, centres, strict=True))
        if shape == "outlines":
            shapes = {"polygons": [{"frame": n, "rings": [(at + RING).tolist()]} for n, at in keys]}
        else:
            shapes = {"boxes": [_box(n, at, outside=n == frames[-1]) for n, at in keys]}
        tracks.append(track("adult", "walking", frames=(), end=frames[-1]) | shapes)
    return tracks


def _box(frame: int, centre: np.ndarray, outside: bool) -> wire.Json:
    xyxy = np.concatenate([centre - 40, centre + 40]).tolist()
    return {"frame": frame, "xyxy": xyxy, "outside": outside}
