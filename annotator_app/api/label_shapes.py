"""The shape of a labelling, for the OpenAPI page. `core.labels.wire` does the reading."""

from typing import Any

from rest_framework import serializers as s

from annotator_app.core.labels import SOURCES


def _rings(**options: Any) -> s.ListField:
    point = s.ListField(child=s.FloatField(), min_length=2, max_length=2)
    return s.ListField(child=s.ListField(child=point, min_length=3), **options)


class KeyFrameSerializer(s.Serializer[Any]):
    frame = s.IntegerField(min_value=0)
    occluded = s.BooleanField(default=False)
    outside = s.BooleanField(default=False)
    source = s.ChoiceField(SOURCES, default="person")  # type: ignore[assignment]


class RunLengthMaskSerializer(s.Serializer[Any]):
    size = s.ListField(child=s.IntegerField(), help_text="Height, width.")
    counts = s.ListField(child=s.IntegerField(), help_text="Down the columns, background first.")


class PolygonFrameSerializer(KeyFrameSerializer):
    rings = _rings(required=False, help_text="One part, filled by the even-odd rule.")
    parts = s.ListField(child=_rings(), required=False, help_text="Several parts: their union.")
    mask = RunLengthMaskSerializer(required=False)


class TrackedBoxSerializer(KeyFrameSerializer):
    xyxy = s.ListField(child=s.FloatField(), min_length=4, max_length=4)


class ActionSpanSerializer(s.Serializer[Any]):
    start = s.IntegerField(min_value=0)
    end = s.IntegerField(min_value=0, help_text="Included.")
    action = s.CharField()


class TrackShapeSerializer(s.Serializer[Any]):
    id = s.IntegerField(min_value=1, required=False)
    actor = s.CharField(allow_blank=True)
    actions = ActionSpanSerializer(many=True, required=False)
    polygons = PolygonFrameSerializer(many=True, required=False)
    boxes = TrackedBoxSerializer(many=True, required=False)


class LabellingSerializer(s.Serializer[Any]):
    labelled_frames = s.ListField(child=s.IntegerField(min_value=0), required=False)
    tracks = TrackShapeSerializer(many=True, required=False)
