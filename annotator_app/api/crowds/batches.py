"""Annotation batches. Each is a study, and is opened, recruited for and closed as one."""

import re
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app.api.base import ApiView
from annotator_app.api.fields import whole
from annotator_app.api.jobs import JobSerializer
from annotator_app.models.batches import Batch
from annotator_app.models.projects import Project, Role
from annotator_app.selectors.batches import answered_videos, progress
from annotator_app.services.crowds.batches import create_batch
from annotator_app.services.crowds.deliveries import request_delivery

SETTINGS = [
    *("mode", "redundancy", "tasks_per_visit"),
    *("segment_frames", "overlap_frames", "least_gold_score"),
]


class BatchSerializer(s.ModelSerializer[Batch]):
    name = s.CharField(source="study.name")
    status = s.CharField(source="study.status")

    class Meta:
        model = Batch
        fields = ["id", "study", "name", "status", *SETTINGS]


class BatchProgressSerializer(BatchSerializer):
    progress = s.SerializerMethodField()
    answered_videos = s.SerializerMethodField(help_text="For gold and practice. Workers see them.")

    class Meta(BatchSerializer.Meta):
        fields = [*BatchSerializer.Meta.fields, "progress", "answered_videos"]

    def get_progress(self, batch: Batch) -> dict[str, int]:
        return progress(batch)

    def get_answered_videos(self, batch: Batch) -> list[dict[str, Any]]:
        return answered_videos(batch)


class FrameList(s.ListField):
    """A list, or text such as “5, 40”."""

    def to_internal_value(self, data: Any) -> list[int]:
        return super().to_internal_value(
            re.findall(r"[^\s,;]+", data) if isinstance(data, str) else data
        )


class NewBatchSerializer(s.Serializer[Any]):
    name = s.CharField(max_length=200)
    mode = s.ChoiceField(Batch.Mode.choices, required=False)
    instructions = s.CharField(max_length=20_000, required=False, allow_blank=True)
    videos = s.ListField(
        child=whole(), required=False, help_text="By default, all that have no accepted labels."
    )
    frames = s.DictField(
        child=FrameList(child=whole(), max_length=50),
        required=False,
        help_text="The frames to outline, by video id. By default three to five, evenly spaced.",
    )
    gold_videos = s.ListField(
        child=whole(),
        max_length=200,
        required=False,
        help_text="With accepted labels. By default, up to ten are chosen.",
    )
    practice_video = whole(
        required=False,
        allow_null=True,
        help_text="With accepted labels. By default, one is chosen.",
    )
    without_gold = s.BooleanField(required=False, help_text="Count work that nothing has checked.")
    redundancy = whole(1, 20, required=False)
    tasks_per_visit = whole(1, 50, required=False)
    segment_frames = whole(10, 10_000, required=False)
    overlap_frames = whole(1, 500, required=False)
    least_gold_score = s.FloatField(min_value=0, max_value=1, required=False)

    def validate_frames(self, frames: dict[str, list[int]]) -> dict[int, list[int]]:
        return {whole().run_validation(key): chosen for key, chosen in frames.items() if chosen}


class BatchList(ApiView):
    queryset = Batch.objects.none()

    @extend_schema(responses=BatchSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The project's annotation batches."""
        batches = Batch.objects.filter(study__project=self.find(Project, project_id))
        return self.page(batches.select_related("study").order_by("-pk"), BatchSerializer)

    @extend_schema(request=NewBatchSerializer, responses={201: BatchProgressSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Cut videos into tasks, in a new study that is not open yet."""
        project = self.find(Project, project_id, Role.OWNER)
        batch = create_batch(project=project, **self.parse(NewBatchSerializer))
        return Response(BatchProgressSerializer(batch).data, status=201)


class BatchDetail(ApiView):
    serializer_class = BatchProgressSerializer

    def get(self, request: Request, batch_id: int) -> Response:
        """A batch's settings, and how far its tasks have come."""
        return Response(BatchProgressSerializer(self.find(Batch, batch_id)).data)


class Deliver(ApiView):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, batch_id: int) -> Response:
        """Send all work so far to the review queue, without waiting for the rest of each video."""
        batch = self.find(Batch, batch_id, Role.OWNER)
        job = request_delivery(batch=batch, user=self.user)
        return Response(JobSerializer(job).data, status=202)


urlpatterns = [
    path("projects/<int:project_id>/batches/", BatchList.as_view(), name="batches"),
    path("batches/<int:batch_id>/", BatchDetail.as_view(), name="batch"),
    path("batches/<int:batch_id>/deliver/", Deliver.as_view(), name="deliver-batch"),
]
