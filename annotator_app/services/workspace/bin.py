"""Deleting goes to a bin, from which things come back whole."""

from django.db import transaction
from django.utils import timezone

from annotator_app.core.errors import ConflictError
from annotator_app.models.annotations import Annotation, Status
from annotator_app.models.projects import Project
from annotator_app.models.studies import Study
from annotator_app.models.videos import Video
from annotator_app.selectors.bin import purges
from annotator_app.services.labelling.video_labels import refresh_video_labels

Item = Project | Video | Annotation


@transaction.atomic
def move_to_bin(*, row: Item) -> None:
    if isinstance(row, Project):
        running = row.studies.filter(status__in=[Study.Status.LIVE, Study.Status.PAUSED])
        if study := running.first():
            raise ConflictError(
                f"Close the study “{study.name}” first: people may be at work in it."
            )
        if study := row.studies.filter(campaign__reserved__gt=0).first():
            raise ConflictError(
                f"People may still be owed money in “{study.name}”. Wait until nothing is "
                "reserved on its Recruiting page."
            )
    row.deleted_at = timezone.now()
    row.save(update_fields=["deleted_at"])
    if isinstance(row, Annotation):
        refresh_video_labels(video_ids=[row.video_id])


@transaction.atomic
def restore_from_bin(*, row: Item) -> None:
    """An accepted annotation comes back as accepted, unless another has taken its place."""
    if isinstance(row, Project) and purges().filter(args__project_id=row.pk).exists():
        raise ConflictError("This project is being deleted for good. Cancel that first.")
    if isinstance(row, Annotation) and row.status == Status.ACCEPTED:
        rivals = row.video.annotations.filter(status=Status.ACCEPTED).exclude(pk=row.pk)
        if rivals.exists():
            row.status = Status.SUPERSEDED
            row.save(update_fields=["status"])
    row.deleted_at = None
    row.save(update_fields=["deleted_at"])
    if isinstance(row, Annotation):
        refresh_video_labels(video_ids=[row.video_id])
