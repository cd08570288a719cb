"""Jobs that keep paid campaigns and annotation batches moving."""

from django.utils import timezone

from annotator_app.models.batches import Attempt, Batch
from annotator_app.models.jobs import Lane
from annotator_app.models.recruiting import Campaign, ProviderAccount
from annotator_app.models.studies import Study
from annotator_app.services.crowds import deliveries, steering
from annotator_app.services.crowds.attempts import judge_abandoned_visits
from annotator_app.services.crowds.recruiting import steer_soon
from annotator_app.services.jobs import enqueue
from annotator_app.services.studies.lost_exposures import recall_workers
from worker_tasks.runner import RunningJob


def tick(job: RunningJob) -> None:
    """The timer. It alone is enough: webhooks and buttons only bring a turn forward."""
    for account in ProviderAccount.objects.filter(recall_at__lte=timezone.now()):
        args, key = {"account_id": account.pk}, f"crowds.recall:{account.pk}"
        enqueue(kind="crowds.recall", args=args, lane=Lane.STUDIES, key=key, keep=False)
    for pk in Campaign.objects.filter(due_at__lte=timezone.now()).values_list("pk", flat=True):
        steer_soon(pk)
    judge_abandoned_visits()
    judged = [Attempt.State.COUNTED, Attempt.State.DOUBTED]
    waiting = Attempt.objects.filter(
        is_delivered=False, state__in=judged, task__video__deleted_at=None
    )
    closed = Batch.objects.filter(study__status=Study.Status.CLOSED)
    for batch in closed.filter(pk__in=waiting.values("task__batch")):
        deliveries.deliver_soon(batch)


def steer(job: RunningJob, *, campaign_id: int) -> None:
    steering.steer(campaign_id)


def recall(job: RunningJob, *, account_id: int) -> None:
    for account in ProviderAccount.objects.filter(pk=account_id, recall_at__lte=timezone.now()):
        recall_workers(account=account)


def deliver(job: RunningJob, *, batch_id: int, unfinished_too: bool = False) -> dict[str, int]:
    batch = Batch.objects.select_related("study").filter(pk=batch_id).first()
    if not batch:
        return {"videos": 0}
    count = deliveries.deliver(batch=batch, unfinished_too=unfinished_too, progress=job.progress)
    return {"videos": count}
