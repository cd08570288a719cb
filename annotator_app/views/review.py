"""The queue of work to review, one video's review, and the way to one's next task."""

from typing import Any

from django.db.models import Count, Exists, OuterRef, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path

from annotator_app.models.annotations import Annotation, AuthorKind, Status
from annotator_app.models.projects import Project, Role
from annotator_app.models.review import Assignment
from annotator_app.models.videos import Video
from annotator_app.selectors.access import get_for, works_alone
from annotator_app.selectors.annotations import annotations_in
from annotator_app.selectors.review import review_of
from annotator_app.selectors.tasks import next_task, next_to_review
from annotator_app.views.base import number_in, page_of, project_page, user_of

LISTS = {Status.SUBMITTED: "Waiting", Status.SENT_BACK: "Sent back", Status.ACCEPTED: "Accepted"}


def queue(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_for(request.user, Project, project_id)
    status = asked if (asked := request.GET.get("status")) in LISTS else Status.SUBMITTED
    rows = annotations_in(project).filter(status=status).order_by("pk")
    page = page_of(request, rows.prefetch_related("video"), 50)
    return project_page(
        request,
        project,
        "review-queue",
        "review/queue.html",
        lists=LISTS,
        status=status,
        page=page,
        team=_team(project),
        alone=works_alone(user_of(request), project.pk),
    )


def _team(project: Project) -> list[dict[str, Any]]:
    done = Annotation.objects.filter(
        video=OuterRef("video"), author=OuterRef("user"), submitted_at__isnull=False
    )
    assigned = Assignment.objects.filter(video__project=project, video__deleted_at=None)
    counts = assigned.values("user").annotate(
        total=Count("pk"), done=Count("pk", filter=Q(Exists(done)))
    )
    by_user = {row["user"]: row for row in counts}
    members = project.memberships.exclude(role=Role.VIEWER).select_related("user").order_by("pk")
    return [{"member": member, **by_user.get(member.user_id, {})} for member in members]


def review(request: HttpRequest, video_id: int) -> HttpResponse:
    video = get_for(request.user, Video.objects.select_related("project"), video_id)
    data = review_of(video)
    everything = annotations_in(video.project).filter(video=video)
    rows = {row.pk: row for row in everything.prefetch_related("comments__author")}
    names = {pk: row.author_name for pk, row in rows.items()}
    finished = [a for a in rows.values() if a.status in (Status.SUBMITTED, Status.ACCEPTED)]
    return project_page(
        request,
        video.project,
        "review-queue",
        "review/review.html",
        video=video,
        strips=[
            described | {"row": rows.pop(described["id"])} for described in data["annotations"]
        ],
        others=list(rows.values()),
        agreement=[
            row | {"names": (names[row["first"]], names[row["second"]])}
            for row in data["agreement"]
        ],
        mergeable=sum(a.author_kind != AuthorKind.CONSENSUS for a in finished) > 1,
        next_video=next_to_review(project=video.project, after=video.pk),
    )


def go_to_next(request: HttpRequest, project_id: int) -> HttpResponse:
    """The editor on one's next task or, with `review`, the next video to review."""
    project = get_for(request.user, Project, project_id, Role.ANNOTATOR)
    after = number_in(request, "after") or 0
    if "review" in request.GET:
        waiting = next_to_review(project=project, after=after)
        return redirect("review", waiting) if waiting else redirect("review-queue", project.pk)
    if video := next_task(project=project, user=user_of(request), after=after):
        return redirect("editor", video.pk)
    return project_page(request, project, "project", "review/all_done.html")


urlpatterns = [
    path("projects/<int:project_id>/review/", queue, name="review-queue"),
    path("projects/<int:project_id>/next/", go_to_next, name="next-task"),
    path("videos/<int:video_id>/review/", review, name="review"),
]
