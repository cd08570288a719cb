"""Sending a webhook its messages: in order and at least once, from a job of its own."""

import hmac
import time

import orjson
from django.utils import timezone

from annotator_app.core import addresses
from annotator_app.core.errors import InputError
from annotator_app.models.jobs import Lane
from annotator_app.models.webhooks import Webhook, WebhookMessage
from annotator_app.services.jobs import enqueue

TIMEOUT_SECONDS = 5
TURN_SECONDS = 2  # Then other jobs get their turn.
LONGEST_PAUSE_SECONDS = 3_600


def send_soon(webhook: Webhook, delay: float = 0) -> None:
    enqueue(
        kind="webhooks.send",
        args={"webhook_id": webhook.pk},
        lane=Lane.MEDIA,
        key=f"webhooks.send:{webhook.pk}",
        delay=delay,
        keep=False,
    )


def send_owed(*, webhook: Webhook) -> None:
    """A message that is not taken holds up those after it, and is tried ever more seldom."""
    owed = webhook.messages.filter(delivered_at=None).order_by("pk")
    turn_ends = time.monotonic() + TURN_SECONDS
    while time.monotonic() < turn_ends:
        if not (message := owed.first()):
            return
        taken, outcome = _post(webhook, message)
        owed.filter(pk=message.pk).update(
            tries=message.tries + 1,
            outcome=outcome[:300],
            delivered_at=timezone.now() if taken else None,
        )
        if not taken:
            send_soon(webhook, min(5 * 2**message.tries, LONGEST_PAUSE_SECONDS))
            return
    send_soon(webhook)


def signature(secret: str, body: bytes, sent_at: int) -> str:
    """`t=TIME,v1=HMAC-SHA256(secret, "TIME." + body)`. The time lets a receiver refuse a replay."""
    digest = hmac.new(secret.encode(), b"%d.%b" % (sent_at, body), "sha256").hexdigest()
    return f"t={sent_at},v1={digest}"


def _post(webhook: Webhook, message: WebhookMessage) -> tuple[bool, str]:
    """No proxy is used, no redirect is followed, and the answer's body is never read."""
    import httpx

    if webhook.needs_secret:
        return False, "It waits for a new secret."
    url = httpx.URL(webhook.url)
    host = url.raw_host.decode()
    about = {"id": message.key, "event": message.event, "project": webhook.project_id}
    body = orjson.dumps(about | {"at": message.created_at, "data": message.data})
    headers = {
        "Host": url.netloc.decode(),
        "Content-Type": "application/json",
        "Praxino-Signature": signature(webhook.secret, body, int(time.time())),
    }
    try:
        target = url.copy_with(host=addresses.resolve(host, allow_private=webhook.allow_private))
        with (
            httpx.Client(timeout=TIMEOUT_SECONDS, trust_env=False) as client,
            client.stream(
                "POST", target, content=body, headers=headers, extensions={"sni_hostname": host}
            ) as answer,
        ):
            return answer.is_success, f"It answered {answer.status_code}."
    except InputError as error:
        return False, str(error)
    except httpx.HTTPError as error:
        return False, f"It did not answer ({type(error).__name__})."
