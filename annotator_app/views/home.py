"""The first page: one's projects, and a place to drop videos."""

from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from annotator_app.selectors.access import projects_of
from annotator_app.selectors.bin import binned_projects


def home(request: HttpRequest) -> HttpResponse:
    count = Count("videos", filter=Q(videos__deleted_at=None))
    projects = projects_of(request.user).annotate(video_count=count)
    context = {"projects": projects, "binned": binned_projects(request.user)}
    return render(request, "home.html", context)


urlpatterns = [path("", home, name="home")]
