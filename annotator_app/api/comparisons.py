"""Baseline runs, outside models and people, scored side by side."""

from typing import Any

from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app.api.base import ApiView
from annotator_app.api.fields import whole
from annotator_app.api.files import A_FILE, label_map_response
from annotator_app.api.reports import ReportSerializer, chart_download, result_of
from annotator_app.core.comparison.layout import chart_named
from annotator_app.core.comparison.simulated import HABITS
from annotator_app.core.segmentation.overlays import overlay_png
from annotator_app.models.comparisons import Comparison
from annotator_app.models.projects import Project, Role
from annotator_app.models.videos import Video
from annotator_app.selectors.overlays import overlay_ids, sources_of
from annotator_app.services.compare.comparisons import start_comparison
from annotator_app.services.compare.reports import delete_report


class NewComparisonSerializer(serializers.Serializer[Any]):
    runs = serializers.ListField(
        child=serializers.IntegerField(),
        max_length=10,
        required=False,
        help_text="Baseline runs. By default, the newest.",
    )
    simulated = whole(0, len(HABITS), default=0, help_text="Simulated annotators to add.")
    every_video = serializers.BooleanField(
        default=False, help_text="Score people and outside models beyond the test videos."
    )


class ComparisonSerializer(ReportSerializer):
    result = serializers.JSONField(allow_null=True)


class Comparisons(ApiView):
    queryset = Comparison.objects.none()

    @extend_schema(responses=ReportSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The project's comparisons, newest first."""
        rows = self.find(Project, project_id).comparisons.select_related("job")
        return self.page(rows.order_by("-pk"), ReportSerializer)

    @extend_schema(request=NewComparisonSerializer, responses={202: ComparisonSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Score the runs, every outside model and every person on the same frames."""
        project = self.find(Project, project_id, Role.REVIEWER)
        options = self.parse(NewComparisonSerializer)
        comparison = start_comparison(project=project, user=self.user, **options)
        return Response(ComparisonSerializer(comparison).data, status=202)


class ComparisonDetail(ApiView):
    @extend_schema(responses=ComparisonSerializer)
    def get(self, request: Request, comparison_id: int) -> Response:
        """`result` holds every figure of the dashboard, in percent."""
        return Response(ComparisonSerializer(self.find(Comparison, comparison_id)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, comparison_id: int) -> Response:
        """Delete the comparison and its charts."""
        delete_report(report=self.find(Comparison, comparison_id, Role.REVIEWER))
        return Response(status=204)


class ComparisonChart(ApiView):
    @extend_schema(responses=A_FILE)
    def get(self, request: Request, comparison_id: int, name: str, kind: str) -> HttpResponseBase:
        """`segmentation`, `recognition`, `track-recall` or `confusion-ROW-TASK`, as `svg`, `pdf`
        or `csv`; and `table-1` to `table-3` as `csv`."""
        comparison = self.find(Comparison, comparison_id)
        return chart_download(comparison, chart_named(result_of(comparison), name), name, kind)


class Overlay(ApiView):
    @extend_schema(responses={(200, "image/png"): bytes})
    def get(self, request: Request, video_id: int, source: str, number: int) -> HttpResponse:
        """Colours to lay over a frame, from `annotation-ID`, `run-ID-MODEL` or `simulated-N`.

        The header `Praxino-Pairs` lists the frame's pair ids.
        """
        video = self.find(Video, video_id)
        if number >= video.frame_count or source not in sources_of(video):
            raise Http404
        ids, taxonomy = overlay_ids(video, source, number)
        return label_map_response(overlay_png(ids, taxonomy.by_id), ids)


_ONE = "comparisons/<int:comparison_id>"
urlpatterns = [
    path("projects/<int:project_id>/comparisons/", Comparisons.as_view()),
    path(f"{_ONE}/", ComparisonDetail.as_view()),
    path(f"{_ONE}/charts/<slug:name>.<slug:kind>", ComparisonChart.as_view()),
    path("videos/<int:video_id>/overlays/<str:source>/<int:number>/", Overlay.as_view()),
]
