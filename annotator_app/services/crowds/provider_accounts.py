"""Connecting a project to its account with Prolific or MTurk."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.urls import reverse
from django.utils import timezone

from annotator_app.core.errors import ConflictError, ForbiddenError, UserError
from annotator_app.models.projects import Project
from annotator_app.models.recruiting import ProviderAccount
from annotator_app.models.users import User
from annotator_app.recruiters.base import PaidRecruiter, ProviderError, RefusedError
from annotator_app.selectors.recruiting import crowd_of


class ProviderFailedError(UserError):
    code = "provider_failed"
    status = 409


@contextmanager
def telling_the_user() -> Iterator[None]:
    try:
        yield
    except ProviderError as error:
        raise ProviderFailedError(str(error)) from None


def connect_account(*, project: Project, user: User, **fields: Any) -> ProviderAccount:
    """Store credentials, once the provider has accepted them."""
    if (fields.get("endpoint") or fields.get("worker_site")) and not user.is_superuser:
        raise ForbiddenError("Only the installation's owner can point it at another endpoint.")
    account = ProviderAccount(project=project, **fields)
    with telling_the_user():
        read_wallet(account, crowd_of(account))
    return account


def replace_credentials(*, account: ProviderAccount, secret: str, key_id: str = "") -> None:
    account.secret, account.key_id = secret, key_id or account.key_id
    with telling_the_user():
        read_wallet(account, crowd_of(account))
    account.hook_url = ""  # So that the webhooks' secret is fetched again.
    account.save(update_fields=["sealed_secret", "key_id", "hook_url"])
    account.campaigns.exclude(due_at=None).update(due_at=timezone.now())


def remove_account(*, account: ProviderAccount) -> None:
    if account.campaigns.exists():
        raise ConflictError("A study uses this account, and needs it to pay and to reconcile.")
    account.delete()


def screeners_of(*, account: ProviderAccount) -> list[dict[str, Any]]:
    with telling_the_user():
        return crowd_of(account).screeners()


def read_wallet(account: ProviderAccount, crowd: PaidRecruiter) -> None:
    wallet = crowd.wallet()
    account.currency, account.balance = wallet.currency, wallet.available
    account.fee_rate, account.fee_slack = wallet.fees.rate, wallet.fees.slack
    fields = ["currency", "balance", "fee_rate", "fee_slack"]
    account.save(update_fields=fields if account.pk else None)


def subscribe(account: ProviderAccount, crowd: PaidRecruiter) -> None:
    """Ask for webhooks, once for each public address. Polling is enough without them."""
    url = settings.PUBLIC_URL + reverse("crowd-hook", args=[account.hook_key])
    if account.hook_url != url:
        try:
            account.hook_secret = crowd.subscribe(url)
        except RefusedError:
            account.hook_secret = ""
        account.hook_url = url
        account.save(update_fields=["hook_url", "sealed_hook_secret"])
