"""Submitting, accepting and sending back."""

from django.db import transaction
from django.utils import timezone

from annotator_app.core.errors import ConflictError, ForbiddenError, InputError
from annotator_app.core.labels.checks import check_frames
from annotator_app.models.annotations import OPEN, Annotation, AuthorKind, Status
from annotator_app.models.projects import Role
from annotator_app.models.review import Comment
from annotator_app.models.users import User
from annotator_app.selectors.access import require_role, works_alone
from annotator_app.selectors.annotations import can_edit, labelling_of
from annotator_app.services.labelling.annotations import lock, make_way, require_valid_labels
from annotator_app.services.labelling.history import keep_revision
from annotator_app.services.labelling.video_labels import refresh_video_labels
from annotator_app.services.webhooks import annotations_accepted


@transaction.atomic
def submit_annotation(*, annotation: Annotation, user: User) -> Annotation:
    """Hand work in. Someone who works alone has it accepted there and then."""
    annotation = lock(annotation)
    if annotation.status == Status.SUBMITTED and annotation.author_id == user.pk:
        return annotation
    if not can_edit(user, annotation):
        raise ForbiddenError("You can submit only an annotation that you can edit.")
    if not annotation.version:
        raise InputError("There is nothing to submit. If nobody is in view, mark a frame complete.")
    require_valid_labels(labelling_of(annotation), annotation.video.project.taxonomy)
    keep_revision(annotation=annotation, reason="submitted")
    annotation.submitted_at = timezone.now()
    if annotation.status in OPEN:
        annotation.status = Status.SUBMITTED
    annotation.save()
    if works_alone(user, annotation.video.project_id):
        return accept_annotation(annotation=annotation, reviewer=user)
    return annotation


@transaction.atomic
def accept_annotation(
    *, annotation: Annotation, reviewer: User, version: int | None = None
) -> Annotation:
    """Make this the labelling that exports use; the one it replaces is kept.

    Work that it was merged or corrected from leaves the queue. With `version`, only the very
    version that the reviewer looked at is accepted.
    """
    require_role(reviewer, annotation.video.project, Role.REVIEWER)
    make_way(video_ids=[annotation.video_id])
    annotation = lock(annotation)
    if annotation.author_kind == AuthorKind.MODEL:
        raise ConflictError("A model's predictions cannot be accepted. Take them as a draft first.")
    if annotation.status == Status.DRAFT:
        raise ConflictError("This is still a draft. Its author has to submit it first.")
    if version not in (None, annotation.version):
        raise ConflictError("This annotation has changed since you opened it. Look at it again.")
    require_valid_labels(labelling_of(annotation), annotation.video.project.taxonomy)
    annotation.status, annotation.reviewed_by = Status.ACCEPTED, reviewer
    annotation.save()
    waiting = annotation.video.annotations.filter(status=Status.SUBMITTED)
    waiting.filter(pk__in=annotation.origin_ids).update(status=Status.SUPERSEDED)
    refresh_video_labels(video_ids=[annotation.video_id])
    annotations_accepted(annotations=[annotation])
    return annotation


@transaction.atomic
def send_back(*, annotation: Annotation, reviewer: User, comment: str = "") -> Annotation:
    """Return work to its author. If it was accepted, exports no longer hold it."""
    require_role(reviewer, annotation.video.project, Role.REVIEWER)
    annotation = lock(annotation)
    if annotation.status not in (Status.SUBMITTED, Status.ACCEPTED):
        raise ConflictError("Only submitted or accepted work can be sent back.")
    if comment:
        add_comment(annotation=annotation, user=reviewer, text=comment)
    annotation.status, annotation.reviewed_by = Status.SENT_BACK, reviewer
    annotation.save()
    refresh_video_labels(video_ids=[annotation.video_id])
    return annotation


def add_comment(
    *,
    annotation: Annotation,
    user: User,
    text: str,
    frame: int | None = None,
    x: float | None = None,
    y: float | None = None,
) -> Comment:
    video = annotation.video
    require_role(user, video.project, Role.ANNOTATOR)
    if frame is not None:
        check_frames([frame], video)
    if (x, y) != (None, None) and (
        frame is None
        or x is None
        or y is None
        or not (0 <= x <= video.width and 0 <= y <= video.height)
    ):
        raise InputError("A pin needs a frame, and an x and a y inside the picture.")
    return annotation.comments.create(author=user, text=text, frame=frame, x=x, y=y)


def resolve_comment(*, comment: Comment, user: User, resolved: bool) -> None:
    """For the comment's author, the annotation's, and reviewers."""
    if user.pk not in (comment.author_id, comment.annotation.author_id):
        require_role(user, comment.annotation.video.project, Role.REVIEWER)
    comment.resolved = resolved
    comment.save(update_fields=["resolved"])
