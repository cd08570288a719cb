"""Merging a video's annotations into one."""

from collections.abc import Sequence

from django.db import transaction

from annotator_app.core.consensus import consensus
from annotator_app.core.errors import ConflictError, InputError
from annotator_app.models.annotations import Annotation, AuthorKind, Status
from annotator_app.models.jobs import Job, Lane
from annotator_app.models.users import User
from annotator_app.models.videos import Video
from annotator_app.selectors.annotations import labellings
from annotator_app.selectors.review import candidates
from annotator_app.services.jobs import Progress, enqueue
from annotator_app.services.labelling.annotations import create_annotation


def request_consensus(*, video: Video, user: User, annotation_ids: Sequence[int] | None) -> Job:
    """Without ids, every submitted or accepted annotation that is not itself a consensus."""
    finished = candidates(video)
    if annotation_ids is None:
        ids = list(finished.exclude(author_kind=AuthorKind.CONSENSUS).values_list("pk", flat=True))
    elif {*(ids := sorted({*annotation_ids}))} - {*finished.values_list("pk", flat=True)}:
        raise InputError("Only this video's submitted and accepted annotations can be merged.")
    if len(ids) < 2:
        raise ConflictError("A consensus needs two or more submitted or accepted annotations.")
    return enqueue(
        kind="review.merge",
        args={"video_id": video.pk, "annotation_ids": ids},
        lane=Lane.MEDIA,
        title=f"Merge the annotations of {video.name}",
        project=video.project,
        user=user,
    )


def merge_annotations(
    *, video: Video, annotation_ids: list[int], job: Job, progress: Progress
) -> Annotation:
    """The consensus waits for review like any other work."""
    rows = list(labellings(video.annotations.filter(pk__in=annotation_ids).order_by("pk")))
    if len(rows) < len(annotation_ids):
        raise ConflictError("One of the annotations has been deleted.")
    merged = consensus([labelling for _, labelling in rows], video, progress)
    earlier = video.annotations.filter(
        author_kind=AuthorKind.CONSENSUS, created_at__gte=job.created_at
    )
    with transaction.atomic():
        made = next((a for a in earlier if {*annotation_ids} <= {*a.origin_ids}), None)
        return made or create_annotation(
            video=video,
            labelling=merged,
            status=Status.SUBMITTED,
            author_kind=AuthorKind.CONSENSUS,
            author_name=f"Consensus of {len(rows)}",
            origins=[annotation for annotation, _ in rows],
        )
