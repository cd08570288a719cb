"""The pages and REST reads of a generated project, and the queries that each takes."""

from typing import Any

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from annotator_app.api.schema import openapi_schema
from annotator_app.models.annotations import Annotation
from annotator_app.models.batches import Batch
from annotator_app.models.projects import Project
from benchmarks.routes import routes

# What the schema's lists of choices do not cover: free text, and the pages' own filters.
MORE_QUERIES = {
    "/api/v1/projects/{project_id}/videos/": ["search=7", "actor=adult&action=climbing"],
    "/api/v1/projects/{project_id}/jobs/": ["kind=videos.copy"],
    "/projects/{project_id}/review/": ["status=accepted", "status=accepted&page=99999"],
    "/projects/{project_id}/next/": ["review"],
    "/projects/{project_id}/jobs/": ["status=failed", "page=99999"],
    "/studies/{study_id}/participants/": ["page=99999"],
    "/studies/{study_id}/recruiting/": ["page=99999"],
    "/baselines/{baseline_run_id}/": ["page=99999"],
}


def ids_in(project: Project) -> dict[str, int]:
    study = project.studies.get(kind="recognition")
    search = study.searches.latest("pk")
    annotation = Annotation.objects.filter(video__project=project).latest("pk")
    return {
        "project_id": project.pk,
        "video_id": annotation.video_id,
        "annotation_id": annotation.pk,
        "job_id": project.jobs.earliest("pk").pk,
        "baseline_run_id": project.baseline_runs.get().pk,
        "batch_id": Batch.objects.get(study__project=project).pk,
        "study_id": study.pk,
        "search_id": search.pk,
        "node_id": search.nodes.latest("pk").pk,
        "rubric_id": search.rubric_id or 0,
    }


def calls_in(project: Project) -> dict[str, str]:
    """Each read by name, with its path. A list is also read by each filter and on its last page."""
    ids, calls = ids_in(project), {}
    for route in routes():
        if "get" in route.methods and _is_timed(route.template) and set(route.names) <= set(ids):
            for query in ["", *_queries(route.template)]:
                suffix = f"?{query}" if query else ""
                calls[route.template + suffix] = route.path(ids) + suffix
    of_batch = {"study_id": project.studies.get(kind="annotation").pk}
    for template in ("/studies/{study_id}/", "/api/v1/studies/{study_id}/demand/"):
        calls[f"{template} of a batch"] = template.format_map(of_batch)
    return calls


def _is_timed(template: str) -> bool:
    """Downloads are measured apart, and the generated baseline run has no output."""
    is_output = "{baseline_run_id}/videos/{video_id}" in template
    return not (
        template.endswith((".csv", ".zip", "/frames/", "/sign-out/", "/metrics")) or is_output
    )


def _queries(template: str) -> list[str]:
    operation: dict[str, Any] = openapi_schema()["paths"].get(template, {}).get("get", {})
    queries = list(MORE_QUERIES.get(template, []))
    for parameter in operation.get("parameters", []):
        choices = ["last"] if parameter["name"] == "page" else parameter["schema"].get("enum", [])
        queries += [f"{parameter['name']}={choice}" for choice in choices if choice]
    return queries


def query_counts(project: Project) -> dict[str, int]:
    """Raises if a call fails."""
    client, counts = Client(SERVER_NAME="localhost"), {}
    client.force_login(project.memberships.get(role="owner").user)
    for name, path in calls_in(project).items():
        with CaptureQueriesContext(connection) as queries:
            response = client.get(path)
        if response.status_code >= 400:
            raise RuntimeError(f"{path} answered {response.status_code}: {response.content!r}")
        counts[name] = len(queries)
    return counts
