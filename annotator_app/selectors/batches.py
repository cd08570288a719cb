"""How far an annotation batch has got, and how many more people it can use."""

from typing import Any

from django.db.models import Count, F, Max, Min, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotator_app.core.money import divide_up
from annotator_app.models.batches import Attempt, Batch, CrowdTask
from annotator_app.models.studies import Study
from annotator_app.selectors.studies import Demand

State, Role = Attempt.State, CrowdTask.Role


def tasks_of(batch: Batch, role: str = Role.WORK) -> QuerySet[CrowdTask]:
    return batch.tasks.filter(role=role, video__deleted_at=None)


def attempts_of(batch: Batch) -> QuerySet[Attempt]:
    return Attempt.objects.filter(task__batch=batch)


def unfinished_tasks(batch: Batch) -> QuerySet[Any]:
    """Each with `places`: how many more people could be given it now."""
    holding = Q(state=State.HANDED_IN) | Q(state=State.WORKING, expires_at__gt=timezone.now())
    held = Attempt.objects.filter(holding, task=OuterRef("pk")).values("task")
    taken = Coalesce(Subquery(held.annotate(count=Count("pk")).values("count")), 0)
    short = tasks_of(batch).filter(counted__lt=batch.redundancy)
    return short.annotate(places=batch.redundancy - F("counted") - taken)


def _people_for(batch: Batch, places: int, most_on_one_task: int) -> int:
    """Nobody does a task twice, so one task's places need as many people."""
    return max(divide_up(places, batch.tasks_per_visit), most_on_one_task)


def demand(study: Study) -> Demand:
    tasks = unfinished_tasks(study.batch)
    free = tasks.filter(places__gt=0).aggregate(
        all=Sum("places", default=0), most=Max("places", default=0)
    )
    people = _people_for(study.batch, free["all"], free["most"])
    finished = not people and not tasks.exists()
    return Demand(people=people, waiting_answers=0, held_by_grading=False, finished=finished)


def expected_visits(study: Study) -> int:
    """The people still needed."""
    short = study.batch.redundancy - F("counted")
    places = unfinished_tasks(study.batch).aggregate(
        all=Sum(short, default=0), most=Max(short, default=0)
    )
    return _people_for(study.batch, places["all"], places["most"])


def videos_to_deliver(batch: Batch, *, unfinished_too: bool) -> list[int]:
    """Those with judged work that the review queue has not had."""
    judged = attempts_of(batch).filter(state__in=[State.COUNTED, State.DOUBTED], is_delivered=False)
    tasks = tasks_of(batch).filter(video__in=judged.values("task__video"))
    videos = tasks.values("video").annotate(least=Min("counted")).order_by("video")
    ready = videos if unfinished_too else videos.filter(least__gte=batch.redundancy)
    return [row["video"] for row in ready]


def progress(batch: Batch) -> dict[str, Any]:
    is_work = Q(role=Role.WORK)
    tasks = batch.tasks.filter(video__deleted_at=None).aggregate(
        videos=Count("video", filter=is_work, distinct=True),
        tasks=Count("pk", filter=is_work),
        tasks_done=Count("pk", filter=is_work & Q(counted__gte=batch.redundancy)),
        gold_tasks=Count("pk", filter=Q(role=Role.GOLD)),
        practice_tasks=Count("pk", filter=Q(role=Role.PRACTICE)),
    )
    work = attempts_of(batch).filter(task__role=Role.WORK)
    return tasks | work.aggregate(
        handed_in=Count("pk", filter=~Q(state=State.WORKING)),
        doubted=Count("pk", filter=Q(state=State.DOUBTED)),
        delivered=Count("pk", filter=Q(is_delivered=True)),
        workers=Count("participant", distinct=True),
    )


def answered_videos(batch: Batch) -> list[dict[str, Any]]:
    """The videos that workers see besides the batch's own, each with its `role`."""
    tasks = batch.tasks.filter(video__deleted_at=None).exclude(role=Role.WORK)
    rows = tasks.values("role", "video", name=F("video__name")).distinct()
    return [dict(row) for row in rows.order_by("role", "video")]


def workers_of(batch: Batch) -> QuerySet[Attempt, Any]:
    """Each worker's handed-in tasks and gold score, latest first."""
    done = attempts_of(batch).exclude(state=State.WORKING)
    is_work = Q(task__role=Role.WORK)
    workers = done.values(name=F("participant__pseudonym")).annotate(
        tasks=Count("pk", filter=is_work),
        gold=Min("gold_score", filter=is_work),
        failures=Sum("failed_loads"),
        latest=Max("pk"),
    )
    return workers.order_by("-latest")
