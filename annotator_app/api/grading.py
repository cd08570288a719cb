"""The grading queue, verdicts, and the words that settle answers without a grader."""

from dataclasses import asdict
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app.api.base import ApiView
from annotator_app.api.jobs import JobSerializer
from annotator_app.api.search_shapes import WordsSerializer
from annotator_app.models.grading import Phrase, Rubric
from annotator_app.models.projects import Role
from annotator_app.models.studies import Study
from annotator_app.selectors import grading as queues
from annotator_app.services.studies.grading import change_words, grade_phrase


class BlindPhraseSerializer(serializers.ModelSerializer[Phrase]):
    action_type = serializers.CharField(source="rubric.action_type.name")
    part = serializers.CharField(source="rubric.part")
    words = WordsSerializer(source="rubric.words")

    class Meta:
        model = Phrase
        fields = ["id", "text", "rubric", "action_type", "part", "words"]


class PhraseSerializer(BlindPhraseSerializer):
    class Meta:
        model = Phrase
        fields = [*BlindPhraseSerializer.Meta.fields, "verdict", "by_grader"]


class QueueSerializer(serializers.Serializer[Any]):
    queue = serializers.ChoiceField(["waiting", "second", "disputed", "all"], default="waiting")
    search = serializers.CharField(max_length=200, default="", allow_blank=True)


class GradeSerializer(serializers.Serializer[Any]):
    right = serializers.BooleanField()
    blind = serializers.BooleanField(
        default=False,
        help_text="You have seen no verdict. If another grader's stands, yours is a second "
        "opinion: it counts towards the agreement figure, and changes nothing.",
    )


class GraderAgreementSerializer(serializers.Serializer[Any]):
    graders = serializers.ListField(child=serializers.CharField())
    answers = serializers.IntegerField()
    share = serializers.FloatField()
    kappa = serializers.FloatField(allow_null=True)


class GraderAgreementsSerializer(serializers.Serializer[Any]):
    pairs = GraderAgreementSerializer(many=True)


class Phrases(ApiView):
    @extend_schema(parameters=[QueueSerializer], responses=PhraseSerializer(many=True))
    def get(self, request: Request, study_id: int) -> Response:
        """Distinct answers, oldest first, with no sign of their node.

        `second` gives those that only others have graded, without their verdict.
        """
        study = self.find(Study, study_id)
        query = self.parse_query(QueueSerializer)
        if query["queue"] == "second":
            return self.page(queues.for_second_opinion(study, self.user), BlindPhraseSerializer)
        select = {"waiting": queues.waiting_phrases, "disputed": queues.disputed_phrases}
        phrases = select.get(query["queue"], queues.phrases_in)(study)
        return self.page(
            phrases.filter(text__contains=query["search"].casefold()), PhraseSerializer
        )


class Grades(ApiView):
    @extend_schema(request=GradeSerializer, responses={204: None})
    def post(self, request: Request, phrase_id: int) -> Response:
        """Give or change a verdict. Every search that has this answer is worked out again."""
        phrase = self.find(Phrase, phrase_id, Role.ANNOTATOR)
        grade_phrase(phrase=phrase, grader=self.user, **self.parse(GradeSerializer))
        return Response(status=204)


class GraderAgreement(ApiView):
    serializer_class = GraderAgreementsSerializer

    def get(self, request: Request, study_id: int) -> Response:
        """For each pair of graders: the share of equal verdicts, and Cohen's kappa."""
        pairs = queues.grader_agreement(self.find(Study, study_id))
        return Response({"pairs": [{"graders": two, **asdict(figure)} for *two, figure in pairs]})


class RubricWords(ApiView):
    serializer_class = WordsSerializer

    def get(self, request: Request, rubric_id: int) -> Response:
        """The words that are accepted and rejected. A search names its `rubric`."""
        return Response(self.find(Rubric, rubric_id).words)

    @extend_schema(responses={202: JobSerializer})
    def put(self, request: Request, rubric_id: int) -> Response:
        """Replace the words, and judge again every answer that no grader has ruled on."""
        rubric = self.find(Rubric, rubric_id, Role.REVIEWER)
        job = change_words(rubric=rubric, words=self.parse(WordsSerializer), user=self.user)
        return Response(JobSerializer(job).data, status=202)


urlpatterns = [
    path("studies/<int:study_id>/phrases/", Phrases.as_view()),
    path("studies/<int:study_id>/grader-agreement/", GraderAgreement.as_view()),
    path("phrases/<int:phrase_id>/grades/", Grades.as_view()),
    path("rubrics/<int:rubric_id>/words/", RubricWords.as_view()),
]
