"""The edit protocol, and the geometry that an editor asks the server for."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app.api.annotations import with_video
from annotator_app.api.base import ApiView
from annotator_app.api.label_shapes import (
    LabellingSerializer,
    RunLengthMaskSerializer,
    TrackShapeSerializer,
)
from annotator_app.core.labels.edits import MAX_ID_LENGTH
from annotator_app.core.labels.reshaping import blend_pairs, trace_mask
from annotator_app.models.annotations import Annotation
from annotator_app.models.projects import Role
from annotator_app.selectors.annotations import can_edit
from annotator_app.services.labelling.edits import apply_edit, editing_state

PARTS = "A list of parts, each a list of rings of [x, y]."


class OperationSerializer(TrackShapeSerializer):
    op = s.ChoiceField(["track", "delete", "complete", "reopen"])
    actor = s.CharField(required=False, help_text="Needed when the track is new.")
    drop_boxes = s.ListField(child=s.IntegerField(), required=False, help_text="Frames.")
    drop_polygons = s.ListField(child=s.IntegerField(), required=False, help_text="Frames.")
    frames = s.ListField(child=s.IntegerField(), required=False, help_text="To complete or reopen.")


class EditVersionSerializer(s.Serializer[Any]):
    version = s.IntegerField()


class EditSerializer(s.Serializer[Any]):
    id = s.CharField(max_length=MAX_ID_LENGTH, help_text="Made by you; the same on a retry.")
    version = s.IntegerField(help_text="The version that this edit builds on.")
    ops = OperationSerializer(many=True)


class KnownVersionSerializer(s.Serializer[Any]):
    known = s.IntegerField(required=False, help_text="If still current, labels are left out.")


class EditingStateSerializer(EditVersionSerializer, LabellingSerializer):
    status = s.CharField()
    taxonomy = s.DictField()


class OutlinePairSerializer(s.Serializer[Any]):
    start = s.JSONField(help_text=PARTS)
    end = s.JSONField(help_text=PARTS)


class OutlinePairsSerializer(s.Serializer[Any]):
    pairs = OutlinePairSerializer(many=True)


class MaskToTraceSerializer(s.Serializer[Any]):
    mask = RunLengthMaskSerializer()


class TracedMaskSerializer(s.Serializer[Any]):
    parts = s.JSONField(help_text=PARTS)


class Edits(ApiView):
    @extend_schema(parameters=[KnownVersionSerializer], responses=EditingStateSerializer)
    def get(self, request: Request, annotation_id: int) -> Response:
        """The version to build an edit on, with its labels and the project's taxonomy."""
        known = self.parse_query(KnownVersionSerializer).get("known")
        return Response(editing_state(self.find(with_video(), annotation_id), known))

    @extend_schema(request=EditSerializer, responses=EditVersionSerializer)
    def post(self, request: Request, annotation_id: int) -> Response:
        """Apply a few operations, all or none. A repeat changes nothing; a stale one gets 409."""
        rows = Annotation.objects.select_related("video")
        annotation = self.find(rows, annotation_id, Role.ANNOTATOR)

        def may_edit(locked: Annotation) -> bool:
            annotation.status = locked.status
            return can_edit(self.user, annotation)

        version = apply_edit(annotation=annotation, edit=request.data, may_edit=may_edit)
        return Response({"version": version})


class Blends(ApiView):
    @extend_schema(request=OutlinePairsSerializer, responses=OutlinePairsSerializer)
    def post(self, request: Request) -> Response:
        """Each pair of outlines with matched vertices. Blending them linearly is interpolation."""
        return Response(blend_pairs(request.data))


class Outlines(ApiView):
    @extend_schema(request=MaskToTraceSerializer, responses=TracedMaskSerializer)
    def post(self, request: Request) -> Response:
        """A mask as an outline, with few enough vertices to edit by hand."""
        return Response(trace_mask(request.data))


urlpatterns = [
    path("annotations/<int:annotation_id>/edits/", Edits.as_view(), name="edits"),
    path("geometry/blends/", Blends.as_view(), name="blends"),
    path("geometry/outlines/", Outlines.as_view(), name="outlines"),
]
