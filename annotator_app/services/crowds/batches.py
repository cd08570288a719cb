"""Making an annotation batch: cutting videos into tasks, with gold and practice among them."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from django.db import transaction

from annotator_app.core.agreement import spread
from annotator_app.core.errors import InputError
from annotator_app.core.labels import Labelling, frames_to_label, wire
from annotator_app.core.labels.checks import check_frames
from annotator_app.core.segments import outlines_on, segments, tracks_within
from annotator_app.models.annotations import Status
from annotator_app.models.batches import Batch, CrowdTask
from annotator_app.models.bulk import insert_rows, json_text
from annotator_app.models.projects import Project
from annotator_app.models.studies import Study
from annotator_app.models.videos import Video, VideoStatus
from annotator_app.selectors.annotations import accepted_in, has_annotation, labellings
from annotator_app.services.studies.studies import create_study

Role = CrowdTask.Role
GOLD_VIDEOS, MOST_TRIED = 10, 200
"""When none are named: how many are chosen, and how many are looked at to find them."""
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


class Cut(NamedTuple):
    """The part of a video that one task covers."""

    first: int
    last: int
    frames: list[int]


@transaction.atomic
def create_batch(
    *,
    project: Project,
    name: str,
    videos: Sequence[int] = (),
    frames: Mapping[int, Sequence[int]] | None = None,
    gold_videos: Sequence[int] = (),
    practice_video: int | None = None,
    without_gold: bool = False,
    instructions: str = "",
    **settings: Any,
) -> Batch:
    """Without `videos`, every video that has no accepted labels. `frames` is by video id.

    Gold and practice videos that are not named are chosen from those with accepted labels.
    """
    batch = Batch(**settings)
    if 2 * batch.overlap_frames > batch.segment_frames:
        raise InputError("Segments can overlap by at most half their length.")
    if practice_video in gold_videos:
        raise InputError("The practice video cannot be a gold video too: workers would know it.")
    if without_gold and gold_videos:
        raise InputError("Choose gold videos or go without gold, not both.")
    batch.study = create_study(
        project=project,
        name=name,
        kind=Study.Kind.ANNOTATION,
        consent=CONSENT,
        instructions=instructions or INSTRUCTIONS[batch.mode],
        debrief=DEBRIEF,
    )
    batch.save()
    counts = _frame_counts(project, videos)
    for known in (*gold_videos, practice_video):
        counts.pop(known or 0, None)
    if not counts:
        raise InputError("There is no video to label. Add some, or choose ones that have labels.")
    chosen = _checked_frames(batch, counts, frames or {})
    practice_videos = [practice_video] if practice_video else []
    answered = _answered_tasks(batch, counts, gold_videos, practice_videos, without_gold)
    work = (
        (pk, cut.first, cut.last, json_text(cut.frames))
        for pk, count in counts.items()
        for cut in _cuts(batch, count, chosen.get(pk))
    )
    insert_rows(CrowdTask(batch=batch), "video first last frames", work)
    CrowdTask.objects.bulk_create(answered, batch_size=500)
    return batch


def _frame_counts(project: Project, ids: Sequence[int]) -> dict[int, int]:
    """Of the videos to label, by id."""
    ready = project.videos.filter(status=VideoStatus.READY).order_by("pk")
    if not ids:
        ready = ready.exclude(has_annotation(status=Status.ACCEPTED))
    counts = dict(ready.values_list("pk", "frame_count"))
    if missing := [pk for pk in ids if pk not in counts]:
        raise InputError(f"This project has no ready video with the id {missing[0]}.")
    return {pk: counts[pk] for pk in sorted(ids)} if ids else counts


def _checked_frames(
    batch: Batch, counts: Mapping[int, int], frames: Mapping[int, Sequence[int]]
) -> dict[int, list[int]]:
    chosen = {pk: sorted({*frames[pk]}) for pk in sorted(frames)}
    for pk, numbers in chosen.items():
        if pk not in counts or batch.mode == Batch.Mode.TRACKS:
            raise InputError(f"Frames are given for video {pk}, which is not to be outlined.")
        with wire.reading(f"Video {pk}"):
            check_frames(numbers, Video(frame_count=counts[pk]))
    return chosen


def _cuts(batch: Batch, frame_count: int, frames: list[int] | None) -> list[Cut]:
    """A video's tasks."""
    if batch.mode == Batch.Mode.TRACKS:
        spans = segments(frame_count, batch.segment_frames, batch.overlap_frames)
        return [Cut(first, last, []) for first, last in spans]
    frames = frames or frames_to_label(frame_count)
    first, last = frames[0] - CONTEXT_FRAMES, frames[-1] + CONTEXT_FRAMES
    return [Cut(max(first, 0), min(last, frame_count - 1), frames)]


