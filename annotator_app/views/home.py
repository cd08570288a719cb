"""The first page: one's projects, and a place to drop videos."""

from django.db.models import Count, OuterRef
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from annotator_app.models.videos import Video, VideoStatus
from annotator_app.selectors.access import projects_of
from annotator_app.selectors.bin import binned_projects, purges


def home(request: HttpRequest) -> HttpResponse:
    videos = Video.objects.filter(project=OuterRef("pk")).values("project")
    count = Coalesce(videos.annotate(count=Count("pk")).values("count"), 0)
    cover = videos.filter(status=VideoStatus.READY).order_by("pk").values("pk")[:1]
    projects = projects_of(request.user).annotate(video_count=count, cover=cover)
    jobs = dict(purges().filter(created_by=request.user.pk).values_list("args__project_id", "pk"))
    binned = [(project, jobs.get(project.pk)) for project in binned_projects(request.user)]
    context = {"projects": projects, "binned": binned}
    return render(request, "home.html", context)


urlpatterns = [path("", home, name="home")]
