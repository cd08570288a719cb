"""Deleting goes to a bin, from which things come back whole."""

from django.db import transaction
from django.db.models import ProtectedError, RestrictedError
from django.utils import timezone

from annotator_app import storage
from annotator_app.core.errors import ConflictError
from annotator_app.models.annotations import Annotation, Status
from annotator_app.models.jobs import Lane
from annotator_app.models.ledger import LedgerEntry
from annotator_app.models.projects import Project
from annotator_app.models.studies import Study
from annotator_app.models.videos import Video
from annotator_app.services.jobs import enqueue
from annotator_app.services.video_files import release_files
from annotator_app.services.video_labels import refresh_video_labels

Item = Project | Video | Annotation


@transaction.atomic
def move_to_bin(*, row: Item) -> None:
    if isinstance(row, Project):
        running = row.studies.filter(status__in=[Study.Status.LIVE, Study.Status.PAUSED])
        if study := running.first():
            raise ConflictError(
                f"Close the study “{study.name}” first: people may be at work in it."
            )
    row.deleted_at = timezone.now()
    row.save(update_fields=["deleted_at"])
    if isinstance(row, Annotation):
        refresh_video_labels(video_ids=[row.video_id])


@transaction.atomic
def restore_from_bin(*, row: Item) -> None:
    """An accepted annotation comes back as accepted, unless another has taken its place."""
    if isinstance(row, Annotation) and row.status == Status.ACCEPTED:
        rivals = row.video.annotations.filter(status=Status.ACCEPTED).exclude(pk=row.pk)
        if rivals.exists():
            row.status = Status.SUPERSEDED
            row.save(update_fields=["status"])
    row.deleted_at = None
    row.save(update_fields=["deleted_at"])
    if isinstance(row, Annotation):
        refresh_video_labels(video_ids=[row.video_id])


@transaction.atomic
def delete_for_good(*, row: Item) -> None:
    """The rows go now, and the files that only they used go in a job."""
    folder, hashes = "", []
    if isinstance(row, Project):
        if LedgerEntry.objects.filter(campaign__study__project=row).exists():
            raise ConflictError("This project has records of payments, so it stays in the bin.")
        folder = storage.project_folder(row.pk)
        hashes = list({*Video.with_binned.filter(project=row).values_list("sha256", flat=True)})
    elif isinstance(row, Video):
        folder, hashes = f"{storage.project_folder(row.project_id)}/videos/{row.pk}", [row.sha256]
    try:
        row.delete()
    except (ProtectedError, RestrictedError) as error:
        raise ConflictError(
            "Records of crowd work or payments need this. It stays in the bin."
        ) from error
    if folder:
        enqueue(
            kind="bin.release",
            args={"folder": folder, "hashes": hashes},
            lane=Lane.MEDIA,
            keep=False,
        )


def release_deleted(*, folder: str, hashes: list[str]) -> None:
    storage.delete_folder(folder)
    for sha256 in hashes:
        release_files(sha256=sha256)
