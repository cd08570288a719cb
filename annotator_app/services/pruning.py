"""Forgetting what has served its purpose."""

import shutil
import time
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotator_app.models.jobs import Job, Lane
from annotator_app.models.webhooks import WebhookMessage
from annotator_app.services.studies import dry_runs
from annotator_app.services.turns import turn

KEPT_FOR = timedelta(days=30)
ASSIST_KEPT_FOR = timedelta(hours=1)  # Their results are large, and the editor has taken them.
SCRATCH_KEPT_FOR = timedelta(days=1)
AT_ONCE = 500  # Other writers wait for no longer than this many take.


def prune_rows() -> None:
    now = timezone.now()
    old = Q(ended_at__lt=now - KEPT_FOR) | Q(ended_at__lt=now - ASSIST_KEPT_FOR, lane=Lane.ASSIST)
    _delete(Job.objects.filter(old).exclude(kind=dry_runs.KIND))  # A dry run is its job's result.
    _delete(WebhookMessage.objects.filter(created_at__lt=now - KEPT_FOR))
    _delete(Session.objects.filter(expire_date__lt=now))


def _delete(rows: QuerySet[Any]) -> None:
    while batch := list(rows.values_list("pk", flat=True)[:AT_ONCE]):
        with turn():
            rows.filter(pk__in=batch).only("pk").delete()


def prune_scratch() -> None:
    """Delete what killed processes left on this machine. Work in progress changes its files."""
    stale = time.time() - SCRATCH_KEPT_FOR.total_seconds()
    for entry in settings.SCRATCH.iterdir():
        with suppress(OSError):  # Its owner has just finished with it.
            if all(path.lstat().st_mtime < stale for path in (entry, *entry.rglob("*"))):
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
