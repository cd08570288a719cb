"""Prolific's wire: one attempt a call, its error shapes, its paging and its signatures."""

import base64
import hashlib
import hmac
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any

from annotator_app.recruiters import base
from annotator_app.recruiters.base import BusyError, OutcomeUnknownError, RefusedError

if TYPE_CHECKING:
    import httpx


class NotFoundError(RefusedError):
    """Prolific has no such thing."""


@cache
def shared_client() -> "httpx.Client":
    """One pool of connections for the process. It holds no credentials and keeps no cookies."""
    from http.cookiejar import CookieJar, DefaultCookiePolicy

    import httpx

    return httpx.Client(cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])))


def is_signed(secret: str, headers: Mapping[str, str], body: bytes) -> bool:
    """A webhook's signature is base64(HMAC-SHA256(secret, timestamp + body))."""
    signed = headers.get("X-Prolific-Request-Timestamp", "").encode() + body
    expected = base64.b64encode(hmac.digest(secret.encode(), signed, hashlib.sha256))
    given = headers.get("X-Prolific-Request-Signature", "").encode()
    return bool(secret) and hmac.compare_digest(expected, given)


def _words(detail: Any) -> str:
    """An error's detail is a string, a list, or a map from field to messages."""
    if isinstance(detail, dict):
        return "; ".join(f"{name}: {_words(value)}" for name, value in detail.items())
    return " ".join(map(_words, detail)) if isinstance(detail, list) else str(detail)


def _reason(response: "httpx.Response") -> str:
    try:
        body = response.json()
        error = body.get("error", body)
        return _words(error.get("detail") or error.get("message") or error)
    except (ValueError, AttributeError):
        return f"status {response.status_code}"


@dataclass(frozen=True)
class ProlificApi:
    endpoint: str
    token: str = field(repr=False)
    timeout: float = base.TIMEOUT_SECONDS

    def send(self, method: str, path: str, body: Any = None, **query: Any) -> "httpx.Response":
        import httpx

        base.require_secret(self.token)
        try:
            response = shared_client().request(
                method,
                f"{self.endpoint.rstrip('/')}/{path}",
                params=query,
                json=body,
                headers={"Authorization": f"Token {self.token}"},
                timeout=self.timeout,
            )
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout):
            raise BusyError("Prolific cannot be reached.") from None
        except httpx.HTTPError:
            raise OutcomeUnknownError("Prolific did not answer.") from None
        if response.is_success:
            return response
        if response.status_code == 429:
            raise BusyError("Prolific asks us to slow down.")
        if not response.is_client_error or response.status_code == 408:
            raise OutcomeUnknownError(f"Prolific failed with status {response.status_code}.")
        refusal = NotFoundError if response.status_code == 404 else RefusedError
        raise refusal(base.without([self.token], f"Prolific refused: {_reason(response)}"))

    def json(self, method: str, path: str, body: Any = None, **query: Any) -> Any:
        try:
            return self.send(method, path, body, **query).json()
        except ValueError:
            raise OutcomeUnknownError("Prolific's answer could not be read.") from None

    def rows(self, path: str, **query: Any) -> Iterator[dict[str, Any]]:
        """Every row of a list. Pages are asked for by number, so the token stays on one host."""
        number = 1
        while True:
            page = self.json("GET", path, page=number, page_size=100, **query)
            yield from page["results"]
            if not (page.get("_links", {}).get("next") or {}).get("href"):
                return
            number += 1
