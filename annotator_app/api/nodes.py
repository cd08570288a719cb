"""One node: its loop, its answers, and what a researcher can do with it."""

from typing import Any

from django.http import HttpResponse
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app.api.base import ApiView
from annotator_app.api.fields import Phrases, numbers
from annotator_app.api.search_shapes import NodeSerializer, SearchSerializer
from annotator_app.api.searches import search_answer
from annotator_app.core.sheets import media_type
from annotator_app.models import visits
from annotator_app.models.projects import Role
from annotator_app.models.searches import Node, NodeClip, Search
from annotator_app.models.studies import Study
from annotator_app.selectors.nodes import probe_report, responses_to, tree_nodes
from annotator_app.services.studies.panels import confirm_result, create_probe
from annotator_app.services.studies.searches import extend_node, prune_node


class AnswerSerializer(serializers.ModelSerializer[visits.Response]):
    participant = serializers.CharField(source="exposure.participant.pseudonym")
    verdict = serializers.BooleanField(source="phrase.verdict", allow_null=True)
    by_grader = serializers.BooleanField(source="phrase.by_grader")
    fresh_panel = serializers.SerializerMethodField()

    class Meta:
        model = visits.Response
        fields = [
            *("id", "participant", "object_text", "action_text", "phrase", "verdict", "by_grader"),
            *("excluded", "fresh_panel", "response_ms", "playback", "created_at"),
        ]

    def get_fresh_panel(self, response: visits.Response) -> bool:
        return response.node.search.kind == Search.Kind.CONFIRMATION


class NewProbeSerializer(serializers.Serializer[Any]):
    part = serializers.CharField(max_length=80)
    accepted = Phrases()
    rejected = Phrases()
    points = serializers.ListField(
        child=numbers(2, child=serializers.FloatField(min_value=0, max_value=1)),
        max_length=5,
        help_text="[x, y] in shares of the node's side: one for each frame, or one for all.",
    )


class ProbedVersionsSerializer(serializers.Serializer[Any]):
    versions = serializers.IntegerField()
    recognised = serializers.IntegerField()
    undecided = serializers.IntegerField()
    rate = serializers.FloatField(allow_null=True, help_text="The mean, once all are graded.")


class ProbedPartSerializer(serializers.Serializer[Any]):
    probe = serializers.IntegerField(help_text="The search whose tree has each version.")
    name = serializers.CharField()
    whole = ProbedVersionsSerializer()
    spatial = ProbedVersionsSerializer()
    temporal = ProbedVersionsSerializer()


class ProbeReportSerializer(serializers.Serializer[Any]):
    parts = ProbedPartSerializer(many=True)


def _node_answer(node: Node) -> Response:
    return Response(tree_nodes(node.search, Node.objects.filter(pk=node.pk))[0])


class NodeDetail(ApiView):
    serializer_class = NodeSerializer

    def get(self, request: Request, node_id: int) -> Response:
        """One stimulus, with its recipe, counts and rate."""
        return _node_answer(self.find(Node, node_id))


class NodeSheet(ApiView):
    @extend_schema(responses={(200, "image/png"): bytes})
    def get(self, request: Request, node_id: int) -> HttpResponse:
        """Its frames as people see them, on a grid of ceil(sqrt(frames)) columns."""
        sheet = bytes(self.find(NodeClip.objects.only("sheet"), node_id).sheet)
        caching = {"Cache-Control": "private, max-age=3600"}
        return HttpResponse(sheet, content_type=media_type(sheet), headers=caching)


class NodeAnswers(ApiView):
    @extend_schema(responses=AnswerSerializer(many=True))
    def get(self, request: Request, node_id: int) -> Response:
        """Every answer as it was typed, counted or not."""
        return self.page(responses_to(self.find(Node, node_id)), AnswerSerializer)


class NodePrune(ApiView):
    @extend_schema(request=None, responses=NodeSerializer)
    def post(self, request: Request, node_id: int) -> Response:
        """Send nobody more to this node, and search no further below it."""
        node = self.find(Node, node_id, Role.REVIEWER)
        prune_node(node=node)
        return _node_answer(node)

    @extend_schema(responses={200: NodeSerializer})
    def delete(self, request: Request, node_id: int) -> Response:
        """Undo the pruning."""
        node = self.find(Node, node_id, Role.REVIEWER)
        prune_node(node=node, pruned=False)
        return _node_answer(node)


class NodeExtend(ApiView):
    @extend_schema(request=None, responses=NodeSerializer)
    def post(self, request: Request, node_id: int) -> Response:
        """Search below this node too."""
        node = self.find(Node, node_id, Role.REVIEWER)
        extend_node(node=node)
        return _node_answer(node)

    @extend_schema(responses={200: NodeSerializer})
    def delete(self, request: Request, node_id: int) -> Response:
        """Undo the extension."""
        node = self.find(Node, node_id, Role.REVIEWER)
        extend_node(node=node, extended=False)
        return _node_answer(node)


class NodeConfirm(ApiView):
    @extend_schema(request=None, responses={201: SearchSerializer})
    def post(self, request: Request, node_id: int) -> Response:
        """Put a result and each of its children to a fresh fixed panel."""
        return search_answer(confirm_result(node=self.find(Node, node_id, Role.REVIEWER)), 201)


class NodeProbes(ApiView):
    @extend_schema(request=NewProbeSerializer, responses={201: SearchSerializer})
    def post(self, request: Request, node_id: int) -> Response:
        """Ask fresh people to name one part, on this node and on each of its children."""
        node = self.find(Node, node_id, Role.REVIEWER)
        return search_answer(create_probe(node=node, **self.parse(NewProbeSerializer)), 201)


class ProbeReport(ApiView):
    serializer_class = ProbeReportSerializer

    def get(self, request: Request, study_id: int) -> Response:
        """Which probed parts people recognise, on the whole video and on its reductions."""
        return Response({"parts": probe_report(self.find(Study, study_id))})


urlpatterns = [
    path("studies/<int:study_id>/parts/", ProbeReport.as_view()),
    path("nodes/<int:node_id>/", NodeDetail.as_view(), name="node"),
    path("nodes/<int:node_id>/sheet/", NodeSheet.as_view(), name="node-sheet"),
    path("nodes/<int:node_id>/responses/", NodeAnswers.as_view()),
    path("nodes/<int:node_id>/prune/", NodePrune.as_view()),
    path("nodes/<int:node_id>/extend/", NodeExtend.as_view()),
    path("nodes/<int:node_id>/confirm/", NodeConfirm.as_view()),
    path("nodes/<int:node_id>/probes/", NodeProbes.as_view()),
]
