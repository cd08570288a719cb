"""Deleting for good what is in the bin. Rows go first, and a job lets their files go."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from annotator_app import storage
from annotator_app.core.batching import batched
from annotator_app.core.errors import ConflictError
from annotator_app.models.annotations import Annotation
from annotator_app.models.grading import Phrase
from annotator_app.models.jobs import Job, Lane
from annotator_app.models.ledger import LedgerEntry
from annotator_app.models.projects import Project
from annotator_app.models.recruiting import Submission
from annotator_app.models.searches import Search
from annotator_app.models.users import User
from annotator_app.models.videos import Video
from annotator_app.models.visits import Visit
from annotator_app.selectors.bin import PURGE, purges
from annotator_app.services.jobs import Progress, enqueue
from annotator_app.services.media.video_files import release_files
from annotator_app.services.turns import turn

VIDEOS_AT_ONCE = 200


@transaction.atomic
def delete_for_good(*, row: Video | Annotation) -> None:
    _delete(type(row).with_binned.filter(pk=row.pk))


@transaction.atomic
def start_purge(*, project: Project, user: User) -> Job:
    """The job belongs to the user alone, so that it outlives the project."""
    _hold(project.pk)
    if purges().filter(args__project_id=project.pk).exists():
        raise ConflictError("This project is being deleted already.")
    title, args = f"Delete {project.name} for good", {"project_id": project.pk}
    return enqueue(kind=PURGE, args=args, lane=Lane.MEDIA, title=title, user=user)


def purge_project(*, project_id: int, progress: Progress) -> None:
    """Whole searches and videos go a few at a time, so what a cancelled purge leaves is whole."""
    if not Project.with_binned.filter(pk=project_id).exists():
        return
    batches = list(_batches(project_id))
    for done, (name, rows) in enumerate(batches):
        progress(done / len(batches), f"Deleting {name}")
        with turn():
            _hold(project_id)
            _delete(rows)
    with transaction.atomic():
        _hold(project_id).delete()
        release_soon([storage.project_folder(project_id)])


def _hold(project_id: int) -> Project:
    project = Project.with_binned.select_for_update().filter(pk=project_id).first()
    if not (project and project.deleted_at):
        raise ConflictError("This project is no longer in the bin.")
    if LedgerEntry.objects.filter(campaign__study__project=project).exists():
        raise ConflictError("This project has records of payments, so it stays in the bin.")
    return project


def _batches(project_id: int) -> Iterator[tuple[str, QuerySet[Any]]]:
    """The tables that grow large, each in batches that take about as long as one another."""
    tables: dict[str, tuple[Any, int]] = {
        "searches": (Search, 1),
        "videos": (Video, VIDEOS_AT_ONCE),
        "submissions": (Submission, 1_000),
        "visits": (Visit, 500),
        "verdicts": (Phrase, 1_000),
        "records of jobs": (Job, 1_000),
    }
    for name, (model, size) in tables.items():
        own = model._base_manager.filter(**{model.PROJECT: project_id})
        if model is Search:  # Its probes and its confirmation go with it, and never before it.
            own = own.filter(source=None)
        ids = list(own.order_by("-pk").values_list("pk", flat=True))
        for some in batched(ids, size):
            yield name, model._base_manager.filter(pk__in=some)


def _delete(rows: QuerySet[Any]) -> None:
    if rows.model is Video:
        videos = list(rows.values_list("project", "pk", "sha256"))
        folders = [f"{storage.project_folder(project)}/videos/{pk}" for project, pk, _ in videos]
        release_soon(folders, sorted({sha256 for *_, sha256 in videos}))
    rows.only("pk").delete()


def release_soon(folders: list[str], hashes: Sequence[str] = ()) -> None:
    """Have a job delete these folders, and the files of these hashes that no video has."""
    args = {"folders": folders, "hashes": list(hashes)}
    enqueue(kind="bin.release", args=args, lane=Lane.MEDIA, priority=-1, keep=False)


def release_deleted(*, folders: list[str], hashes: list[str]) -> None:
    for folder in folders:
        storage.delete_folder(folder)
    for sha256 in hashes:
        with turn():
            release_files(sha256=sha256)
