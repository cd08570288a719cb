"""A project's accounts with paid crowds. Secrets go in and never come out."""

import re
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app.api.base import ApiView
from annotator_app.api.crowds.base import AmountField, web_address
from annotator_app.models.projects import Project, Role
from annotator_app.models.recruiting import Provider, ProviderAccount
from annotator_app.services.crowds import provider_accounts
from annotator_app.services.crowds.launch_checks import is_local

NEEDED = {Provider.PROLIFIC: ["workspace_id", "provider_project_id"], Provider.MTURK: ["key_id"]}


def _identifier(**options: Any) -> s.RegexField:
    return s.RegexField(
        r"^[A-Za-z0-9]*\Z", max_length=64, required=False, allow_blank=True, **options
    )


def _other_address(value: str) -> None:
    web_address(value)
    if not re.fullmatch(r"https?://[\w.:\[\]/-]+", value, re.ASCII):
        raise s.ValidationError("Give a host, a port and a path, and nothing else.")
    if not (value.startswith("https://") or is_local(value)):
        raise s.ValidationError("Credentials leave this network over HTTPS only.")


class ProviderCredentialsSerializer(s.Serializer[Any]):
    secret = s.RegexField(
        r"^[!-~]+\Z",
        max_length=256,
        write_only=True,
        help_text="Prolific's API token, or the AWS secret access key.",
    )
    key_id = _identifier(write_only=True, help_text="MTurk: the AWS access key id.")


class ProviderAccountSerializer(ProviderCredentialsSerializer):
    id = s.IntegerField(read_only=True)
    provider = s.RegexField(r"^(prolific|mturk)\Z", help_text="prolific or mturk.")
    name = s.CharField(max_length=100)
    workspace_id = _identifier(help_text="Prolific.")
    provider_project_id = _identifier(help_text="Prolific: the project that holds the studies.")
    sandbox = s.BooleanField(required=False, default=True, help_text="MTurk.")
    endpoint = s.CharField(
        max_length=200, required=False, allow_blank=True, validators=[_other_address]
    )
    worker_site = s.CharField(
        max_length=200, required=False, allow_blank=True, validators=[_other_address]
    )
    needs_credentials = s.BooleanField(read_only=True, help_text="As after a restore elsewhere.")
    currency = s.CharField(read_only=True)
    balance = AmountField(read_only=True)

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        if missing := [name for name in NEEDED[data["provider"]] if not data.get(name)]:
            raise s.ValidationError(dict.fromkeys(missing, "This provider needs it."))
        return data | {name: data.get(name, "").rstrip("/") for name in ("endpoint", "worker_site")}


class ScreenerSerializer(s.Serializer[Any]):
    filter_id = s.CharField()
    title = s.CharField(required=False)
    question = s.CharField(required=False)
    type = s.CharField(help_text="select or range.")
    data_type = s.CharField(required=False)
    choices = s.DictField(required=False, help_text="The words for each value of a select.")
    min = s.JSONField(required=False)
    max = s.JSONField(required=False)


class ProviderAccountList(ApiView):
    queryset = ProviderAccount.objects.none()

    @extend_schema(responses=ProviderAccountSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The project's Prolific and MTurk accounts, without their credentials."""
        accounts = self.find(Project, project_id, Role.OWNER).provider_accounts.all()
        return self.page(accounts, ProviderAccountSerializer)

    @extend_schema(request=ProviderAccountSerializer, responses={201: ProviderAccountSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Connect an account. It is stored only if the provider accepts the credentials."""
        project = self.find(Project, project_id, Role.OWNER)
        fields = self.parse(ProviderAccountSerializer)
        account = provider_accounts.connect_account(project=project, user=self.user, **fields)
        return Response(ProviderAccountSerializer(account).data, status=201)


class ProviderAccountDetail(ApiView):
    @extend_schema(request=ProviderCredentialsSerializer, responses=ProviderAccountSerializer)
    def patch(self, request: Request, provider_account_id: int) -> Response:
        """Replace the credentials."""
        account = self.find(ProviderAccount, provider_account_id, Role.OWNER)
        fields = self.parse(ProviderCredentialsSerializer)
        provider_accounts.replace_credentials(account=account, **fields)
        return Response(ProviderAccountSerializer(account).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, provider_account_id: int) -> Response:
        """Disconnect the account."""
        account = self.find(ProviderAccount, provider_account_id, Role.OWNER)
        provider_accounts.remove_account(account=account)
        return Response(status=204)


class Screeners(ApiView):
    pagination_class = None

    @extend_schema(responses=ScreenerSerializer(many=True))
    def get(self, request: Request, provider_account_id: int) -> Response:
        """Ask Prolific which screeners a study's `requirements.filters` can use."""
        account = self.find(ProviderAccount, provider_account_id, Role.OWNER)
        screeners = provider_accounts.screeners_of(account=account)
        return Response(ScreenerSerializer(screeners, many=True).data)


urlpatterns = [
    path(
        "provider-accounts/<int:provider_account_id>/screeners/",
        Screeners.as_view(),
        name="screeners",
    ),
    path(
        "projects/<int:project_id>/provider-accounts/",
        ProviderAccountList.as_view(),
        name="provider-accounts",
    ),
    path(
        "provider-accounts/<int:provider_account_id>/",
        ProviderAccountDetail.as_view(),
        name="provider-account",
    ),
]
