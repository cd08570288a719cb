"""One's own password and API tokens."""

from typing import Any

from django.contrib.auth import update_session_auth_hash
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.authentication import SessionAuthentication
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app.api.base import ApiView
from annotator_app.core.errors import ForbiddenError
from annotator_app.models.users import ApiToken
from annotator_app.services.limits import limit_rate
from annotator_app.services.workspace.accounts import create_token, set_password


class TokenSerializer(serializers.ModelSerializer[ApiToken]):
    token = serializers.CharField(read_only=True, help_text="Given once, on creation.")

    class Meta:
        model = ApiToken
        fields = ["id", "name", "created_at", "token"]


class PasswordSerializer(serializers.Serializer[Any]):
    old_password = serializers.CharField(trim_whitespace=False, default="")
    password = serializers.CharField(trim_whitespace=False, max_length=200)


class Tokens(ApiView):
    @extend_schema(responses=TokenSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Your tokens, without their secrets."""
        return self.page(self.user.tokens.order_by("pk"), TokenSerializer)

    @extend_schema(request=TokenSerializer, responses={201: TokenSerializer})
    def post(self, request: Request) -> Response:
        """Make a token. Its secret is given this once."""
        row, secret = create_token(user=self.user, **self.parse(TokenSerializer))
        return Response({**TokenSerializer(row).data, "token": secret}, status=201)


class TokenDetail(ApiView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, token_id: int) -> Response:
        """Revoke a token."""
        get_object_or_404(self.user.tokens, pk=token_id).delete()
        return Response(status=204)


class Password(ApiView):
    authentication_classes = [SessionAuthentication]  # A leaked token cannot take the account.

    @extend_schema(exclude=True)
    def post(self, request: Request) -> Response:
        """Set your password. This needs a signed-in browser, not a token."""
        data = self.parse(PasswordSerializer)
        limit_rate(f"password of {self.user.pk}", most=10, seconds=300)
        vouched_for = request.session.get("by_link") or not self.user.has_usable_password()
        if not vouched_for and not self.user.check_password(data["old_password"]):
            raise ForbiddenError("The current password is wrong.")
        set_password(user=self.user, password=data["password"])
        request.session.pop("by_link", None)
        update_session_auth_hash(request, self.user)
        return Response(status=204)


urlpatterns = [
    path("account/tokens/", Tokens.as_view(), name="tokens"),
    path("account/tokens/<int:token_id>/", TokenDetail.as_view(), name="token"),
    path("account/password/", Password.as_view(), name="password"),
]
