"""A study's recruiting: its terms, its estimate, and the verbs that start and stop it."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app.api.base import ApiView
from annotator_app.api.crowds.base import AmountField, CampaignView, web_address
from annotator_app.core.errors import ConflictError, InputError
from annotator_app.models.projects import Role
from annotator_app.models.recruiting import Campaign
from annotator_app.models.studies import Study
from annotator_app.selectors.recruiting import campaign_of, entrance_url, estimate_of
from annotator_app.selectors.spending import standing
from annotator_app.services.crowds import recruiting
from annotator_app.services.crowds.launch_checks import launch_checks
from annotator_app.services.crowds.provider_accounts import ProviderFailedError
from annotator_app.services.crowds.stopping import stop_now


class CostEstimateSerializer(s.Serializer[Any]):
    people = s.IntegerField()
    spare_people = s.IntegerField(help_text="Those whom the margin pays for.")
    rewards = AmountField()
    fees = AmountField()
    margin = AmountField()
    total = AmountField()
    hourly = AmountField()


class CampaignStandingSerializer(s.Serializer[Any]):
    people = s.DictField(child=s.IntegerField(), help_text="Submissions by status.")
    difference = AmountField(help_text="The provider's books less the ledger.")
    real_hourly = AmountField(allow_null=True, help_text="At the median real time.")
    notices = s.ListField(child=s.CharField())


def _screener(rule: dict[str, Any]) -> None:
    if not (rule.get("filter_id") and isinstance(rule.get("selected_values", []), list)):
        raise s.ValidationError("A screener has a filter_id, and any selected_values as a list.")


class CrowdRequirementsSerializer(s.Serializer[Any]):
    countries = s.ListField(
        child=s.RegexField(r"^[A-Z]{2}\Z"), max_length=30, required=False, help_text="MTurk."
    )
    approval_percent = s.IntegerField(
        min_value=0, max_value=100, required=False, help_text="MTurk."
    )
    approved_hits = s.IntegerField(min_value=0, max_value=10**6, required=False, help_text="MTurk.")
    filters = s.ListField(
        child=s.DictField(validators=[_screener]),
        max_length=50,
        required=False,
        help_text="Prolific's, as it takes them.",
    )

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and isinstance(data.get("countries"), str):
            data = data | {"countries": data["countries"].upper().replace(",", " ").split()}
        return super().to_internal_value(data)


class CampaignSerializer(s.ModelSerializer[Campaign]):
    account = s.IntegerField(source="account_id", allow_null=True, required=False)
    id_parameter = s.RegexField(r"^[\w-]{1,40}\Z", required=False)
    return_url = s.CharField(
        max_length=1000, required=False, allow_blank=True, validators=[web_address]
    )
    description = s.CharField(max_length=2000, required=False)
    reward = AmountField(required=False)
    minutes = s.IntegerField(min_value=1, max_value=240, required=False)
    budget = AmountField(required=False)
    margin_percent = s.IntegerField(min_value=0, max_value=200, required=False)
    wave_size = s.IntegerField(min_value=1, max_value=500, required=False)
    requirements = CrowdRequirementsSerializer(required=False)
    currency = s.CharField(read_only=True)
    reserved = AmountField(read_only=True)
    paid = AmountField(read_only=True)
    confirmed_estimate = CostEstimateSerializer(read_only=True, allow_null=True)
    estimate = s.SerializerMethodField()
    standing = s.SerializerMethodField()
    entrance = s.SerializerMethodField(
        help_text="For a link, add ?<id_parameter>=<the person's id>."
    )

    class Meta:
        model = Campaign
        read_only_fields = [
            "state",
            "waiting_for",
            "paused_because",
            "problem",
            "is_held",
            "reconciled_at",
        ]
        fields = [
            *("provider", "account", "id_parameter", "return_url", "title", "description"),
            *("reward", "minutes", "budget", "margin_percent", "wave_size", "requirements"),
            *("currency", "reserved", "paid", "estimate", "confirmed_estimate", "standing"),
            *("entrance", *read_only_fields),
        ]

    @extend_schema_field(CostEstimateSerializer(allow_null=True))
    def get_estimate(self, campaign: Campaign) -> Any:
        return CostEstimateSerializer(estimate_of(campaign)).data if campaign.account else None

    @extend_schema_field(CampaignStandingSerializer)
    def get_standing(self, campaign: Campaign) -> Any:
        return CampaignStandingSerializer(standing(campaign)).data

    def get_entrance(self, campaign: Campaign) -> str | None:
        here = self.context["request"].build_absolute_uri("/").rstrip("/")
        return entrance_url(campaign, here) if campaign.pk else None


class LaunchSerializer(s.Serializer[Any]):
    confirmed_total = AmountField(help_text="The estimate's total, as you read it.")


class LaunchCheckSerializer(s.Serializer[Any]):
    name = s.CharField()
    problem = s.CharField(help_text="Empty if the check passed.")


class LiftHoldSerializer(s.Serializer[Any]):
    old_copy_stopped = s.BooleanField()


class StoppedStudiesSerializer(s.Serializer[Any]):
    stopped = s.ListField(child=s.IntegerField(), help_text="Study ids.")


class CampaignAction(CampaignView):
    serializer_class = CampaignSerializer

    def answer(self, campaign: Campaign) -> Response:
        return Response(self.get_serializer(campaign_of(campaign.study)).data)


class CampaignDetail(CampaignAction):
    def get(self, request: Request, study_id: int) -> Response:
        """The terms, the estimate, and where recruiting stands."""
        return self.answer(self.campaign(study_id))

    def patch(self, request: Request, study_id: int) -> Response:
        """Set the terms. While recruiting, only the budget and the wave size can change."""
        campaign = self.campaign(study_id)
        terms = self.parse(CampaignSerializer, partial=True)
        if "account_id" in terms:
            chosen = terms.pop("account_id")
            terms["account"] = campaign.study.project.provider_accounts.filter(pk=chosen).first()
            if chosen is not None and not terms["account"]:
                raise InputError("This project has no such account.")
        return self.answer(recruiting.set_terms(study=campaign.study, **terms))


class Check(CampaignView):
    pagination_class = None

    @extend_schema(request=None, responses=LaunchCheckSerializer(many=True))
    def post(self, request: Request, study_id: int) -> Response:
        """Run the launch checks, and launch nothing."""
        if not (campaign := self.campaign(study_id)).is_paid:
            raise ConflictError("Choose a paid crowd first.")
        return Response(LaunchCheckSerializer(launch_checks(campaign), many=True).data)


class Launch(CampaignAction):
    @extend_schema(request=LaunchSerializer)
    def post(self, request: Request, study_id: int) -> Response:
        """Open the study and start buying places."""
        campaign = self.campaign(study_id)
        recruiting.launch(campaign=campaign, user=self.user, **self.parse(LaunchSerializer))
        return self.answer(campaign)


class Pause(CampaignAction):
    @extend_schema(request=None)
    def post(self, request: Request, study_id: int) -> Response:
        """Buy no more places until recruiting is resumed."""
        recruiting.pause(campaign=(campaign := self.campaign(study_id)))
        return self.answer(campaign)


class Resume(CampaignAction):
    @extend_schema(request=None)
    def post(self, request: Request, study_id: int) -> Response:
        """Go on buying places."""
        recruiting.resume(campaign=(campaign := self.campaign(study_id)))
        return self.answer(campaign)


class Reconcile(CampaignAction):
    @extend_schema(request=None)
    def post(self, request: Request, study_id: int) -> Response:
        """Compare the ledger with the provider's books now. `reconciled_at` is null until then."""
        recruiting.reconcile_now(campaign=(campaign := self.campaign(study_id)))
        return self.answer(campaign)