def _answered_tasks(
    batch: Batch,
    work: Iterable[int],
    gold_videos: Sequence[int],
    practice_videos: Sequence[int],
    without_gold: bool,
) -> list[CrowdTask]:
    """The gold tasks and the practice task. With only one video to choose, gold gets it."""
    gold = _named_answers(batch, gold_videos, Role.GOLD)
    practice = _named_answers(batch, practice_videos, Role.PRACTICE)
    spare = _spare_answers(batch, but={*work, *gold_videos, *practice_videos})
    needs_gold = not (gold or without_gold)
    if needs_gold and not (gold := list(islice(spare, 1))):
        raise InputError(
            f"Nothing could check the workers: gold tasks need a video with accepted {batch.mode}. "
            "Label one yourself, or choose to go without gold."
        )
    practice = practice or list(islice(spare, 1))
    if needs_gold:
        gold += islice(spare, GOLD_VIDEOS - 1)
    answered = [task for tasks in gold for task in tasks]
    for first, *_ in practice:
        first.role = Role.PRACTICE
        answered.append(first)
    return answered


def _named_answers(batch: Batch, ids: Sequence[int], role: str) -> list[list[CrowdTask]]:
    found = list(_answers(batch, ids))
    if missing := sorted(set(ids) - {tasks[0].video_id for tasks in found}):
        raise InputError(
            f"Video {missing[0]} cannot be {role}: it needs accepted {batch.mode} in this project."
        )
    return found


def _spare_answers(batch: Batch, *, but: set[int]) -> Iterator[list[CrowdTask]]:
    """From all over the project, since neighbouring videos tend to show the same action."""
    labelled = accepted_in(batch.study.project).values_list("video", flat=True)
    ids = [pk for pk in labelled if pk not in but]
    for pk in random.sample(ids, min(len(ids), MOST_TRIED)):
        yield from _answers(batch, [pk])


def _answers(batch: Batch, ids: Sequence[int]) -> Iterator[list[CrowdTask]]:
    """Gold tasks on each video whose accepted labels suit the batch, cut just as real tasks are."""
    project = batch.study.project
    for annotation, labelling in labellings(accepted_in(project).filter(video__in=ids)):
        complete, tasks = labelling.complete_frames(project.taxonomy), []
        is_tracked = all(len(track.boxes) for track in labelling.tracks)
        if not (is_tracked if batch.mode == Batch.Mode.TRACKS else complete):
            continue
        for cut in _cuts(batch, annotation.video.frame_count, spread(complete, 5)):
            task = CrowdTask(batch=batch, video=annotation.video, role=Role.GOLD, **cut._asdict())
            if (answer := within_task(labelling, task)).tracks:
                task.answer = wire.write_labelling(answer)
                tasks.append(task)
        if tasks:
            yield tasks


def within_task(labelling: Labelling, task: CrowdTask) -> Labelling:
    """The part of a labelling that the task asks for."""
    if task.frames:
        return outlines_on(labelling, task.frames)
    return tracks_within(labelling, (task.first, task.last), task.video.frame_count)
