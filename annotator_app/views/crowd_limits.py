"""Limits, errors and JSON for the routes that need no sign-in.

A class behind one address, or everyone behind a tunnel, looks like one client. So only arrivals
are counted by address, generously, and all that follows is counted by the person's own token.
"""

import io
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from rest_framework.exceptions import APIException

from annotator_app.api.errors import handle_exception
from annotator_app.api.wire import JsonParser, JsonRenderer
from annotator_app.core.errors import LimitError, UserError
from annotator_app.services.limits import limit_rate
from annotator_app.views.base import View, client_address

ARRIVALS_A_MINUTE = 1_200
REQUESTS_A_MINUTE = 6_000  # An editor that plays a clip fetches every frame.


def limit_arrivals(request: HttpRequest) -> None:
    """By link as well as address, so that nobody without the link can use the allowance up."""
    limit_rate(f"arrivals:{request.path}:{client_address(request)}", most=ARRIVALS_A_MINUTE)


def limit_requests(token: str) -> None:
    limit_rate(f"participant:{token}", most=REQUESTS_A_MINUTE)


def telling_participants(view: View) -> View:
    """Show a refusal on a page of the view's own, which a provider's frame is allowed to hold."""

    @wraps(view)
    def answer(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        try:
            return view(request, *args, **kwargs)
        except UserError as error:
            page = render(request, "crowds/refused.html", {"message": error}, status=error.status)
            if wait := error.details.get("retry_after"):
                page["Retry-After"] = wait
            return page

    return answer


def in_json(view: Callable[..., Any]) -> Callable[..., HttpResponse]:
    """Send the view's data, or its refusal, as JSON."""

    @wraps(view)
    def answer(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        try:
            result = view(request, **kwargs)
        except (UserError, APIException, Http404) as error:
            result = handle_exception(error, {})
        if isinstance(result, HttpResponse):
            return result
        return HttpResponse(JsonRenderer().render(result), content_type="application/json")

    return answer


def json_body(request: HttpRequest, most_bytes: int = 16_000) -> dict[str, Any]:
    if len(data := request.read(most_bytes + 1)) > most_bytes:
        raise LimitError("That is too much to send at once.")
    return JsonParser().parse(io.BytesIO(data))