class LiftHold(CampaignAction):
    @extend_schema(request=LiftHoldSerializer)
    def post(self, request: Request, study_id: int) -> Response:
        """After a restore, let payments go on."""
        campaign = self.campaign(study_id)
        recruiting.lift_hold(campaign=campaign, **self.parse(LiftHoldSerializer))
        return self.answer(campaign)


def _stop(studies: Any) -> list[Study]:
    stopped, problems = stop_now(studies)
    if problems:
        advice = "Recruiting is stopped here, and Praxino keeps trying to close these."
        raise ProviderFailedError(" ".join([advice, *problems]))
    return stopped


class Stop(CampaignAction):
    @extend_schema(request=None)
    def post(self, request: Request, study_id: int) -> Response:
        """Close this study's listings. People at work may finish, and are paid."""
        campaign = self.campaign(study_id)
        _stop(Study.objects.filter(pk=study_id))
        return self.answer(campaign)


class StopEverything(ApiView):
    @extend_schema(request=None, responses=StoppedStudiesSerializer)
    def post(self, request: Request) -> Response:
        """Stop recruiting in every project that you own."""
        owned = {"project__memberships__user": self.user, "project__memberships__role": Role.OWNER}
        return Response({"stopped": [study.pk for study in _stop(Study.objects.filter(**owned))]})


VERBS = {
    "check": Check,
    "launch": Launch,
    "pause": Pause,
    "resume": Resume,
    "stop": Stop,
    "reconcile": Reconcile,
    "lift-hold": LiftHold,
}
urlpatterns = [
    path("studies/<int:study_id>/recruiting/", CampaignDetail.as_view(), name="recruiting"),
    path("stop-recruiting/", StopEverything.as_view(), name="stop-recruiting"),
    *(
        path(
            f"studies/<int:study_id>/recruiting/{verb}/", view.as_view(), name=f"recruiting-{verb}"
        )
        for verb, view in VERBS.items()
    ),
]
