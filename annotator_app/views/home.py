"""The first page: one's projects, and a place to drop videos."""

from django.db.models import Count, OuterRef
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from annotator_app.models.videos import Video
from annotator_app.selectors.access import projects_of
from annotator_app.selectors.bin import binned_projects


def home(request: HttpRequest) -> HttpResponse:
    videos = Video.objects.filter(project=OuterRef("pk")).values("project")
    count = Coalesce(videos.annotate(count=Count("pk")).values("count"), 0)
    projects = projects_of(request.user).annotate(video_count=count)
    context = {"projects": projects, "binned": binned_projects(request.user)}
    return render(request, "home.html", context)


urlpatterns = [path("", home, name="home")]
