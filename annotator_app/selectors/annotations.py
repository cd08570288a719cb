"""Annotations as `core` labellings, and where each video's labelling stands."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.db.models import Case, Exists, OuterRef, QuerySet, Value, When

from annotator_app.core.batching import batched
from annotator_app.core.labels import Boxes, Labelling, wire
from annotator_app.models.annotations import OPEN, Annotation, AuthorKind, Status, Track
from annotator_app.models.projects import Project, Role, at_least
from annotator_app.models.users import User
from annotator_app.models.videos import Video
from annotator_app.selectors.access import role_of, works_alone

STATES = ("submitted", "accepted", "sent_back", "draft", "unlabelled")


def labelling_of(annotation: Annotation) -> Labelling:
    tracks = [row.to_core() for row in annotation.tracks.order_by("number")]
    return Labelling(tracks, annotation.labelled_frames)


def labelling_json(annotation: Annotation) -> dict[str, Any]:
    """The REST shape, without the detour through `core`."""
    columns = annotation.tracks.values_list("number", "actor", "actions", "outlines", "boxes")
    tracks = [
        {
            "id": number,
            "actor": actor,
            "actions": actions,
            "polygons": outlines,
            "boxes": wire.write_boxes(Boxes.from_bytes(boxes)),
        }
        for number, actor, actions, outlines, boxes in columns.order_by("number")
    ]
    return {"labelled_frames": annotation.labelled_frames, "tracks": tracks}


def labellings(
    annotations: QuerySet[Annotation], batch: int = 50
) -> Iterator[tuple[Annotation, Labelling]]:
    """Each annotation, with its video, and its labelling; read a batch at a time."""
    for chunk in batched(list(annotations.values_list("pk", flat=True)), batch):
        rows = Annotation.objects.select_related("video").in_bulk(chunk)
        tracks: dict[int, list[Track]] = defaultdict(list)
        for track in Track.objects.filter(annotation__in=chunk).order_by("annotation", "number"):
            tracks[track.annotation_id].append(track)
        for pk in filter(rows.__contains__, chunk):
            yield (
                rows[pk],
                Labelling([t.to_core() for t in tracks.pop(pk, [])], rows[pk].labelled_frames),
            )


def annotations_in(project: Project) -> QuerySet[Annotation]:
    """Those that hold something, less crowd workers' unfinished ones and those of binned videos."""
    found = Annotation.objects.filter(video__project=project, video__deleted_at=None, version__gt=0)
    return found.exclude(author_kind=AuthorKind.CROWD, status=Status.DRAFT).order_by("video", "pk")


def accepted_in(project: Project) -> QuerySet[Annotation]:
    return annotations_in(project).filter(status=Status.ACCEPTED)


def has_annotation(**conditions: Any) -> Exists:
    """A condition on videos."""
    return Exists(Annotation.objects.filter(video=OuterRef("pk"), version__gt=0, **conditions))


def with_state(videos: QuerySet[Video]) -> QuerySet[Video]:
    """Add `state`: the first of STATES that any of the video's annotations is in."""
    cases = [When(has_annotation(status=state), then=Value(state)) for state in STATES[:-1]]
    return videos.annotate(state=Case(*cases, default=Value(STATES[-1])))


def can_edit(user: User, annotation: Annotation) -> bool:
    """One's own work until it is submitted. Alone in a project, the accepted labels too."""
    project_id = annotation.video.project_id
    if annotation.status in OPEN and annotation.author_id == user.pk:
        return at_least(
            getattr(annotation, "my_role", None) or role_of(user, project_id), Role.ANNOTATOR
        )
    return annotation.status == Status.ACCEPTED and works_alone(user, project_id)
