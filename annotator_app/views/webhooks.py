"""A project's webhooks, and how their latest messages fared."""

from django.db.models import Count, Prefetch, Q
from django.http import HttpRequest, HttpResponse
from django.urls import path

from annotator_app.models.projects import Project, Role
from annotator_app.models.webhooks import Event, WebhookMessage
from annotator_app.selectors.access import get_for
from annotator_app.views.base import project_page


def webhooks(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_for(request.user, Project, project_id, Role.OWNER)
    tried = WebhookMessage.objects.filter(tries__gt=0).defer("data").order_by("-pk")
    owed = Count("messages", filter=Q(messages__delivered_at=None))
    rows = project.webhooks.annotate(owed=owed)
    rows = rows.prefetch_related(Prefetch("messages", tried[:5], "latest")).order_by("pk")
    context = {"webhooks": rows, "events": Event.choices}
    return project_page(request, project, "settings", "settings/webhooks.html", **context)


urlpatterns = [path("projects/<int:project_id>/settings/webhooks/", webhooks, name="webhooks")]
