"""Tracking, and outlines from a box, from clicks or from a rough outline. Nothing is saved."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app.api.base import ApiView
from annotator_app.api.fields import numbers, whole
from annotator_app.api.jobs import JobSerializer
from annotator_app.core import pretrained
from annotator_app.core.labels import Outline, wire
from annotator_app.core.labels.checks import check_outline
from annotator_app.models.annotations import Annotation
from annotator_app.models.projects import Role
from annotator_app.models.videos import Video
from annotator_app.services.labelling.assist import ask_for_outline, encode_frames, start_tracking

MAX_CLICKS = 24
MAX_FRAMES = 32


class TrackingRequest(serializers.Serializer[None]):
    track = whole()
    frame = whole(help_text="A frame on which the track has a shape.")
    kind = serializers.ChoiceField(["boxes", "polygons"], default="boxes")
    backward = serializers.BooleanField(default=False)


class OutlineRequest(serializers.Serializer[None]):
    method = serializers.ChoiceField(["edges", "model"], default="edges")
    box = numbers(4, required=False, help_text="Left, top, right, bottom.")
    clicks = serializers.ListField(
        child=numbers(3),
        max_length=MAX_CLICKS,
        required=False,
        help_text="For the model: [x, y, 1] on the actor, [x, y, 0] off it.",
    )
    parts = serializers.ListField(required=False, help_text="For edges: a rough outline.")

    def validate_box(self, box: list[float]) -> list[float]:
        if min(box[2] - box[0], box[3] - box[1]) < 1:
            raise serializers.ValidationError("A box is at least a pixel wide and high.")
        return box

    def validate(self, data: Any) -> Any:
        given = {name for name in ("box", "clicks", "parts") if data.get(name)}
        if data["method"] == "edges" and given not in ({"box"}, {"parts"}):
            raise serializers.ValidationError("The edges method takes either a box or parts.")
        if data["method"] == "model" and not set() < given <= {"box", "clicks"}:
            raise serializers.ValidationError("The model takes a box, clicks, or both.")
        return {name: data[name] for name in ("method", *given)}


class EncodingRequest(serializers.Serializer[None]):
    frames = serializers.ListField(
        child=whole(), max_length=MAX_FRAMES, default=None, help_text="Or the frames to label."
    )
    now = serializers.BooleanField(default=False, help_text="Get ready for clicks on one frame.")

    def validate(self, data: Any) -> Any:
        if data["now"] and len(data["frames"] or []) != 1:
            raise serializers.ValidationError("With now, give exactly one frame.")
        return data


class EncodingState(serializers.Serializer[Any]):
    available = serializers.BooleanField()
    reason = serializers.CharField(help_text="How to make the model available, if it is not.")
    frames = serializers.ListField(child=whole(), help_text="Those that are encoded.")


class Tracking(ApiView):
    @extend_schema(request=TrackingRequest, responses={202: JobSerializer})
    def post(self, request: Request, annotation_id: int) -> Response:
        """Track an actor. The job's result is an edit, `{version, ops}`, and `unsure` frames."""
        annotation = self.find(Annotation, annotation_id, Role.ANNOTATOR)
        job = start_tracking(annotation=annotation, user=self.user, **self.parse(TrackingRequest))
        return Response(JobSerializer(job).data, 202)


class FrameOutline(ApiView):
    @extend_schema(request=OutlineRequest, responses={200: JobSerializer, 202: JobSerializer})
    def post(self, request: Request, video_id: int, number: int) -> Response:
        """A job whose result is `{parts}`: done (200), or after two seconds still at work (202)."""
        video = self.find(Video, video_id, Role.ANNOTATOR)
        prompt = self.parse(OutlineRequest)
        if "parts" in prompt:
            with wire.reading("parts"):
                check_outline(Outline(number, wire.read_parts(prompt["parts"])), video)
        job = ask_for_outline(video=video, user=self.user, frame=number, **prompt)
        return Response(JobSerializer(job).data, 200 if job.ended else 202)


class Encodings(ApiView):
    @extend_schema(responses=EncodingState)
    def get(self, request: Request, video_id: int) -> Response:
        """Whether click-to-outline can be used, and the frames on which it answers at once."""
        encodings = self.find(Video, video_id).encodings.order_by("frame")
        available = pretrained.extra_installed()
        frames = list(encodings.values_list("frame", flat=True))
        reason = "" if available else pretrained.INSTALL_HINT
        return Response({"available": available, "reason": reason, "frames": frames})

    @extend_schema(request=EncodingRequest, responses={202: JobSerializer})
    def post(self, request: Request, video_id: int) -> Response:
        """Encode frames ahead of the annotator."""
        video = self.find(Video, video_id, Role.ANNOTATOR)
        job = encode_frames(video=video, user=self.user, **self.parse(EncodingRequest))
        return Response(JobSerializer(job).data, 202)


urlpatterns = [
    path("annotations/<int:annotation_id>/tracking/", Tracking.as_view(), name="tracking"),
    path(
        "videos/<int:video_id>/frames/<int:number>/outline/",
        FrameOutline.as_view(),
        name="frame-outline",
    ),
    path("videos/<int:video_id>/encodings/", Encodings.as_view(), name="encodings"),
]
