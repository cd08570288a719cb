"""Studies and their visits."""

from dataclasses import asdict
from typing import Any

import django_filters
from django.http import HttpRequest
from django.urls import path, reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app.api.base import ApiView, public_url
from annotator_app.core.errors import ConflictError, InputError
from annotator_app.models.projects import Project, Role
from annotator_app.models.studies import ActionType, Study
from annotator_app.models.visits import Visit
from annotator_app.selectors.recruiting import demand_of, is_paid
from annotator_app.services.studies.participants import erase_by_name
from annotator_app.services.studies.studies import create_study, set_study_status, update_study
from annotator_app.services.studies.visits import redeem_code


def plain_link(study: Study, request: HttpRequest) -> str:
    return public_url(request, reverse("join", args=[study.link_key]))


class StudySerializer(serializers.ModelSerializer[Study]):
    link = serializers.SerializerMethodField(help_text="The plain link for participants.")

    class Meta:
        model = Study
        fields = [
            *("id", "project", "name", "kind", "status", "link", "consent", "instructions"),
            *("debrief", "practice_trials", "catch_trials", "trial_minutes", "created_at"),
        ]
        read_only_fields = ["project", "status"]
        extra_kwargs = {
            "practice_trials": {"max_value": 5},
            "catch_trials": {"max_value": 5},
            "trial_minutes": {"min_value": 1, "max_value": 120},
        }

    def get_link(self, study: Study) -> str:
        return plain_link(study, self.context["request"])


class DemandSerializer(serializers.Serializer[Any]):
    people = serializers.IntegerField(help_text="How many more could be given a stimulus now.")
    waiting_answers = serializers.IntegerField()
    held_by_grading = serializers.BooleanField()
    finished = serializers.BooleanField()


class VisitSerializer(serializers.ModelSerializer[Visit]):
    participant = serializers.CharField(source="participant.pseudonym")
    provider = serializers.CharField(source="participant.provider")

    class Meta:
        model = Visit
        fields = [
            *("id", "participant", "provider", "stage", "shown", "failed_check"),
            *("completion_code", "redeemed_at", "created_at", "finished_at"),
        ]


class CodeSerializer(serializers.Serializer[Any]):
    code = serializers.CharField(max_length=40)


class ErasureSerializer(serializers.Serializer[Any]):
    participant = serializers.CharField(
        max_length=200, help_text="A pseudonym, a provider's id or a completion code."
    )


class ActionTypeSerializer(serializers.ModelSerializer[ActionType]):
    class Meta:
        model = ActionType
        fields = ["id", "name"]


class VisitFilter(django_filters.FilterSet):
    stage = django_filters.ChoiceFilter(choices=Visit.Stage.choices)
    failed_check = django_filters.BooleanFilter()


class StudyView(ApiView):
    serializer_class = StudySerializer

    def answer(self, study: Study, status: int = 200) -> Response:
        return Response(self.get_serializer(study).data, status=status)


class StudyList(StudyView):
    @extend_schema(responses=StudySerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The project's studies, newest first."""
        return self.page(self.find(Project, project_id).studies.order_by("-pk"), StudySerializer)

    @extend_schema(responses={201: StudySerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Make a study. It takes no participants until it is opened."""
        project = self.find(Project, project_id, Role.OWNER)
        fields = self.parse(StudySerializer)
        if fields.get("kind") == Study.Kind.ANNOTATION:
            raise InputError("An annotation batch is made with a POST to the project's batches/.")
        return self.answer(create_study(project=project, **fields), 201)


class StudyDetail(StudyView):
    def get(self, request: Request, study_id: int) -> Response:
        """A study's status, texts and plain `link`."""
        return self.answer(self.find(Study, study_id))

    def patch(self, request: Request, study_id: int) -> Response:
        """Change its name, its texts or its trials."""
        study = self.find(Study, study_id, Role.OWNER)
        changes = self.parse(StudySerializer, partial=True)
        if changes.pop("kind", study.kind) != study.kind:
            raise InputError("A study's kind cannot be changed.")
        update_study(study=study, **changes)
        return self.answer(study)


class StudyStatus(StudyView):
    status = ""

    @extend_schema(request=None)
    def post(self, request: Request, study_id: int) -> Response:
        """Open, pause or close the study. Whoever has a stimulus on screen may still answer."""
        study = self.find(Study, study_id, Role.OWNER)
        if self.status == Study.Status.LIVE and is_paid(study):
            raise ConflictError("A paid study is launched and resumed from its recruiting page.")
        set_study_status(study=study, status=self.status)
        return self.answer(study)


class StudyDemand(ApiView):
    serializer_class = DemandSerializer

    def get(self, request: Request, study_id: int) -> Response:
        """How many more people the study could use, and what holds it up."""
        return Response(asdict(demand_of(self.find(Study, study_id))))


class Visits(ApiView):
    queryset = Visit.objects.none()
    filterset_class = VisitFilter

    @extend_schema(responses=VisitSerializer(many=True))
    def get(self, request: Request, study_id: int) -> Response:
        """Visits under their pseudonyms, newest first."""
        visits = self.find(Study, study_id, Role.OWNER).visits.select_related("participant")
        return self.page(visits.order_by("-pk"), VisitSerializer)


class Redeem(ApiView):
    @extend_schema(request=CodeSerializer, responses=VisitSerializer)
    def post(self, request: Request, study_id: int) -> Response:
        """Check a completion code. Each can be redeemed once."""
        study = self.find(Study, study_id, Role.OWNER)
        return Response(
            VisitSerializer(redeem_code(study=study, **self.parse(CodeSerializer))).data
        )


class Erase(ApiView):
    @extend_schema(request=ErasureSerializer, responses={204: None})
    def post(self, request: Request, study_id: int) -> Response:
        """Erase one of this study's participants, from every study. This cannot be undone."""
        study = self.find(Study, study_id, Role.OWNER)
        erase_by_name(
            study=study, user=self.user, name=self.parse(ErasureSerializer)["participant"]
        )
        return Response(status=204)


class ActionTypes(ApiView):
    @extend_schema(responses=ActionTypeSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The installation's action types. Naming a new one in a search adds it."""
        return self.page(ActionType.objects.order_by("key"), ActionTypeSerializer)


urlpatterns = [
    path("action-types/", ActionTypes.as_view()),
    path("projects/<int:project_id>/studies/", StudyList.as_view(), name="studies"),
    path("studies/<int:study_id>/", StudyDetail.as_view(), name="study"),
    path("studies/<int:study_id>/open/", StudyStatus.as_view(status=Study.Status.LIVE)),
    path("studies/<int:study_id>/pause/", StudyStatus.as_view(status=Study.Status.PAUSED)),
    path("studies/<int:study_id>/close/", StudyStatus.as_view(status=Study.Status.CLOSED)),
    path("studies/<int:study_id>/demand/", StudyDemand.as_view()),
    path("studies/<int:study_id>/visits/", Visits.as_view()),
    path("studies/<int:study_id>/redeem/", Redeem.as_view()),
    path("studies/<int:study_id>/erase/", Erase.as_view()),
]
