"""Fixed lists of clips, such as the originals or hard negatives, each put to a panel."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from django.db import transaction

from annotator_app.core.errors import InputError, LimitError
from annotator_app.core.reduction import cut_root
from annotator_app.models.jobs import Lane
from annotator_app.models.searches import Search
from annotator_app.models.studies import Study
from annotator_app.models.videos import Video
from annotator_app.selectors.frames import open_video_reader
from annotator_app.services.jobs import Progress, enqueue, no_progress
from annotator_app.services.studies.grading import Lists
from annotator_app.services.studies.nodes import add_node
from annotator_app.services.studies.searches import check_source, new_search, start_search

MOST_FRAMES = 1_200
MOST_SHOWN = 240  # Of a longer clip, every second to fifth frame is shown, at the clip's speed.
WIDEST = 320  # Whole clips are brought down to this, the width of UCF101's.


def create_list(
    *,
    study: Study,
    name: str,
    action_type: str,
    words: Lists,
    clips: Iterable[tuple[str, np.ndarray]],
    **settings: Any,
) -> Search:
    """From (label, square frames) that are at hand."""
    with transaction.atomic():
        search = new_search(
            study=study,
            kind=Search.Kind.LIST,
            name=name,
            action_type=action_type,
            words=words,
            **settings,
        )
    for index, (label, frames) in enumerate(clips):
        add_node(search=search, frames=frames, key=str(index), label=label[:255])
    start_search(search=search)
    return search


@transaction.atomic
def create_list_of_videos(*, study: Study, clips: list[dict[str, Any]], **settings: Any) -> Search:
    """Each clip has a `video` id, and may have a `label`, `frames`, and `x`, `y` and `extent`."""
    videos = study.project.videos.in_bulk(clip["video"] for clip in clips)
    for clip in clips:
        if not (video := videos.get(clip["video"])):
            raise InputError(f"This project has no video {clip['video']}.")
        square = {name: clip[name] for name in ("x", "y", "extent") if name in clip}
        check_source(study=study, video=video, frames=clip.get("frames", ()), **square)
        if len(clip.get("frames") or range(video.frame_count)) > MOST_FRAMES:
            raise LimitError(f"{video.name} has over {MOST_FRAMES} frames. Trim it first.")
    search = new_search(study=study, kind=Search.Kind.LIST, **settings)
    enqueue(
        kind="studies.prepare_list",
        args={"search_id": search.pk, "clips": clips},
        lane=Lane.MEDIA,
        title=f"Prepare the list {search.name}",
        project=study.project,
    )
    return search


def prepare_list(
    *, search: Search, clips: list[dict[str, Any]], progress: Progress = no_progress
) -> None:
    done = set(search.nodes.values_list("key", flat=True))
    for index, clip in enumerate(clips):
        progress(index / len(clips))
        if str(index) in done:
            continue
        if not (video := Video.objects.filter(pk=clip["video"]).first()):
            raise InputError("One of its videos has been deleted.")
        frames, hz = _read(search, video, clip)
        label = clip.get("label") or video.name
        add_node(search=search, frames=frames, hz=hz, key=str(index), label=label)
    start_search(search=search)


def _read(search: Search, video: Video, clip: dict[str, Any]) -> tuple[np.ndarray, float]:
    """As recorded; or else a square, by default the largest in the middle, like any other node."""
    numbers = clip.get("frames") or range(video.frame_count)
    step = math.ceil(len(numbers) / MOST_SHOWN)
    numbers = numbers[::step]
    with open_video_reader(video) as reader:
        if search.as_recorded:
            size = video.scaled_size(WIDEST / max(video.width, video.height))
            return np.stack([reader.frame(n, size) for n in numbers]), reader.index.fps / step
        x, y, extent = (
            (clip["x"], clip["y"], clip["extent"]) if "x" in clip else video.middle_square
        )
        cut = (x, y, extent, min(extent, search.display_px), search.greyscale)
        squares = [cut_root([reader.frame(n)], *cut) for n in numbers]
        return np.concatenate(squares), search.rate_hz / step
