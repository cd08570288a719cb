"""Visit every address of the site, on the data of `everything`."""

import re
import socket

from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator_app.api.schema import openapi_schema
from annotator_app.models.annotations import Annotation
from annotator_app.models.batches import Attempt
from annotator_app.models.recruiting import Campaign
from annotator_app.models.searches import Node

WORDS = {"number": 0, "format_name": "cvat", "figure": "pairs", "kind": "svg", "name": "ranks"}


def stay_offline(monkeypatch):
    """Calls that would contact a provider or a webhook find nobody there, and open no socket."""

    def refuse(*args, **kwargs):
        raise ConnectionRefusedError

    monkeypatch.setattr(socket, "create_connection", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)


def values_in(project):
    """For each name in an address, a value that leads into this project."""
    values = dict(WORDS)
    for table in apps.get_app_config("annotator_app").get_models():
        if hasattr(table, "PROJECT"):
            rows = table._default_manager.filter(**{table.PROJECT or "pk": project.pk})
            name = re.sub(r"(?<!^)([A-Z])", r"_\1", table.__name__).lower()
            values[f"{name}_id"] = rows.order_by("pk").values_list("pk", flat=True).first()
    reviewed = Annotation.objects.filter(video__project=project, comments__isnull=False).first()
    if reviewed:
        values |= {"annotation_id": reviewed.pk, "video_id": reviewed.video_id}
        values["source"] = f"annotation-{reviewed.pk}"
    if node := Node.objects.filter(search__study__project=project, result="minimal").first():
        values |= {
            "node_id": node.pk,
            "search_id": node.search_id,
            "study_id": node.search.study_id,
        }
    return values


def secrets_in(project):
    """What the addresses of participants hold in place of a sign-in."""
    campaign = Campaign.objects.exclude(account=None).get(study__project=project)
    attempt = Attempt.objects.filter(visit__study__project=project).earliest("pk")
    return {
        "key": campaign.key,
        "link_key": project.studies.earliest("pk").link_key,
        "token": attempt.visit.token,
        "position": attempt.position,
        "secret": "unknown",
    }


def paths_of(route, values, project):
    """A study's address is visited for the paid study too, and the bin's for what is in it."""
    paths = [route.path(values)]
    if "study_id" in route.names:
        paid = project.studies.filter(campaign__account__isnull=False)
        paths += [route.path(values | {"study_id": study.pk}) for study in paid]
    if "/bin/videos/{" in route.template:
        binned = project.videos.model.with_binned.filter(project=project).exclude(deleted_at=None)
        paths += [route.path({"video_id": video.pk}) for video in binned]
    return paths


def example_of(route, method, values, *, whole=False):
    """A query and a body that fit the schema: what is required or, if `whole`, every field."""
    operation = openapi_schema()["paths"].get(route.template, {}).get(method, {})
    query = {
        field["name"]: _example(field["schema"], field["name"], values, whole)
        for field in operation.get("parameters", [])
        if field["in"] == "query" and (whole or field.get("required"))
    }
    kinds = operation.get("requestBody", {}).get("content", {})
    body = next((_example(kind["schema"], "", values, whole) for kind in kinds.values()), {})
    return query, body if isinstance(body, dict) else {}


def _example(schema, name, values, whole):
    if "$ref" in schema:
        schema = openapi_schema()["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    match schema:
        case {"allOf": [first, *_]} | {"oneOf": [first, *_]}:
            return _example(first, name, values, whole)
        case {"enum": [first, *_]} | {"default": int() | float() as first}:
            return first
        case {"format": "binary"}:
            return SimpleUploadedFile("a.zip", b"PK")
        case {"properties": fields}:
            names = fields if whole else schema.get("required", [])
            return {name: _example(fields[name], name, values, whole) for name in names}
        case {"type": "array"}:
            return [_example(schema["items"], name, values, whole)] * schema.get("minItems", 1)
        case {"type": "integer" | "number"}:
            return values.get(f"{name.removesuffix('s')}_id") or max(schema.get("minimum", 1), 1)
        case {"type": "string"}:
            return {"actor": "dog", "action": "running"}.get(name, "1")
        case {"type": "boolean"}:
            return False
    return {}


def content_of(response):
    return b"".join(response.streaming_content) if response.streaming else response.content
