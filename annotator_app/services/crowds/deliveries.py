"""Turning a batch's judged attempts into annotations for the review queue.

A video with a redundancy of three gives three annotations. In each segment the attempts are
ranked, and the first annotation is stitched from the best of each, the second from the next.
"""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations, zip_longest
from statistics import fmean

from django.db import transaction

from annotator_app.core.agreement import MAX_FRAMES, agreement, spread
from annotator_app.core.labels import Labelling, wire
from annotator_app.core.segments import stitch
from annotator_app.models.annotations import Annotation, AuthorKind, Status
from annotator_app.models.batches import Attempt, Batch, CrowdTask
from annotator_app.models.jobs import Job, Lane
from annotator_app.models.studies import Study
from annotator_app.models.users import User
from annotator_app.selectors.batches import attempts_of, demand, tasks_of, videos_to_deliver
from annotator_app.services.jobs import Progress, enqueue, no_progress
from annotator_app.services.labelling.annotations import store_annotations
from annotator_app.services.studies.studies import set_study_status

State = Attempt.State


@dataclass
class Piece:
    attempt: Attempt
    labelling: Labelling
    agreements: list[float]

    @property
    def rank(self) -> tuple[bool, float, float]:
        is_doubted = self.attempt.state == State.DOUBTED
        return is_doubted, -fmean(self.agreements or [0]), -(self.attempt.gold_score or 0)


def score(first: Labelling, second: Labelling, task: CrowdTask) -> float:
    frames = task.frames or spread(range(task.first, task.last + 1), MAX_FRAMES)
    return agreement(first, second, task.video, frames).score


def deliver_soon(batch: Batch) -> None:
    args, key = {"batch_id": batch.pk}, f"crowds.deliver:{batch.pk}"
    enqueue(kind="crowds.deliver", args=args, lane=Lane.MEDIA, key=key, keep=False)


def request_delivery(*, batch: Batch, user: User) -> Job:
    """Have all work so far sent to review, without waiting for the rest of each video."""
    return enqueue(
        kind="crowds.deliver",
        args={"batch_id": batch.pk, "unfinished_too": True},
        lane=Lane.MEDIA,
        title=f"Send the work of “{batch.study.name}” to review",
        project=batch.study.project,
        user=user,
    )


def deliver(*, batch: Batch, unfinished_too: bool = False, progress: Progress = no_progress) -> int:
    """Deliver each video whose tasks are all done, and close the batch when all are."""
    study = batch.study
    is_over = study.status == Study.Status.CLOSED
    videos = videos_to_deliver(batch, unfinished_too=unfinished_too or is_over)
    for done, video_id in enumerate(videos):
        progress(done / len(videos))
        _deliver_video(batch, video_id)
    if not is_over and demand(study).finished:
        set_study_status(study=study, status=Study.Status.CLOSED)
    return len(videos)


def _deliver_video(batch: Batch, video_id: int) -> None:
    tasks = list(tasks_of(batch).filter(video=video_id).select_related("video").order_by("first"))
    judged = attempts_of(batch).filter(task__in=tasks, state__in=[State.COUNTED, State.DOUBTED])
    by_task = defaultdict(list)
    for attempt in judged.select_related("participant"):
        by_task[attempt.task_id].append(attempt)
    layers = list(zip_longest(*(_ranked(task, by_task[task.pk]) for task in tasks)))
    pairs = [_annotation(tasks, layer) for layer in layers]
    ids = [piece.attempt.pk for layer in layers for piece in layer if piece]
    with transaction.atomic():
        undelivered = Attempt.objects.filter(pk__in=ids, is_delivered=False)
        if undelivered.update(is_delivered=True) == len(ids):
            store_annotations(pairs=pairs)
        else:
            transaction.set_rollback(True)  # Another worker has delivered some meanwhile.


def _ranked(task: CrowdTask, attempts: list[Attempt]) -> list[Piece]:
    """The undelivered attempts, best first, each scored against the others that count."""
    pieces = [Piece(attempt, wire.read_labelling(attempt.labels or {}), []) for attempt in attempts]
    for first, second in combinations(pieces, 2):
        value = score(first.labelling, second.labelling, task)
        for piece, other in (first, second), (second, first):
            if other.attempt.state == State.COUNTED:
                piece.agreements.append(value)
    return sorted((p for p in pieces if not p.attempt.is_delivered), key=lambda p: p.rank)


def _annotation(
    tasks: list[CrowdTask], layer: tuple[Piece | None, ...]
) -> tuple[Annotation, Labelling]:
    video, pieces = tasks[0].video, [piece for piece in layer if piece]
    labelling = pieces[0].labelling
    if len(tasks) > 1:
        parts = [piece.labelling if piece else Labelling() for piece in layer]
        spans = [(task.first, task.last) for task in tasks]
        labelling = stitch(list(zip(spans, parts, strict=True)), video.frame_count)
    figures = {
        "agreement": [fmean(piece.agreements) for piece in pieces if piece.agreements],
        "gold": [p.attempt.gold_score for p in pieces if p.attempt.gold_score is not None],
        "coverage": [len(pieces) / len(tasks)] if len(pieces) < len(tasks) else [],
    }
    names = list(dict.fromkeys(piece.attempt.participant.pseudonym for piece in pieces))
    annotation = Annotation(
        video=video,
        status=Status.SUBMITTED,
        author_kind=AuthorKind.CROWD,
        author_name=", ".join(names) if len(names) < 4 else f"{names[0]} and {len(names) - 1} more",
        scores={name: round(fmean(values), 3) for name, values in figures.items() if values},
    )
    return annotation, labelling
