"""Searches, lists and nodes as the API reads and writes them."""

from typing import Any

from rest_framework import serializers

from annotator_app.api.fields import Phrases, frame_numbers, row_id, whole
from annotator_app.core.reduction import STRATEGIES
from annotator_app.models.searches import Search


class WordsSerializer(serializers.Serializer[Any]):
    objects = Phrases()
    actions = Phrases()
    rejected_objects = Phrases()
    rejected_actions = Phrases()


class PanelSettingsSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=200, required=False, allow_blank=True)
    action_type = serializers.CharField(max_length=80)
    words = WordsSerializer()
    panel = whole(1, 1_000, required=False, help_text="People on each stimulus: 30.")
    threshold = serializers.FloatField(
        min_value=0.05, max_value=0.95, required=False, help_text="The share to exceed: 0.5."
    )
    display_px = whole(20, 400, required=False, help_text="The size shown: 100.")
    rate_hz = serializers.FloatField(
        min_value=0.5, max_value=30, required=False, help_text="Frames a second: 2."
    )
    greyscale = serializers.BooleanField(default=True)


class NewSearchSerializer(PanelSettingsSerializer):
    video = row_id()
    video_frames = frame_numbers(min_length=2, max_length=5)
    x = whole(0, 100_000, help_text="The source square, in the video's pixels.")
    y = whole(0, 100_000)
    extent = whole(5, 100_000, required=False, help_text="The source square's side: 50.")
    side = whole(5, 200, required=False, help_text="The side that the square is brought to: 50.")
    strategy = serializers.ChoiceField(list(STRATEGIES), required=False)
    follow = serializers.ChoiceField(["best", "every"], required=False)
    crop_rule = serializers.ChoiceField(["area", "side"], required=False)
    exact_scale = serializers.BooleanField(default=False)
    results_wanted = whole(1, 20, required=False)
    at_once = whole(1, 30, required=False, help_text="People in flight, when adaptive: 10.")


class ListClipSerializer(serializers.Serializer[Any]):
    video = row_id()
    label = serializers.CharField(max_length=255, required=False)  # type: ignore[assignment]
    frames = frame_numbers(required=False, min_length=1, max_length=1_000)
    x = whole(0, 100_000, required=False)
    y = whole(0, 100_000, required=False)
    extent = whole(1, 100_000, required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if len(attrs.keys() & {"x", "y", "extent"}) in (1, 2):
            raise serializers.ValidationError("A square needs x, y and extent together.")
        return attrs


class NewListSerializer(PanelSettingsSerializer):
    clips = serializers.ListField(child=ListClipSerializer(), min_length=1, max_length=1_000)
    as_recorded = serializers.BooleanField(
        default=False, help_text="Whole clips in colour at their own speed, not square loops."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs["as_recorded"] and any("extent" in clip for clip in attrs["clips"]):
            raise serializers.ValidationError("A clip that is shown as recorded has no square.")
        return attrs


class SearchSerializer(serializers.ModelSerializer[Search]):
    action_type = serializers.CharField(source="action_type.name")
    words = WordsSerializer(source="rubric.words", allow_null=True)
    answers = serializers.IntegerField()
    waiting = serializers.IntegerField(help_text="Answers that wait for a grader.")
    results = serializers.IntegerField(help_text="Minimal videos found.")
    places = serializers.IntegerField(help_text="Places that are open now.")

    class Meta:
        model = Search
        fields = "__all__"


class NodeSerializer(serializers.Serializer[Any]):
    """Describes `selectors.nodes.tree_nodes`, whose rows are sent as they are."""

    id = serializers.IntegerField()
    search = serializers.IntegerField()
    key = serializers.CharField()
    parent = serializers.IntegerField(allow_null=True)  # type: ignore[assignment]
    origin = serializers.IntegerField(allow_null=True, help_text="The node that this one copies.")
    depth = serializers.IntegerField()
    cut = serializers.CharField(help_text="TL, TR, BL, BR, scale, or drop and a frame's index.")
    temporal = serializers.BooleanField()
    label = serializers.CharField()  # type: ignore[assignment]
    x = serializers.FloatField()
    y = serializers.FloatField()
    extent = serializers.FloatField()
    side = serializers.IntegerField()
    frames = frame_numbers()
    hz = serializers.FloatField()
    state = serializers.CharField()
    result = serializers.CharField(help_text="minimal, floor, single_frame, or empty.")
    probability = serializers.FloatField(allow_null=True, help_text="Of being minimal.")
    confirmation = serializers.CharField(help_text="pending, confirmed, refuted, or empty.")
    pruned = serializers.BooleanField()
    extended = serializers.BooleanField()
    right = serializers.IntegerField()
    wrong = serializers.IntegerField()
    ungraded = serializers.IntegerField()
    in_flight = serializers.IntegerField()
    rate = serializers.FloatField(allow_null=True, help_text="Null while any answer is ungraded.")
    interval = serializers.ListField(child=serializers.FloatField(), allow_null=True)
    exploratory = serializers.BooleanField(help_text="The rate is not from a full fixed panel.")
    fresh_panel = serializers.BooleanField(help_text="The counts are those of a confirmation.")


class TreeSerializer(serializers.Serializer[Any]):
    search = SearchSerializer()
    nodes = NodeSerializer(many=True)
