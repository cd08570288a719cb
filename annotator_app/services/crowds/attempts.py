"""A worker's way through a batch: practice, then real tasks with a gold one among them."""

import secrets
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from annotator_app.core.errors import ConflictError, InputError
from annotator_app.core.labels import Labelling, wire
from annotator_app.models.annotations import Annotation, AuthorKind
from annotator_app.models.batches import Attempt, Batch, CrowdTask
from annotator_app.models.studies import Study
from annotator_app.models.visits import Visit
from annotator_app.selectors.annotations import labelling_of
from annotator_app.selectors.batches import attempts_of, tasks_of, unfinished_tasks
from annotator_app.services.crowds.batches import within_task
from annotator_app.services.crowds.deliveries import deliver_soon, score
from annotator_app.services.labelling.annotations import create_annotation, require_valid_labels
from annotator_app.services.labelling.edits import apply_edit
from annotator_app.services.studies.visits import finish_visit

State, Role = Attempt.State, CrowdTask.Role
HELD_FOR = timedelta(minutes=30)
"""After a worker's last edit. Then their tasks go to others too, though they may still finish."""


def current_attempt(visit: Visit) -> Attempt | None:
    waiting = visit.attempts.filter(state=State.WORKING, task__video__deleted_at=None)
    return waiting.select_related("task__video__project", "draft").order_by("position").first()


@transaction.atomic
def next_attempt(*, visit: Visit) -> Attempt | None:
    """The task to show, with a draft to draw in. With none left, the visit is finished."""
    batch = Batch.objects.select_for_update().get(study=visit.study_id)
    if not visit.attempts.exists():
        _deal(batch, visit)
    attempt = current_attempt(visit)
    if not attempt:
        _finish(batch, visit)
    elif not attempt.draft:
        attempt.draft = create_annotation(
            video=attempt.task.video,
            labelling=Labelling(),
            author_kind=AuthorKind.CROWD,
            author_name=visit.participant.pseudonym,
        )
        attempt.save(update_fields=["draft"])
    return attempt


def _deal(batch: Batch, visit: Visit) -> None:
    """Give out all of a visit's tasks at once, so that the gold one looks like the rest."""
    if visit.study.status != Study.Status.LIVE:
        return
    earlier = attempts_of(batch).filter(participant=visit.participant_id)
    met = earlier.values("task")
    free = unfinished_tasks(batch).filter(places__gt=0).exclude(pk__in=met).order_by("pk")
    tasks = list(free.values_list("pk", flat=True)[: batch.tasks_per_visit])
    if not tasks:
        return
    never_done = earlier.filter(task__role=Role.GOLD, state=State.WORKING)  # So it can come again.
    Annotation.objects.filter(pk__in=never_done.values("draft")).delete()
    never_done.delete()
    if gold := list(tasks_of(batch, Role.GOLD).exclude(pk__in=met).values_list("pk", flat=True)):
        tasks.insert(secrets.randbelow(len(tasks) + 1), secrets.choice(gold))
    practice = tasks_of(batch, Role.PRACTICE).exclude(pk__in=met).values_list("pk", flat=True)
    theirs = {"visit": visit, "participant_id": visit.participant_id}
    Attempt.objects.bulk_create(
        Attempt(task_id=pk, position=position, expires_at=timezone.now() + HELD_FOR, **theirs)
        for position, pk in enumerate([*practice, *tasks], 1)
    )
    Visit.objects.filter(pk=visit.pk).update(shown=len(tasks))


def draft_of(attempt: Attempt) -> Annotation:
    if not attempt.draft:
        raise ConflictError("This task is not open. Reload the page.")
    attempt.draft.video = attempt.task.video
    return attempt.draft


def edit_attempt(*, attempt: Attempt, edit: dict[str, Any]) -> int:
    frames = range(attempt.task.first, attempt.task.last + 1)
    version = apply_edit(annotation=draft_of(attempt), edit=edit, frames=frames)
    if attempt.expires_at < timezone.now() + HELD_FOR * 0.9:
        _keep_places(attempt)
    return version


def note_failed_load(*, attempt: Attempt) -> None:
    Attempt.objects.filter(pk=attempt.pk).update(failed_loads=F("failed_loads") + 1)


def _keep_places(attempt: Attempt) -> None:
    Attempt.objects.filter(visit=attempt.visit_id).update(expires_at=timezone.now() + HELD_FOR)
    Visit.objects.filter(pk=attempt.visit_id).update(seen_at=timezone.now())


@transaction.atomic
def hand_in(*, attempt: Attempt) -> None:
    """Keep the task's labels and drop the draft. After the last task, the visit is finished."""
    batch = Batch.objects.select_for_update().get(pk=attempt.task.batch_id)
    if not Attempt.objects.filter(pk=attempt.pk, state=State.WORKING).exists():
        return
    task, draft = attempt.task, draft_of(attempt)
    drawn = labelling_of(draft)
    labelling = within_task(drawn, task)
    _require_whole(labelling, task, drawn.labelled_frames)
    attempt.state, attempt.labels = State.HANDED_IN, wire.write_labelling(labelling)
    if task.answer:
        attempt.gold_score = score(labelling, wire.read_labelling(task.answer), task)
    attempt.save(update_fields=["state", "labels", "gold_score"])
    draft.delete()
    _keep_places(attempt)
    if not current_attempt(attempt.visit):
        _finish(batch, attempt.visit)


def _require_whole(labelling: Labelling, task: CrowdTask, complete: list[int]) -> None:
    taxonomy = task.video.project.taxonomy
    require_valid_labels(labelling, taxonomy)
    for frame in task.frames:
        if gap := labelling.gap_on(frame, taxonomy):
            raise InputError(f"On frame {frame}, {gap}.")
        if frame not in complete and not labelling.instances(frame, taxonomy):
            raise InputError(
                f"Frame {frame} has no outline. Draw its actors, or mark it complete if empty."
            )


def _finish(batch: Batch, visit: Visit) -> None:
    _judge(batch, visit.pk)
    finish_visit(visit=visit)


def _judge(batch: Batch, visit_id: int) -> None:
    """A visit's work counts if its worker passed their latest gold task. It is paid either way.

    That may be an earlier visit's, since nobody does a gold task twice. Someone who left before
    theirs may come back and pass it.
    """
    theirs = Attempt.objects.filter(visit=visit_id)
    tested = attempts_of(batch).filter(participant__visits=visit_id, task__role=Role.GOLD)
    scores = tested.exclude(gold_score=None).order_by("pk").values_list("gold_score", flat=True)
    gold = scores.last()
    unchecked = Q(state=State.DOUBTED, gold_score=None, is_delivered=False)
    fresh = theirs.filter(Q(state=State.HANDED_IN) | unchecked, task__role=Role.WORK)
    is_doubted = (
        tasks_of(batch, Role.GOLD).exists() if gold is None else gold < batch.least_gold_score
    )
    if not is_doubted:
        CrowdTask.objects.filter(pk__in=fresh.values("task")).update(counted=F("counted") + 1)
    if fresh.update(state=State.DOUBTED if is_doubted else State.COUNTED, gold_score=gold):
        deliver_soon(batch)


def judge_abandoned_visits() -> None:
    """What someone handed in before they left is reviewed, and counts if they had passed gold."""
    left = Attempt.objects.filter(
        is_delivered=False,
        state=State.HANDED_IN,
        task__role=Role.WORK,
        expires_at__lt=timezone.now(),
    )
    for batch_id, visit_id in left.values_list("task__batch", "visit").distinct():
        with transaction.atomic():
            _judge(Batch.objects.select_for_update().get(pk=batch_id), visit_id)
