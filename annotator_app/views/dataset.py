"""The page of a project's statistics and split."""

from django.http import HttpRequest, HttpResponse
from django.urls import path

from annotator_app.core.dataset_figures import HISTOGRAMS, pair_grid
from annotator_app.core.labels.labelling import LONG_FRAMES
from annotator_app.models.projects import Project
from annotator_app.selectors.access import get_for
from annotator_app.selectors.dataset import dataset_statistics
from annotator_app.views.base import project_page


def dataset(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_for(request.user, Project, project_id)
    statistics = dataset_statistics(project)
    histograms = {
        name: [
            {
                "along": along,
                "counted": counted,
                "bars": bars,
                "most": max(b["count"] for b in bars),
            }
            for key, along, counted in panels
            if (bars := statistics[key])
        ]
        for name, panels in HISTOGRAMS.items()
    }
    return project_page(
        request,
        project,
        "dataset",
        "dataset/dataset.html",
        statistics=statistics,
        grid=list(pair_grid(statistics, project.taxonomy)),
        short=histograms["short-videos"],
        long=histograms["long-videos"],
        long_frames=LONG_FRAMES,
    )


urlpatterns = [path("projects/<int:project_id>/dataset/", dataset, name="dataset")]
