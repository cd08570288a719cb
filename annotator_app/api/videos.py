"""Videos: adding, listing, editing and trimming them, and the demo project."""

from typing import Any

import django_filters
from django.db import transaction
from django.db.models import QuerySet
from django.urls import path, reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app.api.base import ApiView
from annotator_app.api.jobs import JobSerializer
from annotator_app.core.errors import InputError
from annotator_app.models.annotations import Annotation, VideoLabel
from annotator_app.models.projects import Project, Role
from annotator_app.models.videos import Split, Video, VideoStatus
from annotator_app.selectors.annotations import STATES
from annotator_app.selectors.videos import described, in_state
from annotator_app.services.media import videos
from annotator_app.services.media.trims import request_trims
from annotator_app.services.workspace.bin import move_to_bin
from annotator_app.services.workspace.demo import create_demo

MAX_CUTS = 1_000


class VideoLabelSerializer(serializers.ModelSerializer[VideoLabel]):
    class Meta:
        model = VideoLabel
        fields = ["actor", "action", "instances"]


class VideoSerializer(serializers.ModelSerializer[Video]):
    state = serializers.ChoiceField(STATES, help_text="Where its labelling stands.")
    progress = serializers.FloatField(allow_null=True, help_text="From 0 to 1, while processing.")
    labels = VideoLabelSerializer(many=True, help_text="The pairs in its accepted annotation.")

    class Meta:
        model = Video
        fields = [
            *("id", "project", "name", "status", "error", "progress", "state", "labels"),
            *("width", "height", "frame_count", "duration", "filename", "size", "sha256", "code"),
            *("split", "primary_actor", "primary_action", "primary_is_chosen"),
            *("trimmed_from", "trimmed_at", "created_at"),
        ]
        read_only_fields = fields


class NewVideoSerializer(serializers.Serializer[Video]):
    file = serializers.FileField(allow_empty_file=True, help_text="A video, or a zip of images.")


class VideoChangeSerializer(serializers.Serializer[Video]):
    name = serializers.CharField(max_length=255)
    split = serializers.ChoiceField(
        Split.choices, allow_blank=True, help_text="Equal files and trims of one source move too."
    )
    primary_actor = serializers.CharField(allow_blank=True, help_text="Empty for the default.")
    primary_action = serializers.CharField(allow_blank=True)


class CutSerializer(serializers.Serializer[Any]):
    start = serializers.IntegerField(min_value=0, max_value=2**31)
    end = serializers.IntegerField(min_value=0, max_value=2**31, help_text="Included.")
    name = serializers.CharField(required=False, allow_blank=True)


class TrimSerializer(serializers.Serializer[Any]):
    clips = serializers.ListField(child=CutSerializer(), min_length=1, max_length=MAX_CUTS)
    annotation = serializers.IntegerField(
        required=False,
        help_text="Whose labels to take: by default the accepted ones, or else your own.",
    )


class DemoSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(help_text="The project's.")
    job = serializers.IntegerField()
    url = serializers.CharField(help_text="The project's page.")


class VideoFilter(django_filters.FilterSet):
    search = django_filters.CharFilter("name", "icontains")
    name = django_filters.CharFilter()
    status = django_filters.ChoiceFilter(choices=VideoStatus.choices)
    state = django_filters.ChoiceFilter(
        choices=[(state, state) for state in STATES], method="stage"
    )
    split = django_filters.ChoiceFilter(choices=[*Split.choices, ("none", "None")], method="side")
    actor = django_filters.CharFilter(method="label", help_text="In the accepted annotation.")
    action = django_filters.CharFilter(method="label", help_text="With `actor`, done by it.")
    ordering = django_filters.ChoiceFilter(
        choices=[(order, order) for order in ("id", "-id", "name", "-name")], method="order"
    )

    def stage(self, rows: QuerySet[Video], field: str, value: str) -> QuerySet[Video]:
        return in_state(rows, value)

    def side(self, rows: QuerySet[Video], field: str, value: str) -> QuerySet[Video]:
        return rows.filter(split="" if value == "none" else value)

    def label(self, rows: QuerySet[Video], field: str, value: str) -> QuerySet[Video]:
        given = {key: name for key in ("actor", "action") if (name := self.form.cleaned_data[key])}
        return rows.filter(pk__in=VideoLabel.objects.filter(**given).values("video"))

    def order(self, rows: QuerySet[Video], field: str, value: str) -> QuerySet[Video]:
        return rows.order_by(value, "-pk" if value.startswith("-") else "pk")


