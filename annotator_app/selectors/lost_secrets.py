"""The secrets that were sealed under another vault key, and what to do about each."""

from collections.abc import Iterator

from annotator_app.models.recruiting import ProviderAccount
from annotator_app.models.webhooks import Webhook


def lost_secrets() -> Iterator[str]:
    for account in ProviderAccount.objects.select_related("project"):
        if account.needs_credentials:
            yield (
                f"In “{account.project.name}”, enter the credentials of “{account.name}” again, "
                "on a study's Recruiting page."
            )
    for webhook in Webhook.objects.select_related("project").order_by("pk"):
        if webhook.needs_secret:
            yield (
                f"In “{webhook.project.name}”, make a new secret for the webhook to {webhook.url}, "
                "under Settings."
            )
