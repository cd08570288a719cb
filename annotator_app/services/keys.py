"""Every process of an installation must have the same two keys."""

import logging
import os

from django.conf import settings
from django.db import connection
from django.utils.crypto import salted_hmac

from annotator_app.core.errors import ConflictError
from annotator_app.core.wording import counted
from annotator_app.models.keys import KeyCheck
from annotator_app.models.visits import Participant
from annotator_app.selectors.lost_secrets import lost_secrets

log = logging.getLogger(__name__)


def require_same_keys() -> None:
    known, _ = KeyCheck.objects.get_or_create(
        pk=1, defaults={"digest": _digest(settings.SECRET_KEY)}
    )
    _require_secret_key(known)
    _require_vault_key(known)


def adopt_vault_key() -> None:
    KeyCheck.objects.update(vault_digest=_digest(settings.VAULT_KEY))


def _require_secret_key(known: KeyCheck) -> None:
    """Participants are known by a keyed hash, so the key may change only until one has come."""
    digest = _digest(settings.SECRET_KEY)
    if known.digest == digest:
        return
    if _is_made_up("PRAXINO_SECRET_KEY") or Participant.objects.exists():
        raise ConflictError(
            "This data was written under another secret key. Set PRAXINO_SECRET_KEY to that one: "
            "it is the file secret_key in the first data folder, and in every backup. If it is "
            f"lost for good, empty the table {KeyCheck._meta.db_table}; returning participants "
            "will then look new."
        )
    KeyCheck.objects.update(digest=digest)


def _require_vault_key(known: KeyCheck) -> None:
    """It may change at any time. What the old one sealed is then asked for again.

    Until that is done the old key stays on record, since the new one may be a slip of the hand.
    """
    if known.vault_digest == _digest(settings.VAULT_KEY):
        return
    if known.vault_digest and _is_made_up("PRAXINO_VAULT_KEY"):
        raise ConflictError(
            "This data was written under another vault key. Set PRAXINO_VAULT_KEY to that one: "
            "it is the file vault_key in the first data folder. If it is lost, set a new one "
            "everywhere, and enter the providers' credentials again."
        )
    if lost := len(list(lost_secrets())):
        log.warning(
            "This data was written under another vault key, so %s cannot be read, and what needs "
            "them waits. Set PRAXINO_VAULT_KEY to that key. If it is lost, the Recruiting and "
            "Webhooks pages ask for them again.",
            counted(lost, "stored secret"),
        )
    else:
        adopt_vault_key()


def _is_made_up(variable: str) -> bool:
    """Whether this may be a second machine, which has made a key of its own."""
    return connection.vendor == "postgresql" and not os.environ.get(variable)


def _digest(key: str) -> str:
    return salted_hmac("key check", "", secret=key, algorithm="sha256").hexdigest()
