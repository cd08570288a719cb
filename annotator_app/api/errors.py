"""The one shape of an error: {"error": {"code", "message", "details"}}."""

from collections.abc import Iterator
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse
from rest_framework import exceptions

from annotator_app.api.wire import JsonRenderer
from annotator_app.core.errors import UserError

CODES = {400: "invalid", 401: "not_signed_in", 403: "forbidden", 429: "too_often"}


def error_response(status: int, code: str, message: str, details: Any = None) -> HttpResponse:
    body = {"error": {"code": code, "message": message, "details": details or {}}}
    text = JsonRenderer().render(body)
    response = HttpResponse(text, status=status, content_type="application/json")
    if status == 401:
        response["WWW-Authenticate"] = "Token"
    if status == 429 and details:
        response["Retry-After"] = details["retry_after"]
    return response


def handle_exception(error: Exception, context: dict[str, Any]) -> HttpResponse | None:
    match error:
        case UserError():
            message = str(error).encode(errors="replace").decode()
            return error_response(error.status, error.code, message, error.details)
        case Http404():
            return error_response(
                404, "not_found", "There is nothing here that you have access to."
            )
        case PermissionDenied():
            return error_response(403, "forbidden", "You may not do this.")
        case exceptions.NotAuthenticated():
            message = "Sign in, or send the header “Authorization: Token YOUR_TOKEN”."
            return error_response(401, "not_signed_in", message)
        case exceptions.ValidationError():
            details = error.detail if isinstance(error.detail, dict) else None
            return error_response(400, "invalid", " ".join(_sentences(error.detail)), details)
        case exceptions.APIException():
            code = CODES.get(error.status_code, error.default_code)
            return error_response(error.status_code, code, str(error.detail))
    return None


def _sentences(detail: Any, place: str = "") -> Iterator[str]:
    if isinstance(detail, dict):
        for key, inner in detail.items():
            yield from _sentences(inner, place if key == "non_field_errors" else f"{place}{key}: ")
    elif isinstance(detail, list):
        for inner in detail:
            yield from _sentences(inner, place)
    else:
        yield f"{place}{detail}"
