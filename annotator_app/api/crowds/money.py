"""The ledger, listings, submissions and bonuses of a study."""

from typing import Any

import django_filters
from django.db.models import QuerySet
from django.http.response import HttpResponseBase
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app.api.base import ApiView
from annotator_app.api.crowds.base import AmountField, CampaignView
from annotator_app.api.files import download
from annotator_app.core.errors import InputError
from annotator_app.core.money import to_decimal
from annotator_app.core.spreadsheet import csv_chunks
from annotator_app.core.work_status import CHOICES
from annotator_app.models.ledger import Bonus, LedgerEntry
from annotator_app.models.projects import Role
from annotator_app.models.recruiting import Listing, Submission
from annotator_app.selectors import places
from annotator_app.services.crowds.bonuses import give_bonuses, resolve_bonus
from annotator_app.services.crowds.payments import decide_submission


class LedgerEntrySerializer(s.ModelSerializer[LedgerEntry]):
    reserved = AmountField()
    paid = AmountField(help_text="The fee included.")
    fee = AmountField()

    class Meta:
        model = LedgerEntry
        fields = [
            "id",
            "created_at",
            "kind",
            "reserved",
            "paid",
            "fee",
            "currency",
            "note",
            "listing",
        ]


class ListingSerializer(s.ModelSerializer[Listing]):
    reserved = AmountField()
    provider_total = AmountField()
    difference = AmountField()

    class Meta:
        model = Listing
        fields = [
            *("id", "number", "provider_id", "state", "is_open", "places", "reserved"),
            *("provider_total", "difference", "reconciled_at"),
        ]


class SubmissionSerializer(s.ModelSerializer[Submission]):
    participant = s.CharField(source="visit.participant.pseudonym", default=None)
    stage = s.CharField(source="visit.stage", default=None, help_text="Of their visit here.")

    class Meta:
        model = Submission
        fields = ["id", "listing", "assignment_id", "participant", "stage", "status", "decision"]


class BonusSerializer(s.ModelSerializer[Bonus]):
    amount = AmountField()

    class Meta:
        model = Bonus
        fields = ["id", "submission", "kind", "state", "amount", "reason", "problem", "sent_at"]


class NewBonusSerializer(s.Serializer[Any]):
    key = s.RegexField(r"^[\w-]{1,50}\Z", help_text="Made by you. A repeat pays nobody again.")
    amount = AmountField(help_text="For each person.")
    reason = s.CharField(max_length=500, help_text="MTurk shows it to the worker.")
    submissions = s.ListField(
        child=s.IntegerField(min_value=1, max_value=2**63 - 1), max_length=1000, default=list
    )
    everyone = s.BooleanField(default=False, help_text="All who got the reward, instead of a list.")

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        if not data["amount"]:
            raise s.ValidationError("A bonus is more than nothing.")
        if bool(data["submissions"]) == data["everyone"]:
            raise s.ValidationError("Give either submissions or everyone.")
        return data


class SubmissionDecisionSerializer(s.Serializer[Any]):
    decision = s.ChoiceField(Submission.Decision.choices)
    message = s.CharField(max_length=1000, default="", allow_blank=True, help_text="To reject.")


class BonusOutcomeSerializer(s.Serializer[Any]):
    outcome = s.RegexField(r"^(paid|send|cancel)\Z", help_text="paid, send or cancel.")


class SubmissionFilter(django_filters.FilterSet):
    status = django_filters.ChoiceFilter(choices=CHOICES)
    to_review = django_filters.BooleanFilter(method="filter_to_review")
    to_approve_on_site = django_filters.BooleanFilter(method="filter_on_site")

    def filter_to_review(self, rows: QuerySet[Submission], name: str, value: bool) -> Any:
        return places.to_review(rows) if value else rows

    def filter_on_site(self, rows: QuerySet[Submission], name: str, value: bool) -> Any:
        return places.to_approve_on_site(rows) if value else rows


class Ledger(CampaignView):
    queryset = LedgerEntry.objects.none()

    @extend_schema(responses=LedgerEntrySerializer(many=True))
    def get(self, request: Request, study_id: int) -> Response:
        """Every commitment and payment, newest first."""
        rows = LedgerEntry.objects.filter(campaign=self.campaign(study_id).pk or 0)
        return self.page(rows, LedgerEntrySerializer)


