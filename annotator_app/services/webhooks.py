"""Webhooks, and the messages that events owe them."""

import re
import secrets
from collections.abc import Iterable, Sequence
from contextlib import suppress
from ipaddress import ip_address
from typing import Any

from django.db import transaction

from annotator_app.core import addresses
from annotator_app.core.errors import ForbiddenError, InputError, LimitError
from annotator_app.models.annotations import Annotation
from annotator_app.models.jobs import Job, Lane
from annotator_app.models.projects import Project
from annotator_app.models.searches import Search
from annotator_app.models.users import User
from annotator_app.models.webhooks import Event, Webhook, WebhookMessage
from annotator_app.services.webhook_sending import send_soon

MOST_WEBHOOKS = 10

Facts = dict[str, dict[str, Any]]  # Each event's data, by its key.


def create_webhook(
    *, project: Project, user: User, url: str, events: Iterable[str], allow_private: bool = False
) -> Webhook:
    """A name is looked up each time that it is called. A bare address is checked here as well."""
    import httpx

    if allow_private and not user.is_superuser:
        raise ForbiddenError("Only the installation's owner can allow a private address.")
    if project.webhooks.count() >= MOST_WEBHOOKS:
        raise LimitError(f"A project has at most {MOST_WEBHOOKS} webhooks.")
    host = ""
    with suppress(httpx.InvalidURL, ValueError):
        parts = httpx.URL(url)
        if re.match("https?://", url, re.IGNORECASE) and 0 <= (parts.port or 0) < 2**16:
            host = parts.host
    if not host:
        raise InputError("A webhook needs an address like https://example.org/hook.")
    with suppress(ValueError):
        literal = ip_address("127.0.0.1" if host == "localhost" else host)
        if not (allow_private or addresses.is_public(str(literal))):
            raise addresses.refusal(host)
    webhook = Webhook(project=project, url=url, events=sorted(events), allow_private=allow_private)
    webhook.secret = secrets.token_hex(32)
    webhook.save()
    return webhook


@transaction.atomic
def renew_secret(*, webhook: Webhook) -> None:
    """Messages that are owed go out under the new one."""
    webhook.secret = secrets.token_hex(32)
    webhook.save(update_fields=["sealed_secret"])
    send_soon(webhook)


def annotations_accepted(*, annotations: Sequence[Annotation]) -> None:
    for project_id in {annotation.video.project_id for annotation in annotations}:
        facts = {
            _fresh_key(): {"annotation": a.pk, "video": a.video_id, "version": a.version}
            for a in annotations
            if a.video.project_id == project_id
        }
        _announce(project_id, Event.ANNOTATION_ACCEPTED, facts)


def minimal_videos_found(*, search: Search, node_ids: Sequence[int]) -> None:
    where = {"study": search.study_id, "search": search.pk, "crowd": search.crowd}
    if facts := {f"node-{pk}": where | {"node": pk} for pk in node_ids}:
        _announce(search.study.project_id, Event.MINIMAL_VIDEO_FOUND, facts)


def job_finished(*, job: Job, status: str, result: Any = None, error: str = "") -> None:
    """Housekeeping and the editor's tools are nobody's news."""
    if job.project_id and job.lane != Lane.ASSIST and (job.keep or job.created_by_id):
        data = {"job": job.pk, "kind": job.kind, "title": job.title, "status": status}
        data |= {"result": result, "error": error}
        _announce(job.project_id, Event.JOB_FINISHED, {_fresh_key(): data})


@transaction.atomic
def ping(*, webhook: Webhook) -> None:
    """Send a test message now, after any that are owed."""
    _owe(webhook, "ping", {_fresh_key(): {}})


def _fresh_key() -> str:
    return secrets.token_hex(12)


def _announce(project_id: int, event: Event, facts: Facts) -> None:
    for webhook in Webhook.objects.filter(project=project_id):
        if event in webhook.events:
            _owe(webhook, event, facts)


def _owe(webhook: Webhook, event: str, facts: Facts) -> None:
    rows = (WebhookMessage(webhook=webhook, key=k, event=event, data=d) for k, d in facts.items())
    WebhookMessage.objects.bulk_create(rows, batch_size=500, ignore_conflicts=True)
    send_soon(webhook)
