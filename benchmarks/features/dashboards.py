"""Models against people: both kinds of run from the command line, and their dashboards."""

from functools import partial

from annotator_app import storage
from annotator_app.models.comparisons import ModelRun
from annotator_app.services.workspace.accounts import ensure_owner
from annotator_app.services.workspace.projects import create_project
from benchmarks.dashboard import CHARTS_SHOWN, fill
from benchmarks.features.bench import Bench
from tests.support.video_models import published_study

VIDEOS, NEGATIVES = (50, 500), (500, 5_000)


def measure(bench: Bench) -> None:
    ids = {videos: fill(f"Compared {videos}", videos) for videos in VIDEOS}
    names = {videos: f"Compared {videos}" for videos in VIDEOS}
    compare = partial(bench.server.run, "compare")
    bench.time("`praxino compare`, five rows", "videos", names, compare, at_most=None)
    pages = {videos: f"/projects/{pk}/compare/" for videos, pk in ids.items()}
    bench.time_read("its dashboard", "videos", pages, partial(bench.open, ready=CHARTS_SHOWN))
    again = bench.call("POST", f"projects/{ids[max(VIDEOS)]}/comparisons/", {})
    bench.cancel("a comparison", again["job"])

    with storage.scratch_folder() as folder:
        published_study(create_project(name="Tested", user=ensure_owner()), folder)
    test = partial(bench.server.run, "test-model", "Tested", "sharp", "--negatives")
    counts = {count: str(count) for count in NEGATIVES}
    bench.time("`praxino test-model`, a stand-in", "negatives", counts, test, at_most=None)
    runs = ModelRun.objects.values_list("options__negatives", "pk")
    pages = {count: f"/model-runs/{pk}/" for count, pk in runs}
    bench.time_read("its dashboard", "negatives", pages, partial(bench.open, ready=CHARTS_SHOWN))
