"""Making an annotation batch: cutting videos into tasks, with gold and practice among them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django.db import transaction

from annotator_app.core.agreement import spread
from annotator_app.core.errors import InputError
from annotator_app.core.labels import Labelling, frames_to_label, wire
from annotator_app.core.labels.checks import check_frames
from annotator_app.core.segments import outlines_on, segments, tracks_within
from annotator_app.models.annotations import Status
from annotator_app.models.batches import Batch, CrowdTask
from annotator_app.models.projects import Project
from annotator_app.models.studies import Study
from annotator_app.models.videos import Video, VideoStatus
from annotator_app.selectors.annotations import accepted_in, has_annotation, labellings
from annotator_app.services.studies import create_study

Role = CrowdTask.Role
CONTEXT_FRAMES = 30
"""Shown on either side of the frames to outline, since an action cannot be told from a still."""

CONSENT = (
    "You will mark who does what in short videos, for research. We store what you draw and how "
    "long it took, under a pseudonym.\n\nTaking part is voluntary and you may stop at any time. "
    "To have your data erased, contact the researcher who invited you."
)
DEBRIEF = "Your work helps to teach and test programs that recognise actors and actions in video."
INSTRUCTIONS: dict[str, str] = {
    Batch.Mode.OUTLINES: "On each marked frame, draw closely around every actor that is on the "
    "list. Choose what it is and what it is doing: play the clip to see. Use the same actor on "
    "the next marked frame, rather than a new one.",
    Batch.Mode.TRACKS: "Draw a tight box around every actor that is on the list, and choose what "
    "it is and what it is doing. Play on, and correct the box whenever it drifts. Mark the frame "
    "on which the actor leaves the picture.",
}


@transaction.atomic
def create_batch(
    *,
    project: Project,
    name: str,
    videos: Sequence[int] = (),
    frames: Mapping[int, Sequence[int]] | None = None,
    gold_videos: Sequence[int] = (),
    practice_video: int | None = None,
    instructions: str = "",
    **settings: Any,
) -> Batch:
    """Without `videos`, every video that has no accepted labels. `frames` is by video id."""
    batch = Batch(**settings)
    if 2 * batch.overlap_frames > batch.segment_frames:
        raise InputError("Segments can overlap by at most half their length.")
    if practice_video in gold_videos:
        raise InputError("The practice video cannot be a gold video too: workers would know it.")
    batch.study = create_study(
        project=project,
        name=name,
        kind=Study.Kind.ANNOTATION,
        consent=CONSENT,
        instructions=instructions or INSTRUCTIONS[batch.mode],
        debrief=DEBRIEF,
    )
    batch.save()
    known = [*gold_videos, practice_video]
    tasks = [
        task
        for video in _videos_to_label(project, videos)
        if video.pk not in known
        for task in _tasks_on(batch, video, (frames or {}).get(video.pk))
    ]
    if not tasks:
        raise InputError("There is no video to label. Add some, or choose ones that have labels.")
    if strays := set(frames or {}) - {task.video_id for task in tasks if task.frames}:
        raise InputError(f"Frames are given for video {min(strays)}, which is not to be outlined.")
    tasks += _answered_tasks(batch, gold_videos, Role.GOLD)
    tasks += _answered_tasks(batch, [practice_video] if practice_video else [], Role.PRACTICE)[:1]
    CrowdTask.objects.bulk_create(tasks, batch_size=500)
    return batch


def _videos_to_label(project: Project, ids: Sequence[int]) -> list[Video]:
    ready = project.videos.filter(status=VideoStatus.READY).only("frame_count", "project")
    if not ids:
        return list(ready.exclude(has_annotation(status=Status.ACCEPTED)).order_by("pk"))
    found = ready.in_bulk(ids)
    if missing := [pk for pk in ids if pk not in found]:
        raise InputError(f"This project has no ready video with the id {missing[0]}.")
    return list(found.values())


def _tasks_on(batch: Batch, video: Video, frames: Sequence[int] | None) -> Iterator[CrowdTask]:
    if batch.mode == Batch.Mode.TRACKS:
        for first, last in segments(video.frame_count, batch.segment_frames, batch.overlap_frames):
            yield CrowdTask(batch=batch, video=video, first=first, last=last)
        return
    chosen = sorted(set(frames or frames_to_label(video.frame_count)))
    if frames:
        with wire.reading(f"Video {video.pk}"):
            check_frames(chosen, video)
    first = max(chosen[0] - CONTEXT_FRAMES, 0)
    last = min(chosen[-1] + CONTEXT_FRAMES, video.frame_count - 1)
    yield CrowdTask(batch=batch, video=video, first=first, last=last, frames=chosen)


def _answered_tasks(batch: Batch, ids: Sequence[int], role: CrowdTask.Role) -> list[CrowdTask]:
    """Tasks whose answer is the video's accepted annotation, cut just as real tasks are."""
    project, tasks = batch.study.project, []
    for annotation, labelling in labellings(accepted_in(project).filter(video__in=ids)):
        complete = labelling.complete_frames(project.taxonomy)
        is_tracked = all(len(track.boxes) for track in labelling.tracks)
        if not (is_tracked if batch.mode == Batch.Mode.TRACKS else complete):
            continue
        for task in _tasks_on(batch, annotation.video, spread(complete, 5)):
            if (answer := within_task(labelling, task)).tracks:
                task.role, task.answer = role, wire.write_labelling(answer)
                tasks.append(task)
    if missing := sorted(set(ids) - {task.video_id for task in tasks}):
        raise InputError(
            f"Video {missing[0]} cannot be {role}: it needs accepted {batch.mode} in this project."
        )
    return tasks


def within_task(labelling: Labelling, task: CrowdTask) -> Labelling:
    """The part of a labelling that the task asks for."""
    if task.frames:
        return outlines_on(labelling, task.frames)
    return tracks_within(labelling, (task.first, task.last), task.video.frame_count)
