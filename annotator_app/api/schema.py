"""The OpenAPI description of this API."""

import re
from functools import cache
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app.api.base import ApiView

ERROR = {
    "type": "object",
    "properties": {
        "error": {
            "type": "object",
            "properties": {
                "code": {"type": "string"},
                "message": {"type": "string"},
                "details": {},
            },
        }
    },
}

#: The API page's headings, in the order of the work. A call goes under the last that it matches.
SUBJECTS = {
    "Projects and teams": r"",
    "Videos": r"videos|uploads",
    "Annotations and review": r"annotations|comments|revisions|review|consensus|assignments|-task",
    "The editor's tools": r"edits|geometry|tracking|outline|encodings",
    "Split, import and export": r"split|statistics|imports|export|downloads|formats",
    "Studies and searches": r"studies|searches|nodes|action-types",
    "Grading": r"phrases|rubrics|grader",
    "Results": r"summary|methods|rates|trials|nodes\.|stimuli|tree\.|family|dry-runs|published",
    "Crowds and money": r"recruiting|provider|batches|bonuses|submissions",
    "Baselines": r"baselines",
    "Models and people": r"comparisons|overlays|model",
    "Jobs and webhooks": r"jobs|webhooks",
    "The bin": r"/bin/",
}


@cache
def openapi_schema() -> dict[str, Any]:
    from drf_spectacular.generators import SchemaGenerator

    schema = SchemaGenerator().get_schema(public=True)
    schema["components"]["schemas"]["Error"] = ERROR
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
    schema["tags"] = [{"name": subject} for subject in SUBJECTS]
    for address, operations in schema["paths"].items():
        *_, subject = (name for name, words in SUBJECTS.items() if re.search(words, address))
        for operation in operations.values():
            operation["tags"] = [subject]
            explanation = " ".join(operation.get("description", "").split())
            operation["summary"], _, operation["description"] = explanation.partition(". ")
            operation["summary"] = operation["summary"].removesuffix(".")
            operation["responses"]["4XX"] = {"description": "What is wrong.", "content": content}
    return schema


class Schema(ApiView):
    @extend_schema(exclude=True)
    def get(self, request: Request) -> Response:
        """This API, as an OpenAPI 3 schema."""
        return Response(openapi_schema())


urlpatterns = [path("schema/", Schema.as_view(), name="schema")]
