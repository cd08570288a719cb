"""The first page: one's projects, and a place to drop videos."""

from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from annotator_app.models.projects import Project, Role
from annotator_app.selectors.access import projects_of


def home(request: HttpRequest) -> HttpResponse:
    live = Q(videos__deleted_at=None)
    context = {
        "projects": projects_of(request.user).annotate(video_count=Count("videos", filter=live)),
        "binned": Project.with_binned.exclude(deleted_at=None).filter(
            memberships__user=request.user.pk, memberships__role=Role.OWNER
        ),
    }
    return render(request, "home.html", context)


urlpatterns = [path("", home, name="home")]
