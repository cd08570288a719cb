"""Setting up a search, and steering it."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction

from annotator_app.core.errors import ConflictError, InputError
from annotator_app.core.grading.text import folded
from annotator_app.core.reduction import cut_root
from annotator_app.models.jobs import Lane
from annotator_app.models.searches import Node, Search
from annotator_app.models.studies import ActionType, Study
from annotator_app.models.videos import Video
from annotator_app.models.visits import Exposure
from annotator_app.selectors.frames import open_video_reader, require_frames
from annotator_app.services.jobs import enqueue
from annotator_app.services.studies.grading import Lists, rubric_for
from annotator_app.services.studies.nodes import add_node, replan


def action_type_named(name: str) -> ActionType:
    """Case, accents, spaces and punctuation make no difference: PlayingViolin is playing violin."""
    key = folded(name)[:200]
    if not key:
        raise InputError("Name the action type, such as “Rowing”.")
    return ActionType.objects.get_or_create(key=key, defaults={"name": " ".join(name.split())})[0]


def new_search(
    *, study: Study, action_type: str, words: Lists | None, name: str = "", **fields: Any
) -> Search:
    """The row that searches and lists both start from. Only people's answers need words."""
    if study.kind != Study.Kind.RECOGNITION:
        raise ConflictError("An annotation batch holds no searches.")
    studied = action_type_named(action_type)
    search = Search(study=study, action_type=studied, name=name or studied.name, **fields)
    if search.crowd == Search.Crowd.PEOPLE:
        search.rubric = rubric_for(project=study.project, action_type=studied, words=words or {})
    search.save()
    return search


def check_source(
    *, study: Study, video: Video, frames: Sequence[int], x: int = 0, y: int = 0, extent: int = 1
) -> None:
    if video.project_id != study.project_id:
        raise InputError("That video belongs to another project.")
    require_frames(video)
    if len(set(frames)) < len(frames):
        raise InputError("Each frame can be used only once.")
    if any(not 0 <= frame < video.frame_count for frame in frames):
        raise InputError(f"{video.name} has frames 0 to {video.frame_count - 1}.")
    if min(x, y) < 0 or x + extent > video.width or y + extent > video.height:
        raise InputError(f"The square must lie inside the {video.width}x{video.height} frame.")


@transaction.atomic
def create_search(
    *,
    study: Study,
    video: Video,
    video_frames: Sequence[int],
    action_type: str,
    words: Lists | None = None,
    **settings: Any,
) -> Search:
    """A worker cuts the root out of the video; the search runs from then on."""
    if not 2 <= len(video_frames) <= 5:
        raise InputError("A search starts from 2 to 5 frames.")
    settings["name"] = settings.get("name") or video.name[:200]
    search = new_search(
        study=study,
        action_type=action_type,
        words=words,
        video=video,
        video_frames=list(video_frames),
        **settings,
    )
    square = {"x": search.x, "y": search.y, "extent": search.extent}
    check_source(study=study, video=video, frames=video_frames, **square)
    if search.extent < search.side:
        raise InputError(
            f"A square of {search.extent} px cannot give a start of {search.side} px: choose a "
            "larger square, or a smaller start."
        )
    enqueue(
        kind="studies.prepare",
        args={"search_id": search.pk},
        lane=Lane.MEDIA,
        title=f"Prepare the search {search.name}",
        project=study.project,
    )
    return search


def prepare_search(*, search: Search) -> None:
    if not search.nodes.exists():
        if search.video is None:
            raise InputError("Its video has been deleted.")
        with open_video_reader(search.video) as reader:
            pictures = [reader.frame(number) for number in search.video_frames]
        root = cut_root(pictures, search.x, search.y, search.extent, search.side, search.greyscale)
        add_node(search=search, frames=root, stimulus=search.root)
    start_search(search=search)


@transaction.atomic
def start_search(*, search: Search) -> None:
    unstarted = (Search.Status.PREPARING, Search.Status.FAILED)
    row = Search.objects.filter(pk=search.pk, status__in=unstarted)
    row.update(status=Search.Status.RUNNING, error="")
    replan(search_id=search.pk)


def fail_search(*, search_id: int, error: str) -> None:
    preparing = Search.objects.filter(pk=search_id, status=Search.Status.PREPARING)
    preparing.update(status=Search.Status.FAILED, error=error)


def pause_search(*, search: Search) -> None:
    _move(search, Search.Status.RUNNING, Search.Status.PAUSED)


@transaction.atomic
def resume_search(*, search: Search) -> None:
    _move(search, Search.Status.PAUSED, Search.Status.RUNNING)
    replan(search_id=search.pk)


def _move(search: Search, old: str, new: str) -> None:
    if not Search.objects.filter(pk=search.pk, status__in=[old, new]).update(status=new):
        raise ConflictError(f"The search is {search.status}, not {old}.")
    search.status = new


@transaction.atomic
def delete_search(*, search: Search) -> None:
    """For one that was set up wrongly. Its probes and its confirmation go with it.

    Once anybody has seen one of them, it can only be paused.
    """
    if Exposure.objects.filter(node__search__in=[search, *search.follow_ups.all()]).exists():
        raise ConflictError(
            "People have seen this search's clips, so it is kept. Pause it instead."
        )
    if search.kind == Search.Kind.CONFIRMATION and search.source_id:
        Node.objects.filter(search=search.source_id).update(confirmation="")
        replan(search_id=search.source_id)
    search.delete()


@transaction.atomic
def prune_node(*, node: Node, pruned: bool = True) -> None:
    """Send nobody more to this node, and search no further below it."""
    Node.objects.filter(pk=node.pk).update(pruned=pruned, quota=0)
    replan(search_id=node.search_id)


@transaction.atomic
def extend_node(*, node: Node, extended: bool = True) -> None:
    """Search below this node too, although the strategy would not."""
    if node.search.kind != Search.Kind.REDUCTION:
        raise ConflictError("Only the nodes of a search can be extended.")
    Node.objects.filter(pk=node.pk).update(extended=extended, pruned=False)
    replan(search_id=node.search_id)
