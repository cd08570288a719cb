"""What every response has in common."""

import logging
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponsePermanentRedirect
from django.http.response import HttpResponseBase
from django.middleware.common import CommonMiddleware
from django.shortcuts import render

from annotator_app.api.errors import error_response
from annotator_app.core.errors import UserError
from annotator_app.services.limits import TooOftenError, limit_rate
from annotator_app.services.outages import outage
from annotator_app.views.base import client_address, content_policy

log = logging.getLogger(__name__)


class Middleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        return self.get_response(request)


class RequestRate(Middleware):
    """A ceiling for each address, high enough for a whole class that shares one."""

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        try:
            limit_rate(f"requests from {client_address(request)}", most=settings.REQUESTS_A_MINUTE)
        except TooOftenError as error:
            return error_response(error.status, error.code, str(error), error.details)
        return self.get_response(request)


class BrowserGuards(Middleware):
    """The strict policy, unless the view has set its own. Cookies from HTTPS stay on HTTPS."""

    policy = content_policy()

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        response.headers.setdefault("Content-Security-Policy", self.policy)
        if request.is_secure():
            for cookie in response.cookies.values():
                cookie["secure"] = True
        return response


class ErrorPages(Middleware):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, UserError):
            return render(request, "error.html", {"message": str(error)}, status=error.status)
        if not (cause := outage(error)):
            return None
        log.error("%s %s", cause, error)
        message = f"{cause} Try again shortly."
        if request.path.startswith("/api/"):
            response = error_response(503, "unavailable", message)
        else:
            response = render(None, "error.html", {"message": message}, status=503)
        response["Retry-After"] = 2
        return response


class MissingSlash(CommonMiddleware):
    """Adds the slash with a 308. After a 301, clients repeat a POST as a GET, and see success."""

    class Redirect(HttpResponsePermanentRedirect):
        status_code = 308

    response_redirect_class = Redirect
