"""The figures that whoever runs a server should watch."""

from collections.abc import Iterable, Iterator
from typing import Any

from django.db.models import Count, Min
from django.utils import timezone

from annotator_app.models.jobs import ACTIVE, Job, Lane
from annotator_app.models.recruiting import Campaign
from annotator_app.models.studies import Study
from annotator_app.models.webhooks import WebhookMessage


def gauges() -> Iterator[tuple[str, str, list[str], Iterable[tuple[Any, ...]]]]:
    """Each one's name, meaning and labels, and its rows: the labels' values, then the figure."""
    jobs = Job.objects.values_list("lane", "status").annotate(Count("pk"))
    yield "jobs", "Jobs that are on record.", ["lane", "status"], jobs

    now = timezone.now()
    due = Job.objects.filter(status__in=ACTIVE, due_at__lte=now)
    since = dict(due.values_list("lane").annotate(Min("due_at")))
    waits = [(lane, (now - since.get(lane, now)).total_seconds()) for lane in Lane.values]
    yield "job_wait_seconds", "How long the oldest due job has waited.", ["lane"], waits

    studies = Study.objects.values_list("status").annotate(Count("pk"))
    yield "studies", "Studies.", ["status"], studies

    stuck = Campaign.objects.exclude(problem="", is_held=False).count()
    yield "campaigns_in_trouble", "Paid studies with a problem, or on hold.", [], [(stuck,)]

    owed = WebhookMessage.objects.filter(delivered_at=None).count()
    yield "webhook_messages_owed", "Messages that no receiver has taken yet.", [], [(owed,)]
