"""A baseline run's files, scores and label maps. Nothing here loads Numba or scikit-learn."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO

import orjson
from django.db.models import QuerySet

from annotator_app import storage
from annotator_app.core.errors import ConflictError
from annotator_app.core.labels import Labelling, wire
from annotator_app.core.labels.renaming import Renaming
from annotator_app.core.segmentation.classes import Classes, Names
from annotator_app.core.segmentation.label_maps import LabelMaps
from annotator_app.core.segmentation.results import Results
from annotator_app.core.segmentation.stores import FeatureCache
from annotator_app.core.taxonomy import Pair
from annotator_app.models.baselines import BaselineRun, RunVideo, Use
from annotator_app.models.projects import Project
from annotator_app.selectors.frames import video_folder


@dataclass(frozen=True)
class StoredFiles:
    """A `segmentation.stores.Store` in the installation's storage."""

    path: Callable[[str], str]

    def exists(self, name: str) -> bool:
        return storage.exists(self.path(name))

    def open(self, name: str) -> IO[bytes]:
        return storage.local_path(self.path(name)).open("rb")

    def save(self, name: str, data: bytes) -> None:
        storage.save(self.path(name), data)


def _feature_path(name: str) -> str:
    """Beside the video's file, so that they go when it does. Label maps are read through them."""
    sha256, _, rest = name.partition("/")
    return f"{video_folder(sha256)}/features/{rest}"


FEATURES = StoredFiles(_feature_path)


def run_folder(run: BaselineRun) -> str:
    return f"{storage.project_folder(run.project_id)}/baselines/{run.pk}-{run.created_at:%H%M%S%f}"


def run_files(run: BaselineRun) -> StoredFiles:
    folder = run_folder(run)
    return StoredFiles(lambda name: f"{folder}/{name}")


def recorded_name(run: BaselineRun, video_id: int) -> str:
    return f"{run_folder(run)}/data/{video_id}.json.zlib"


def recorded_labelling(run: BaselineRun, video_id: int) -> Labelling:
    """The labels that the run trained on or was scored against, whatever has changed since."""
    data = zlib.decompress(storage.read(recorded_name(run, video_id)))
    return wire.read_labelling(orjson.loads(data))


def runs_of(project: Project) -> QuerySet[BaselineRun]:
    return project.baseline_runs.select_related("job", "created_by").order_by("-pk")


def segmented_videos(run: BaselineRun) -> QuerySet[RunVideo]:
    """The videos that have an output."""
    rows = run.videos.filter(use__in=[Use.TEST, Use.UNSCORED], video__deleted_at=None)
    return rows.select_related("video").order_by("use", "video__name", "pk")


def require_finished(run: BaselineRun) -> None:
    if not run.finished_at:
        raise ConflictError(f"{run.name} has not finished: it is {run.status}.")


def results_of(run: BaselineRun) -> Results:
    require_finished(run)
    return Results.load(run_files(run))


def label_maps(run: BaselineRun, row: RunVideo, model: str = "") -> LabelMaps:
    """One model's output on one of `segmented_videos`; by default the trilayer model's."""
    require_finished(run)
    classes = Classes(tuple(map(tuple, (run.tables or {})["pairs"])))
    cache = FeatureCache(FEATURES, run.data["features"] if run.data else "")
    return LabelMaps(row.clip, row.long, classes, cache, run_files(run), model)


def names_today(run: BaselineRun) -> dict[Pair, Names]:
    """Each of the run's pairs, with what its actor and its action are called now."""
    names = {pair: (pair.actor, pair.action) for pair in run.taxonomy.pairs}
    for stored in run.project.renamings[run.renamings_seen :]:
        new = Renaming(**stored)
        names = {p: (new.actor(actor), new.action(action)) for p, (actor, action) in names.items()}
    return names


def pairs_today(run: BaselineRun) -> dict[int, Pair]:
    """From the run's pair ids to the project's pairs, for those that it still has."""
    found = {old.id: run.project.taxonomy.pair(*names) for old, names in names_today(run).items()}
    return {number: pair for number, pair in found.items() if pair}
