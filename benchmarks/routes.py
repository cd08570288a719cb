"""Every address that the server answers, read from its URL table, so that none is forgotten."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.urls import URLPattern, URLResolver, get_resolver

PLACE = re.compile(r"<(?:\w+:)?(\w+)>")
METHODS = ("get", "post", "put", "patch", "delete")


@dataclass(frozen=True)
class Route:
    template: str  # As OpenAPI writes it: /api/v1/videos/{video_id}/
    methods: tuple[str, ...]  # A page does not say which it takes, so it has them all.

    @property
    def names(self) -> list[str]:
        return re.findall(r"{(\w+)}", self.template)

    @property
    def is_api(self) -> bool:
        return self.template.startswith("/api/v1/")

    def path(self, values: Mapping[str, Any]) -> str:
        return self.template.format_map(values)


def routes() -> list[Route]:
    return list(_walk(get_resolver().url_patterns, "/"))


def _walk(patterns: Sequence[URLPattern | URLResolver], prefix: str) -> Iterator[Route]:
    for entry in patterns:
        template = prefix + PLACE.sub(r"{\1}", str(entry.pattern))
        if isinstance(entry, URLResolver):
            yield from _walk(entry.url_patterns, template)
        else:
            view = getattr(entry.callback, "cls", None)
            yield Route(template, tuple(m for m in METHODS if not view or hasattr(view, m)))
