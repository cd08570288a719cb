"""Request rates, counted by each web process for itself."""

import hashlib
import time

from django.core.cache import cache

from annotator_app.core.errors import UserError


class TooOftenError(UserError):
    code = "too_often"
    status = 429


def limit_rate(key: str, *, most: int, seconds: int = 60) -> None:
    """Count one use of `key`, and refuse it if the window has had `most` already."""
    window, elapsed = divmod(int(time.time()), seconds)
    name = f"rate:{hashlib.sha256(key.encode(errors='replace')).hexdigest()}:{window}"
    cache.add(name, 0, 2 * seconds)
    if cache.incr(name) > most:
        wait = seconds - elapsed
        raise TooOftenError(
            f"Too many requests. Try again in {wait} seconds.", {"retry_after": wait}
        )
