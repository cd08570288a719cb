"""What pages share. Every page needs a signed-in user unless it is marked `public`."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Page
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.views.decorators.csrf import csrf_exempt

from annotator_app.models.projects import Project, Role, at_least
from annotator_app.models.users import User
from annotator_app.selectors.access import role_of
from annotator_app.selectors.paging import Paginator

View = Callable[..., HttpResponseBase]

POLICY = {
    "default-src": "'self'",
    "img-src": "'self' blob: data:",
    "object-src": "'none'",
    "base-uri": "'none'",
    "form-action": "'self'",
    "frame-ancestors": "'none'",
}


def content_policy(**changes: str) -> str:
    """The Content-Security-Policy header. `form_action="..."` replaces that directive."""
    directives = POLICY | {name.replace("_", "-"): value for name, value in changes.items()}
    return "; ".join(f"{name} {value}" for name, value in directives.items())


def public(view: View) -> View:
    """For a route whose address carries its own secret: no sign-in, no cookies, any frame."""

    @wraps(view)
    def answer(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        response = view(request, *args, **kwargs)
        response.headers.setdefault("Content-Security-Policy", content_policy(frame_ancestors="*"))
        response.headers.setdefault("Cache-Control", "no-store")
        response.headers.setdefault("Referrer-Policy", "no-referrer")
        response.xframe_options_exempt = True  # type: ignore[attr-defined]
        return response

    return login_not_required(csrf_exempt(answer))


def user_of(request: HttpRequest) -> User:
    return cast(User, request.user)


def client_address(request: HttpRequest) -> str:
    """Behind a trusted proxy, the web server has put the client's own address here."""
    return request.META.get("REMOTE_ADDR", "")


def page_of(request: HttpRequest, rows: Any, size: int) -> "Page[Any]":
    """The page that `?page=` names, or else the nearest that exists."""
    return Paginator(rows, size).get_page(request.GET.get("page"))


def number_in(request: HttpRequest, name: str) -> int | None:
    """A whole number from the query, if it is given as one that a database can hold."""
    text = request.GET.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 18 else None


def project_page(
    request: HttpRequest, project: Project, tab: str, template: str, **context: Any
) -> HttpResponse:
    """A page under the project's tabs. Templates get `project`, and `can.annotator` and so on."""
    role = getattr(project, "my_role", None) or role_of(user_of(request), project.pk)
    can = {needed: at_least(role, needed) for needed in Role.values}
    return render(request, template, {"project": project, "tab": tab, "can": can, **context})
