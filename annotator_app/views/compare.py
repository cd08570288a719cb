"""The two dashboards of models against people, and the side-by-side player."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import path

from annotator_app.core import pretrained
from annotator_app.core.comparison import layout
from annotator_app.core.nets import findings
from annotator_app.core.nets.catalogue import catalogue
from annotator_app.core.nets.charts import SPLITS, charts
from annotator_app.core.nets.wording import conclusions
from annotator_app.core.segmentation.classes import TASKS
from annotator_app.models.comparisons import Comparison, ModelRun
from annotator_app.models.projects import Project
from annotator_app.models.videos import Video
from annotator_app.selectors.access import get_for
from annotator_app.selectors.annotations import annotations_in
from annotator_app.selectors.model_material import studies_with_families
from annotator_app.selectors.overlays import sources_of
from annotator_app.selectors.reports import hard_negative_rates
from annotator_app.services.compare import model_runs
from annotator_app.views.base import page_of, project_page, user_of


def compare_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_for(user_of(request), Project, project_id)
    return _segmentation_page(request, project, project.comparisons.order_by("pk").last())


def comparison_page(request: HttpRequest, comparison_id: int) -> HttpResponse:
    comparison = get_for(user_of(request), Comparison, comparison_id)
    return _segmentation_page(request, comparison.project, comparison)


def _segmentation_page(
    request: HttpRequest, project: Project, report: Comparison | None
) -> HttpResponse:
    runs = project.baseline_runs.exclude(finished_at=None).defer("tables").order_by("-pk")[:10]
    context: dict[str, Any] = {"report": report, "runs": runs}
    context["earlier"] = project.comparisons.only("project", "created_at").order_by("-pk")[:10]
    if report and (result := report.result):
        rows = {str(row["id"]): row for row in result["rows"] if row["segmentation"]}
        task = request.GET.get("task") if request.GET.get("task") in TASKS else "pair"
        chosen = [rows[n] for n in request.GET.getlist("row")[:2] if n in rows]
        chosen = chosen or layout.usual_rows(result)
        finished = annotations_in(project).exclude(submitted_at=None, status="draft")
        context |= {
            "api": f"/api/v1/comparisons/{report.pk}",
            "charts": layout.overview(result),
            "tables": layout.tables(result),
            "matrices": [(row, layout.confusion(row, str(task))) for row in chosen],
            "segmented": rows.values(),
            "tasks": TASKS,
            "task": task,
            "stale": finished.filter(updated_at__gt=report.created_at).exists()
            or any(run.finished_at and run.finished_at > report.created_at for run in runs),
        }
    return project_page(request, project, "compare", "compare/segmentation.html", **context)


def player_page(request: HttpRequest, video_id: int) -> HttpResponse:
    video = get_for(user_of(request), Video, video_id)
    sources = sources_of(video)
    sides = [request.GET.get("left"), request.GET.get("right"), *sources, *sources]
    data = {
        "frames": f"/api/v1/videos/{video.pk}/frames/",
        "overlays": f"/api/v1/videos/{video.pk}/overlays/",
        "fps": video.fps,
        "pairs": {pair.id: [pair.name, pair.rgb] for pair in video.project.taxonomy.pairs},
    }
    context = {"video": video, "sources": sources, "data": data}
    context["sides"] = [side for side in sides if side in sources][:2]
    return project_page(request, video.project, "compare", "compare/player.html", **context)


def model_runs_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_for(user_of(request), Project, project_id)
    runs = project.modelruns.select_related("job", "study").order_by("-pk")
    context = {
        "page": page_of(request, runs, 30),
        "studies": studies_with_families(project),
        "models": catalogue(),
        "hint": "" if pretrained.extra_installed() else pretrained.INSTALL_HINT,
        "most_negatives": model_runs.MOST_NEGATIVES,
    }
    return project_page(request, project, "compare", "compare/model_runs.html", **context)


def model_run_page(request: HttpRequest, model_run_id: int) -> HttpResponse:
    run = get_for(user_of(request), ModelRun, model_run_id)
    context = {"report": run, "api": f"/api/v1/model-runs/{run.pk}"}
    extra: dict[str, Any] = {"entry": catalogue().get(run.model)}
    if result := run.result:
        detection, rates = result["detection"] or {}, hard_negative_rates(run)
        extra |= {
            "said": conclusions(result),
            "charts": {chart.name: chart for chart in charts(result, run.title)},
            "splits": [(SPLITS[k], split) for k, split in detection.get("splits", {}).items()],
            "hard": [(row, rates.get(row["clip"])) for row in detection.get("hard_negatives", [])],
            "rubric": {
                "words": model_runs.usual_words(run) or {"actions": [run.options["action"]]}
            },
            "cuts": [
                (cut, [drops[who][cut] for who in ("people", "model", "difference")])
                for cut in findings.CUTS
                if (drops := result["drops"])
            ],
        }
    return project_page(
        request, run.project, "compare", "compare/model_run.html", **context | extra
    )


urlpatterns = [
    path("projects/<int:project_id>/compare/", compare_page, name="compare"),
    path("comparisons/<int:comparison_id>/", comparison_page, name="comparison"),
    path("videos/<int:video_id>/side-by-side/", player_page, name="side-by-side"),
    path("projects/<int:project_id>/model-runs/", model_runs_page, name="model-runs"),
    path("model-runs/<int:model_run_id>/", model_run_page, name="model-run"),
]
