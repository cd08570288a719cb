"""Creating annotations and changing what they hold."""

from collections.abc import Iterable, Sequence
from itertools import starmap

from django.db import transaction
from django.utils import timezone

from annotator_app.core import labels
from annotator_app.core.batching import batched
from annotator_app.core.errors import ConflictError, ForbiddenError, InputError
from annotator_app.core.labels import Labelling
from annotator_app.core.labels.checks import check_labelling, label_problems
from annotator_app.core.taxonomy import Taxonomy
from annotator_app.models.annotations import OPEN, Annotation, AuthorKind, Revision, Status, Track
from annotator_app.models.bulk import insert_rows
from annotator_app.models.projects import Role, at_least
from annotator_app.models.users import User
from annotator_app.models.videos import Video
from annotator_app.selectors.access import require_role, role_of, works_alone
from annotator_app.selectors.annotations import can_edit, labelling_of
from annotator_app.selectors.frames import require_frames
from annotator_app.services.labelling.history import keep_revision, labelling_in, revision_is_due
from annotator_app.services.labelling.video_labels import refresh_video_labels
from annotator_app.services.webhooks import annotations_accepted

TRACK_CONTENT = ["actor", "actions", "outlines", "boxes", "summary"]

Packed = list[tuple[object, ...]]


def require_valid_labels(labelling: Labelling, taxonomy: Taxonomy) -> None:
    if problems := list(label_problems(labelling, taxonomy)):
        raise InputError(" ".join(problems[:3]), {"problems": problems[:100]})


def pack_tracks(annotation: Annotation, labelling: Labelling) -> Packed:
    return [Track.of(annotation, track).packed() for track in labelling.tracks]


@transaction.atomic(savepoint=False)
def store_annotations(
    *, pairs: Sequence[tuple[Annotation, Labelling]], packed: Iterable[Packed] | None = None
) -> None:
    """Save new annotations, whose labellings the caller has checked, in a few queries.

    One with the status `accepted` takes the place of its video's accepted annotation. A caller with
    many can `pack_tracks` beforehand, so that other writers do not wait for that.
    """
    now = timezone.now()
    for annotation, labelling in pairs:
        annotation.labelled_frames = labelling.labelled_frames
        annotation.version = int(
            bool(labelling.tracks or labelling.labelled_frames) or annotation.status not in OPEN
        )
        annotation.submitted_at = None if annotation.status in OPEN else now
    accepted = [a.video_id for a, _ in pairs if a.status == Status.ACCEPTED]
    make_way(video_ids=accepted)
    Annotation.objects.bulk_create([annotation for annotation, _ in pairs], batch_size=500)
    owners = zip(pairs, packed or starmap(pack_tracks, pairs), strict=True)
    rows = ((annotation.pk, *row) for (annotation, _), tracks in owners for row in tracks)
    insert_rows(Track(), f"annotation {Track.PACKED}", rows)
    refresh_video_labels(video_ids=accepted)
    annotations_accepted(annotations=[a for a, _ in pairs if a.status == Status.ACCEPTED])


def make_way(*, video_ids: Sequence[int]) -> None:
    """Set these videos' accepted annotations aside, holding the videos until the commit."""
    for ids in batched(video_ids):
        list(Video.with_binned.filter(pk__in=ids).select_for_update().order_by("pk").values("pk"))
        accepted = Annotation.objects.filter(video__in=ids, status=Status.ACCEPTED)
        accepted.update(status=Status.SUPERSEDED)


def create_annotation(
    *,
    video: Video,
    labelling: Labelling,
    status: str = Status.DRAFT,
    user: User | None = None,
    author_kind: str = AuthorKind.MEMBER,
    author_name: str = "",
    origins: Sequence[Annotation] = (),
    origin_models: Iterable[str] = (),
) -> Annotation:
    """Check and store a labelling. Only a draft may hold labels that the taxonomy lacks."""
    require_frames(video)
    check_labelling(labelling, video)
    if status != Status.DRAFT:
        require_valid_labels(labelling, video.project.taxonomy)
    models = {*origin_models, *(name for origin in origins for name in origin.origin_models)}
    models |= {o.author_name for o in origins if o.author_kind == AuthorKind.MODEL}
    annotation = Annotation(
        video=video,
        status=status,
        author=user,
        author_kind=author_kind,
        author_name=author_name or (user.username if user else ""),
        origin_ids=sorted({pk for origin in origins for pk in (origin.pk, *origin.origin_ids)}),
        origin_models=sorted(models),
    )
    store_annotations(pairs=[(annotation, labelling)])
    return annotation


