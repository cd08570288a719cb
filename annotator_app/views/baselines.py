"""The Baselines pages: a project's runs, one run's tables, and its output over a video."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path

from annotator_app.core.errors import InputError
from annotator_app.core.formats.registry import FORMATS
from annotator_app.core.segmentation.catalogue import LONG_MODELS, MODELS, main_model
from annotator_app.core.segmentation.dataset import MAX_SHORT_FRAMES, Settings
from annotator_app.core.segmentation.label_maps import INVALID
from annotator_app.core.segmentation.layout import lay_out, remarks
from annotator_app.core.segmentation.overlays import NO_PAIR
from annotator_app.models.baselines import BaselineRun
from annotator_app.models.projects import Project
from annotator_app.selectors.access import get_for
from annotator_app.selectors.baselines import runs_of, segmented_videos
from annotator_app.services.compare.baseline_data import require_data
from annotator_app.views.base import page_of, project_page


def baselines(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_for(request.user, Project, project_id)
    page = page_of(request, runs_of(project), 20)
    runs = [(run, _headline(run)) for run in page]
    try:
        require_data(project, Settings())
        missing = ""
    except InputError as error:
        missing = str(error)
    return project_page(
        request,
        project,
        "baselines",
        "baselines/list.html",
        page=page,
        runs=runs,
        missing=missing,
        defaults=Settings(),
        max_short_frames=MAX_SHORT_FRAMES,
    )


def _headline(run: BaselineRun) -> dict[str, object] | None:
    scores = run.tables and run.tables["segmentation"]
    return scores["models"][main_model(long=False)] if scores else None


def run_page(request: HttpRequest, baseline_run_id: int) -> HttpResponse:
    run = get_for(request.user, BaselineRun.objects.select_related("project"), baseline_run_id)
    return project_page(
        request,
        run.project,
        "baselines",
        "baselines/run.html",
        run=run,
        tables=lay_out(run.tables) if run.tables else [],
        remarks=remarks(run.data, run.tables) if run.data else [],
        page=page_of(request, segmented_videos(run), 12),
        models=MODELS,
        main_model=main_model(long=False),
        formats=FORMATS.values(),
    )


def output_page(request: HttpRequest, baseline_run_id: int, video_id: int) -> HttpResponse:
    run = get_for(request.user, BaselineRun.objects.select_related("project"), baseline_run_id)
    row = get_object_or_404(segmented_videos(run), video=video_id)
    if not run.finished_at:
        raise Http404
    video = row.video
    pairs = {pair.id: [pair.name, pair.rgb] for pair in run.taxonomy.pairs}
    data = {
        "frames": f"/api/v1/videos/{video.pk}/frames/",
        "maps": f"/api/v1/baselines/{run.pk}/videos/{video.pk}/frames/",
        "fps": video.fps,
        "pairs": pairs | {INVALID: ["no valid pair", NO_PAIR]},
    }
    return project_page(
        request,
        run.project,
        "baselines",
        "baselines/output.html",
        run=run,
        video=video,
        data=data,
        models={key: MODELS[key] for key in (LONG_MODELS if row.long else MODELS)},
        main_model=main_model(row.long),
        formats=FORMATS.values(),
    )


urlpatterns = [
    path("projects/<int:project_id>/baselines/", baselines, name="baselines"),
    path("baselines/<int:baseline_run_id>/", run_page, name="baseline-run"),
    path(
        "baselines/<int:baseline_run_id>/videos/<int:video_id>/",
        output_page,
        name="baseline-output",
    ),
]
