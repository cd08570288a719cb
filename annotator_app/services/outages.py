"""Failures that are nobody's mistake and that pass: the same work will succeed later."""

import errno

from django.db import InterfaceError, OperationalError

from annotator_app.storage import StoreError


def outage(error: BaseException | None) -> str:
    """The cause in words, or nothing if the error is of another kind."""
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The server's disk is full."
    if isinstance(error, StoreError):
        return "The file store does not answer, or refuses."
    if isinstance(error, OperationalError | InterfaceError):
        return "The database is busy, out of reach, or on a full disk."
    return ""
