"""Rate limits and error pages for the routes that need no sign-in.

A class behind one address, or everyone behind a tunnel, looks like one client. So only arrivals
are counted by address, generously, and all that follows is counted by the person's own token.
"""

from functools import wraps
from typing import Any

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import render

from annotator_app.core.errors import UserError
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