class LedgerFile(CampaignView):
    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, study_id: int) -> HttpResponseBase:
        """The whole ledger as a table."""
        entries = LedgerEntry.objects.filter(campaign=self.campaign(study_id).pk or 0)
        rows = (
            [
                e.created_at.isoformat(),
                e.kind,
                *map(to_decimal, (e.reserved, e.paid, e.fee)),
                e.currency,
                e.note,
            ]
            for e in entries.order_by("pk").iterator()
        )
        header = ["time", "kind", "reserved", "paid", "fee", "currency", "note"]
        return download(csv_chunks(header, rows), f"ledger-{study_id}.csv")


class Listings(CampaignView):
    queryset = Listing.objects.none()

    @extend_schema(responses=ListingSerializer(many=True))
    def get(self, request: Request, study_id: int) -> Response:
        """The HITs or Prolific studies, each with its last reconciliation."""
        rows = Listing.objects.filter(campaign=self.campaign(study_id).pk or 0)
        return self.page(rows, ListingSerializer)


class Submissions(CampaignView):
    queryset = Submission.objects.none()
    filterset_class = SubmissionFilter

    @extend_schema(responses=SubmissionSerializer(many=True))
    def get(self, request: Request, study_id: int) -> Response:
        """The work that the provider has on its books for this study."""
        rows = places.submissions_of(self.campaign(study_id))
        return self.page(rows.select_related("visit__participant"), SubmissionSerializer)


class Decide(ApiView):
    @extend_schema(request=SubmissionDecisionSerializer, responses=SubmissionSerializer)
    def post(self, request: Request, submission_id: int) -> Response:
        """Approve or reject a submission that has no finished work here."""
        submission = self.find(Submission, submission_id, Role.OWNER)
        decide_submission(submission=submission, **self.parse(SubmissionDecisionSerializer))
        return Response(SubmissionSerializer(submission).data)


class Bonuses(CampaignView):
    queryset = Bonus.objects.none()

    @extend_schema(responses=BonusSerializer(many=True))
    def get(self, request: Request, study_id: int) -> Response:
        """The study's bonuses, paid or waiting."""
        return self.page(places.bonuses_of(self.campaign(study_id)), BonusSerializer)

    @extend_schema(request=NewBonusSerializer, responses={201: BonusSerializer(many=True)})
    def post(self, request: Request, study_id: int) -> Response:
        """Reserve a bonus for each person or, if the budget is short, for none."""
        campaign, order = self.campaign(study_id), self.parse(NewBonusSerializer)
        rows = places.submissions_of(campaign).select_related("listing")
        ids = set(order.pop("submissions"))
        if order.pop("everyone"):
            people = list(rows.filter(places.REWARDED).exclude(worker_id=""))
        else:
            people = list(rows.filter(pk__in=ids))
        if not people or len(people) < len(ids):
            raise InputError("This study has no such submissions to give a bonus for.")
        given = give_bonuses(campaign=campaign, submissions=people, **order)
        return Response(BonusSerializer(given, many=True).data, status=201)


class Resolve(ApiView):
    @extend_schema(request=BonusOutcomeSerializer, responses=BonusSerializer)
    def post(self, request: Request, bonus_id: int) -> Response:
        """Say that a stuck bonus was paid, or send it again, or cancel it."""
        bonus = self.find(Bonus, bonus_id, Role.OWNER)
        resolve_bonus(bonus=bonus, **self.parse(BonusOutcomeSerializer))
        return Response(BonusSerializer(bonus).data)


STUDY = "studies/<int:study_id>/recruiting"
urlpatterns = [
    path(f"{STUDY}/ledger/", Ledger.as_view(), name="ledger"),
    path(f"{STUDY}/ledger.csv", LedgerFile.as_view(), name="ledger-file"),
    path(f"{STUDY}/listings/", Listings.as_view(), name="listings"),
    path(f"{STUDY}/submissions/", Submissions.as_view(), name="submissions"),
    path(f"{STUDY}/bonuses/", Bonuses.as_view(), name="bonuses"),
    path("submissions/<int:submission_id>/decide/", Decide.as_view(), name="decide-submission"),
    path("bonuses/<int:bonus_id>/resolve/", Resolve.as_view(), name="resolve-bonus"),
]
