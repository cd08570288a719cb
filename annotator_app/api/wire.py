"""JSON in and out, and paging."""

from collections.abc import Iterable, Mapping
from typing import IO, Any

import orjson
from rest_framework.exceptions import ParseError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.pagination import PageNumberPagination
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.utils.encoders import JSONEncoder

from annotator_app.core.errors import LimitError
from annotator_app.selectors.paging import Paginator

MAX_JSON_BYTES = 128 * 2**20
OPTIONS = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS | orjson.OPT_UTC_Z


class JsonRenderer(BaseRenderer):
    media_type, format, charset = "application/json", "json", None

    def render(self, data: Any, *args: Any, **kwargs: Any) -> bytes:
        return b"" if data is None else orjson.dumps(data, JSONEncoder().default, OPTIONS)


class JsonParser(BaseParser):
    """Reads one JSON object."""

    media_type = "application/json"

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> dict[str, Any]:
        if (
            parser_context
            and int(parser_context["request"].META["CONTENT_LENGTH"]) > MAX_JSON_BYTES
        ):
            raise LimitError(f"A JSON body holds at most {MAX_JSON_BYTES // 2**20} MB.")
        try:
            data = orjson.loads(stream.read().removeprefix(b"\xef\xbb\xbf"))
        except orjson.JSONDecodeError as error:
            raise ParseError(f"The body is not JSON: {error}.") from error
        if not isinstance(data, dict):
            raise ParseError("The body must be a JSON object.")
        return data


class AlwaysJson(DefaultContentNegotiation):
    """Ignore Accept: a call that gives an image or a zip gives that, and its errors are JSON."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type


class Pages(PageNumberPagination):
    django_paginator_class = Paginator
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1_000
