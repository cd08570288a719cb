"""What a baseline run found in each video: label maps, drafts and exports."""

from typing import Any

from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app.api.base import ApiView
from annotator_app.api.downloads import FollowedSerializer
from annotator_app.api.exports import (
    FORMAT,
    ZIP,
    ExportOptionsSerializer,
    ExportView,
)
from annotator_app.api.fields import row_id
from annotator_app.api.files import label_map_response
from annotator_app.api.frames import require_frame
from annotator_app.core.segmentation.catalogue import MODELS
from annotator_app.core.segmentation.features.sampling import working_size
from annotator_app.core.segmentation.overlays import ids_png, overlay_png
from annotator_app.models.baselines import BaselineRun, RunVideo
from annotator_app.models.projects import Role
from annotator_app.selectors.baselines import label_maps, segmented_videos
from annotator_app.services.compare.baselines import export_run, take_draft
from annotator_app.services.transfer.exports import ExportOptions


class RunVideoSerializer(serializers.ModelSerializer[RunVideo]):
    name = serializers.CharField(source="video.name")

    class Meta:
        model = RunVideo
        fields = ["video", "name", "use", "long", "annotation", "annotation_version"]


class BaselineModelSerializer(serializers.Serializer[Any]):
    model = serializers.ChoiceField(
        list(MODELS), default="", help_text="By default, the fullest trilayer model."
    )


class LabelMapQuery(BaselineModelSerializer):
    kind = serializers.ChoiceField(
        ["ids", "overlay"],
        default="ids",
        help_text="Sixteen-bit pair ids at the video's size, or colours to lay over the frame.",
    )


class BaselineExportQuery(BaselineModelSerializer, ExportOptionsSerializer):
    frames = serializers.ChoiceField(
        ["all", "few"], default="all", help_text="`few` is the key frames of a draft."
    )
    video = row_id(required=False)


class BaselineDraftSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(help_text="The new annotation.")
    video = serializers.IntegerField(source="video_id")
    origin_models = serializers.ListField(child=serializers.CharField())


class RunVideoList(ApiView):
    queryset = RunVideo.objects.none()

    @extend_schema(responses=RunVideoSerializer(many=True))
    def get(self, request: Request, baseline_run_id: int) -> Response:
        """Each video that the run used, how, and with which version of which annotation."""
        rows = self.find(BaselineRun, baseline_run_id).videos.filter(video__deleted_at=None)
        return self.page(rows.select_related("video").order_by("pk"), RunVideoSerializer)


class LabelMap(ApiView):
    @extend_schema(parameters=[LabelMapQuery], responses={(200, "image/png"): OpenApiTypes.BINARY})
    def get(
        self, request: Request, baseline_run_id: int, video_id: int, number: int
    ) -> HttpResponse:
        """One frame of a model's output. The header `Praxino-Pairs` lists its pair ids."""
        run = self.find(BaselineRun.objects.select_related("job"), baseline_run_id)
        row = get_object_or_404(segmented_videos(run), video=video_id)
        query = self.parse_query(LabelMapQuery)
        require_frame(row.video, number)
        overlay = query["kind"] == "overlay"
        size = working_size(row.video.width, row.video.height) if overlay else None
        [ids] = label_maps(run, row, query["model"]).pair_ids([number], run.taxonomy, size)
        image = overlay_png(ids, run.taxonomy.by_id) if overlay else ids_png(ids)
        return label_map_response(image, ids)


class Draft(ApiView):
    @extend_schema(request=BaselineModelSerializer, responses={201: BaselineDraftSerializer})
    def post(self, request: Request, baseline_run_id: int, video_id: int) -> Response:
        """Take a model's output as your own draft, which remembers where it came from."""
        run = self.find(BaselineRun, baseline_run_id, Role.ANNOTATOR)
        row = get_object_or_404(segmented_videos(run), video=video_id)
        draft = take_draft(run=run, row=row, user=self.user, **self.parse(BaselineModelSerializer))
        return Response(BaselineDraftSerializer(draft).data, status=201)


class RunExport(ExportView):
    @extend_schema(parameters=[FORMAT, BaselineExportQuery, FollowedSerializer], responses=ZIP)
    def get(self, request: Request, baseline_run_id: int, format_name: str) -> HttpResponseBase:
        """A model's masks for every segmented video, or for one, with a track for each pair."""
        run = self.find(BaselineRun, baseline_run_id)
        query = self.parse_query(BaselineExportQuery)
        if video_id := query.pop("video", None):
            get_object_or_404(segmented_videos(run), video=video_id)
        export = export_run(
            run=run,
            format=format_name,
            model=query.pop("model"),
            every_frame=query.pop("frames") == "all",
            video_id=video_id,
            options=ExportOptions(**query),
        )
        return self.as_zip(export, f"{run.project.name}-baselines-{run.pk}")


RUN = "baselines/<int:baseline_run_id>/"
VIDEO = f"{RUN}videos/<int:video_id>/"

urlpatterns = [
    path(f"{RUN}videos/", RunVideoList.as_view(), name="baseline-videos"),
    path(f"{VIDEO}frames/<int:number>/", LabelMap.as_view(), name="baseline-frame"),
    path(f"{VIDEO}draft/", Draft.as_view(), name="baseline-draft"),
    path(f"{RUN}export/<slug:format_name>/", RunExport.as_view(), name="baseline-export"),
]