class VideoView(ApiView):
    queryset = Video.objects.none()

    def answer(self, video_id: int, status: int = 200) -> Response:
        video = self.find(described(Video.objects.all()), video_id)
        return Response(VideoSerializer(video).data, status=status)


class VideoList(VideoView):
    filterset_class = VideoFilter
    parser_classes = [MultiPartParser]

    @extend_schema(responses=VideoSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The project's videos, newest first."""
        rows = self.filter_queryset(self.find(Project, project_id).videos.order_by("-pk"))
        ids = list(self.paginate_queryset(rows.values_list("pk", flat=True)) or [])
        found = {video.pk: video for video in described(Video.with_binned.filter(pk__in=ids))}
        page = [found[pk] for pk in ids if pk in found]
        return self.get_paginated_response(VideoSerializer(page, many=True).data)

    @extend_schema(request=NewVideoSerializer, responses={201: VideoSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Add a video. Its status goes from `processing` to `ready`, or to `failed` with an error.

        The same file under the same name gives the video that is already there.
        """
        project = self.find(Project, project_id, Role.REVIEWER)
        file = self.parse(NewVideoSerializer)["file"]
        if len(request.FILES.getlist("file")) > 1:
            raise InputError("Send one file a request. Images go together in one zip.")
        video = videos.add_video(project=project, file=file, filename=file.name, user=self.user)
        return self.answer(video.pk, status=201)


class VideoDetail(VideoView):
    serializer_class = VideoSerializer

    def get(self, request: Request, video_id: int) -> Response:
        """A video. Its size and `frame_count` are known once its `status` is `ready`."""
        return self.answer(video_id)

    @extend_schema(request=VideoChangeSerializer)
    def patch(self, request: Request, video_id: int) -> Response:
        """Rename the video, or set its split or its primary pair."""
        video = self.find(Video, video_id, Role.REVIEWER)
        changes = self.parse(VideoChangeSerializer, partial=True)
        with transaction.atomic():
            if "name" in changes:
                videos.rename_video(video=video, name=changes["name"])
            if "split" in changes:
                videos.set_split(video=video, split=changes["split"])
            if changes.keys() & {"primary_actor", "primary_action"}:
                pair = changes.get("primary_actor", ""), changes.get("primary_action", "")
                videos.set_primary_pair(video=video, pair=pair if any(pair) else None)
        return self.answer(video_id)

    def delete(self, request: Request, video_id: int) -> Response:
        """Move the video to the bin."""
        move_to_bin(row=self.find(Video, video_id, Role.REVIEWER))
        return Response(status=204)


class VideoTrims(ApiView):
    @extend_schema(request=TrimSerializer, responses={202: JobSerializer})
    def post(self, request: Request, video_id: int) -> Response:
        """Make short videos from stretches of this one, with their labels.

        The job's result is `{"videos": [id, ...]}`.
        """
        video = self.find(Video, video_id, Role.REVIEWER)
        data = self.parse(TrimSerializer)
        annotation = self.find(Annotation, data["annotation"]) if "annotation" in data else None
        job = request_trims(video=video, cuts=data["clips"], user=self.user, annotation=annotation)
        return Response(JobSerializer(job).data, status=202)


class Demo(ApiView):
    @extend_schema(request=None, responses={201: DemoSerializer})
    def post(self, request: Request) -> Response:
        """Your project of generated clips. The job draws those that it does not have yet."""
        project, job = create_demo(user=self.user)
        address = reverse("project", args=[project.pk])
        return Response({"id": project.pk, "job": job.pk, "url": address}, status=201)


urlpatterns = [
    path("projects/<int:project_id>/videos/", VideoList.as_view(), name="videos"),
    path("videos/<int:video_id>/", VideoDetail.as_view(), name="video"),
    path("videos/<int:video_id>/trims/", VideoTrims.as_view(), name="video-trims"),
    path("demo/", Demo.as_view(), name="demo"),
]
