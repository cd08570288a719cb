"""Errors whose message is written for the user. Pages, the API and the command line show it."""

from typing import Any


class UserError(Exception):
    """Something that the user can put right. `details` reach API clients as JSON."""

    code = "invalid"
    status = 400

    def __init__(self, message: str, details: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.details = details or {}


class InputError(UserError):
    """A value or a file cannot be used."""


class LimitError(InputError):
    """The input is past a stated limit."""

    code = "too_large"
    status = 413


class ConflictError(UserError):
    """The request is well formed, but the stored state does not allow it."""

    code = "conflict"
    status = 409


class ForbiddenError(UserError):
    """The user's role does not allow it."""

    code = "forbidden"
    status = 403
