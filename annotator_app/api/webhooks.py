"""A project's webhooks, for its owners."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app.api.base import ApiView
from annotator_app.models.projects import Project, Role
from annotator_app.models.webhooks import Event, Webhook, WebhookMessage
from annotator_app.services.webhooks import create_webhook, ping, renew_secret


class WebhookSerializer(serializers.ModelSerializer[Webhook]):
    events = serializers.ListField(
        child=serializers.ChoiceField(Event.choices),
        allow_empty=False,
        max_length=len(Event),
        default=Event.values,
    )

    class Meta:
        model = Webhook
        fields = ["id", "url", "events", "allow_private", "needs_secret"]


class NewWebhookSerializer(WebhookSerializer):
    secret = serializers.CharField(read_only=True)

    class Meta(WebhookSerializer.Meta):
        fields = [*WebhookSerializer.Meta.fields, "secret"]


class WebhookMessageSerializer(serializers.ModelSerializer[WebhookMessage]):
    class Meta:
        model = WebhookMessage
        fields = ["key", "event", "data", "tries", "outcome", "created_at", "delivered_at"]


class Webhooks(ApiView):
    @extend_schema(responses=WebhookSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The project's webhooks, without their secrets."""
        webhooks = self.find(Project, project_id, Role.OWNER).webhooks.order_by("pk")
        return self.page(webhooks, WebhookSerializer)

    @extend_schema(request=WebhookSerializer, responses={201: NewWebhookSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """The `secret` that signs its messages is given this once."""
        project = self.find(Project, project_id, Role.OWNER)
        webhook = create_webhook(project=project, user=self.user, **self.parse(WebhookSerializer))
        return Response(NewWebhookSerializer(webhook).data, status=201)


class WebhookDetail(ApiView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, webhook_id: int) -> Response:
        """Delete the webhook. It is sent nothing more."""
        self.find(Webhook, webhook_id, Role.OWNER).delete()
        return Response(status=204)


class WebhookSecret(ApiView):
    @extend_schema(request=None, responses=NewWebhookSerializer)
    def post(self, request: Request, webhook_id: int) -> Response:
        """Replace its `secret`. The new one is given this once."""
        renew_secret(webhook=(webhook := self.find(Webhook, webhook_id, Role.OWNER)))
        return Response(NewWebhookSerializer(webhook).data)


class WebhookMessages(ApiView):
    @extend_schema(responses=WebhookMessageSerializer(many=True))
    def get(self, request: Request, webhook_id: int) -> Response:
        """Newest first."""
        messages = self.find(Webhook, webhook_id, Role.OWNER).messages.order_by("-pk")
        return self.page(messages, WebhookMessageSerializer)

    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, webhook_id: int) -> Response:
        """Have a `ping` sent now, after any messages that are owed."""
        ping(webhook=self.find(Webhook, webhook_id, Role.OWNER))
        return Response(status=204)


urlpatterns = [
    path("projects/<int:project_id>/webhooks/", Webhooks.as_view(), name="webhooks"),
    path("webhooks/<int:webhook_id>/", WebhookDetail.as_view(), name="webhook"),
    path("webhooks/<int:webhook_id>/secret/", WebhookSecret.as_view(), name="webhook-secret"),
    path("webhooks/<int:webhook_id>/messages/", WebhookMessages.as_view(), name="webhook-messages"),
]
