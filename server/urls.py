"""Every address. A module of `api` or `views` declares its own."""

import sys

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import URLPattern, include, path

from annotator_app import api, views
from annotator_app.api.errors import error_response
from annotator_app.discovery import modules_of
from annotator_app.services.outages import outage


def _patterns(package: object) -> list[URLPattern]:
    return [url for module in modules_of(package) for url in getattr(module, "urlpatterns", [])]


urlpatterns = [
    path("api/v1/", include((_patterns(api), "api"))),
    path("", include(_patterns(views))),
]


def _problem(request: HttpRequest, status: int, code: str, message: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return error_response(status, code, message)
    return render(
        request if status < 500 else None, "error.html", {"message": message}, status=status
    )


def handler400(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = "The request is malformed, too large, or for a host name that is not this server's."
    return _problem(request, 400, "invalid", message)


def handler404(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _problem(request, 404, "not_found", "There is nothing here that you have access to.")


def handler500(request: HttpRequest) -> HttpResponse:
    if cause := outage(sys.exception()):  # Before the view, as when a session is looked up.
        return _problem(request, 503, "unavailable", f"{cause} Try again shortly.")
    return _problem(request, 500, "server_error", "Something went wrong. The server's log has why.")
