"""Replies to the steps of a visit: a participant's, and a member's in a preview."""

from typing import Any

from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app.api.base import ApiView
from annotator_app.api.fields import whole
from annotator_app.models.studies import Study
from annotator_app.services.studies.previews import preview_turn
from annotator_app.services.studies.trials import MOST_FRAME_TIMES


class PlaybackSerializer(serializers.Serializer[Any]):
    frame_times = serializers.ListField(child=whole(), max_length=MOST_FRAME_TIMES)
    response_ms = whole(default=0)
    display_px = whole(default=0)
    pixel_ratio = serializers.FloatField(min_value=0, max_value=100, default=1)
    focus_losses = whole(default=0)
    load_failures = whole(default=0)


class ReplySerializer(serializers.Serializer[Any]):
    turn = serializers.IntegerField(required=False)
    agree = serializers.BooleanField(required=False)
    leave = serializers.BooleanField(required=False)
    object = serializers.CharField(max_length=200, allow_blank=True, required=False)
    action = serializers.CharField(max_length=200, allow_blank=True, required=False)
    playback = PlaybackSerializer(required=False)


class PreviewReplySerializer(ReplySerializer):
    state = serializers.CharField(
        max_length=2000, required=False, help_text="From the step that this replies to."
    )


class Preview(ApiView):
    @extend_schema(request=PreviewReplySerializer, responses=OpenApiTypes.OBJECT)
    def post(self, request: Request, study_id: int) -> Response:
        """Go through the study as a participant would, with nothing stored or counted.

        An empty body gives the first step. Reply to each with its `state` and its `turn`.
        """
        study = self.find(Study, study_id)
        return Response(preview_turn(study=study, **self.parse(PreviewReplySerializer)))


urlpatterns = [path("studies/<int:study_id>/preview/", Preview.as_view(), name="study-preview")]
