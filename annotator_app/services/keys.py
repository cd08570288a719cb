"""Participants are known by a keyed hash, so under another key they would all look new."""

import os

from django.db import connection
from django.utils.crypto import salted_hmac

from annotator_app.core.errors import ConflictError
from annotator_app.models.keys import KeyCheck
from annotator_app.models.visits import Participant


def require_same_key() -> None:
    """The key may change until somebody has taken part, but no second machine makes one up."""
    digest = salted_hmac("key check", "", algorithm="sha256").hexdigest()
    known, _ = KeyCheck.objects.get_or_create(pk=1, defaults={"digest": digest})
    if known.digest == digest:
        return
    made_up = connection.vendor == "postgresql" and not os.environ.get("PRAXINO_SECRET_KEY")
    if made_up or Participant.objects.exists():
        raise ConflictError(
            "This data was written under another secret key. Set PRAXINO_SECRET_KEY to that one: "
            "it is the file secret_key in the first data folder, and in every backup. If it is "
            f"lost for good, empty the table {KeyCheck._meta.db_table}; returning participants "
            "will then look new."
        )
    KeyCheck.objects.update(digest=digest)