def draft_from(*, origin: Annotation, user: User) -> Annotation:
    """A copy for this user to correct, which remembers where it came from."""
    require_role(user, origin.video.project, Role.ANNOTATOR)
    labelling = labelling_of(origin)
    if origin.author_kind == AuthorKind.MODEL:
        labelling.labelled_frames = []  # Only a person can call a frame complete.
    return create_annotation(video=origin.video, labelling=labelling, user=user, origins=[origin])


@transaction.atomic
def open_annotation(*, video: Video, user: User) -> Annotation | None:
    """What the editor shows this user: their own work, else the accepted labels, else a new draft.

    Someone who was assigned the video starts from nothing. A viewer may have nothing to see.
    """
    require_frames(video)
    Video.objects.select_for_update().filter(pk=video.pk).values("pk").first()
    accepted = video.annotations.filter(status=Status.ACCEPTED).first()
    if not at_least(role_of(user, video.project_id), Role.ANNOTATOR):
        return accepted
    mine = list(
        video.annotations.filter(author=user, author_kind=AuthorKind.MEMBER).order_by("-pk")
    )
    for own in mine:
        if own.version and own.status in (*OPEN, Status.SUBMITTED):
            return own
    finished = any(own.version for own in mine)
    if accepted and (finished or not video.assignments.filter(user=user).exists()):
        return accepted
    empty = next((own for own in mine if not own.version), None)
    return empty or create_annotation(video=video, labelling=Labelling(), user=user)


def lock(annotation: Annotation) -> Annotation:
    """The annotation as it stands now, held until the caller's transaction ends."""
    try:
        fresh = Annotation.with_binned.select_for_update().get(pk=annotation.pk)
    except Annotation.DoesNotExist:
        raise ConflictError("This annotation has just been deleted. Reload the page.") from None
    fresh.video = annotation.video
    return fresh


@transaction.atomic(savepoint=False)
def store_changes(
    *,
    annotation: Annotation,
    tracks: Sequence[labels.Track] = (),
    removed: Iterable[int] = (),
    labelled_frames: list[int] | None = None,
) -> None:
    """Write checked tracks, new or changed, to a locked annotation, as its next version."""
    if revision_is_due(annotation):
        keep_revision(annotation=annotation, reason="autosave")
    if numbers := list(removed):
        annotation.tracks.filter(number__in=numbers).delete()
    Track.objects.bulk_create(
        [Track.of(annotation, track) for track in tracks],
        batch_size=500,
        update_conflicts=True,
        unique_fields=["annotation", "number"],
        update_fields=TRACK_CONTENT,
    )
    if labelled_frames is not None:
        annotation.labelled_frames = labelled_frames
    annotation.version += 1
    if _needs_no_review(annotation):
        annotation.status = Status.ACCEPTED
        annotations_accepted(annotations=[annotation])
    annotation.save(
        update_fields=["labelled_frames", "version", "status", "snapshot_at", "updated_at"]
    )
    if annotation.status == Status.ACCEPTED:
        refresh_video_labels(video_ids=[annotation.video_id])


def _needs_no_review(annotation: Annotation) -> bool:
    """Alone in a project, a complete frame counts at once, unless that would displace labels."""
    return (
        annotation.status == Status.DRAFT
        and bool(annotation.labelled_frames)
        and not (annotation.origin_ids or annotation.origin_models)
        and annotation.author is not None
        and works_alone(annotation.author, annotation.video.project_id)
        and not annotation.video.annotations.filter(status=Status.ACCEPTED).exists()
        and not _removed_labels(labelling_of(annotation), annotation.video.project.taxonomy)
    )


def _removed_labels(labelling: Labelling, taxonomy: Taxonomy) -> list[str]:
    lacking = (taxonomy.lacks(t.actor, (s.action for s in t.actions)) for t in labelling.tracks)
    return sorted(set[str]().union(*lacking))


@transaction.atomic
def restore_revision(*, revision: Revision, user: User) -> Annotation:
    """Go back to an earlier state. The present one is kept, so this can be undone."""
    annotation = lock(revision.annotation)
    if not can_edit(user, annotation):
        raise ForbiddenError("You can restore only an annotation that you can edit.")
    labelling = labelling_in(revision)
    removed = _removed_labels(labelling, annotation.video.project.taxonomy)
    if removed and annotation.status == Status.ACCEPTED:
        raise ConflictError(
            f"That state uses {', '.join(removed[:5])}, which the taxonomy no longer has, and "
            "exports use this annotation. Add the label again in Settings, then restore."
        )
    keep_revision(annotation=annotation, reason="before restoring")
    annotation.tracks.all().delete()
    store_changes(
        annotation=annotation, tracks=labelling.tracks, labelled_frames=labelling.labelled_frames
    )
    return annotation
