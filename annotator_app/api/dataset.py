"""A project as a data set: its statistics, its figures and its split."""

from typing import Any

from django.http import Http404
from django.http.response import HttpResponseBase
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app.api.base import ApiView
from annotator_app.api.files import A_FILE, download
from annotator_app.core import dataset_figures
from annotator_app.core.charts import CHART_FORMATS
from annotator_app.core.spreadsheet import csv_chunks
from annotator_app.models.projects import Project, Role
from annotator_app.selectors.dataset import dataset_statistics
from annotator_app.services.workspace.split import split_project


class SplitRequestSerializer(serializers.Serializer[Any]):
    test_percent = serializers.IntegerField(min_value=1, max_value=99, default=20)
    seed = serializers.IntegerField(default=0)
    afresh = serializers.BooleanField(default=False, help_text="Also move videos that have a side.")


class Statistics(ApiView):
    @extend_schema(responses=dict)
    def get(self, request: Request, project_id: int) -> Response:
        """Counts of videos by pair and side, and the histograms of labels per video."""
        return Response(dataset_statistics(self.find(Project, project_id)))


class StatisticsFigure(ApiView):
    @extend_schema(operation_id="dataset_figure", responses=A_FILE)
    def get(self, request: Request, project_id: int, figure: str, kind: str) -> HttpResponseBase:
        """`pairs`, `short-videos` or `long-videos`, as `svg`, `pdf` or `csv`."""
        project = self.find(Project, project_id)
        if figure not in dataset_figures.FIGURES or kind not in CHART_FORMATS:
            raise Http404
        statistics = dataset_statistics(project)
        content = (
            csv_chunks(*dataset_figures.table(figure, statistics))
            if kind == "csv"
            else dataset_figures.draw(figure, statistics, project.taxonomy, kind)
        )
        return download(content, f"{figure}.{kind}")


class SplitProject(ApiView):
    @extend_schema(request=SplitRequestSerializer, responses=dict)
    def post(self, request: Request, project_id: int) -> Response:
        """Give each video a side, evenly over primary pairs. Gives how many `changed`."""
        project = self.find(Project, project_id, Role.REVIEWER)
        data = self.parse(SplitRequestSerializer)
        share = data.pop("test_percent") / 100
        return Response({"changed": split_project(project=project, test_share=share, **data)})


urlpatterns = [
    path("projects/<int:project_id>/statistics/", Statistics.as_view(), name="statistics"),
    path(
        "projects/<int:project_id>/statistics/<slug:figure>.<slug:kind>",
        StatisticsFigure.as_view(),
        name="statistics-figure",
    ),
    path("projects/<int:project_id>/split/", SplitProject.as_view(), name="split"),
]
