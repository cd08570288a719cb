"""The editor's page, and the one JSON object from which the editor takes all that it knows."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path, reverse
from django.views.decorators.cache import never_cache

from annotator_app.core.labels import frames_to_label
from annotator_app.models.annotations import Annotation, AuthorKind, Status
from annotator_app.models.projects import Role, at_least
from annotator_app.models.videos import Video
from annotator_app.selectors.access import get_for, role_of, works_alone
from annotator_app.selectors.annotations import can_edit
from annotator_app.services.labelling.annotations import open_annotation
from annotator_app.views.base import number_in, user_of

SHORT_SECONDS = 20  # A longer video is for tracks, and has no frames chosen for outlining.
IMPORTED = re.compile(r'^import [^;]*? from "(.+)";', re.MULTILINE)


def editor_config(
    video: Video,
    *,
    storage_key: str,
    urls: dict[str, str],
    frames: tuple[int, int] | None = None,
    to_label: Sequence[int] | None = None,
    start_frame: int | None = None,
    tools: Sequence[str] | None = None,
    chrome: str = "full",
    title: str = "",
    instructions: str = "",
    submit_label: str = "Submit",
    read_only: bool = False,
    annotation: Annotation | None = None,
) -> dict[str, Any]:
    """The `config` of editor/editor.html. `editor/config.js` describes each field."""
    first, last = frames or (0, video.frame_count - 1)
    if to_label is None:
        is_short = video.duration <= SHORT_SECONDS
        to_label = frames_to_label(video.frame_count) if is_short else []
    to_label = [frame for frame in to_label if first <= frame <= last]
    done = annotation.labelled_frames if annotation else []
    if start_frame is None:
        start_frame = next((n for n in (*to_label, *done) if (n in done) == read_only), first)
    is_full = chrome == "full"
    return {
        "video": {
            "id": video.pk if is_full else 0,
            "name": video.name if is_full else "task",
            "width": video.width,
            "height": video.height,
            "frame_count": video.frame_count,
            "fps": video.fps,
        },
        "project": video.project_id if is_full else None,
        "annotation": annotation and annotation.pk,
        "storage_key": storage_key,
        "urls": urls,
        "frames": [first, last],
        "to_label": to_label,
        "start_frame": min(max(start_frame, first), last),
        "tools": list(tools or ("polygon", "box")),
        "chrome": chrome,
        "read_only": read_only,
        "title": title or (video.name if is_full else "Task"),
        "instructions": instructions,
        "submit_label": submit_label,
        "scripts": _scripts(),
    }


@cache
def _scripts() -> list[str]:
    """The editor's modules. The page names them all, so that they load in one round trip."""
    static, names = Path(settings.STATICFILES_DIRS[0]), ["js/pages/editor.js"]
    for name in names:  # It grows as it is walked.
        imported = IMPORTED.findall((static / name).read_text(encoding="utf-8"))
        names += [found for path in imported if (found := urljoin(name, path)) not in names]
    return [settings.STATIC_URL + name for name in names]


@never_cache
def editor(request: HttpRequest, video_id: int) -> HttpResponse:
    """`?annotation=` opens a given one, and `?frame=` on a given frame."""
    user = user_of(request)
    video = get_for(user, Video.objects.select_related("project"), video_id)
    if "annotation" in request.GET:
        if (chosen := number_in(request, "annotation")) is None:
            raise Http404
        annotation: Annotation | None = get_for(user, video.annotations.all(), chosen)
    else:
        annotation = open_annotation(video=video, user=user)
    urls = _video_urls(video)
    role = role_of(user, video.project_id)
    editable = annotation is not None and can_edit(user, annotation)
    if annotation:
        urls |= _annotation_urls(annotation, role, editable)
    if not at_least(role, Role.ANNOTATOR):
        del urls["next"]
    if not at_least(role, Role.REVIEWER):
        del urls["trim"]
    config = editor_config(
        video,
        annotation=annotation,
        storage_key=f"{annotation.pk}-{annotation.created_at:%Y%m%d%H%M%S%f}" if annotation else "",
        urls=urls,
        start_frame=number_in(request, "frame"),
        submit_label="Done" if works_alone(user, video.project_id) else "Submit",
        read_only=not editable,
    )
    context = {"config": config, "project": video.project, "annotation": annotation}
    return render(request, "editor/editor.html", context)


def _video_urls(video: Video) -> dict[str, str]:
    api, project = f"/api/v1/videos/{video.pk}", f"/projects/{video.project_id}"
    return {
        "frame": f"{api}/frames/{{n}}/",
        "frames": f"{api}/frames/",
        "times": f"{api}/times/",
        "trim": f"{api}/trims/",
        "blends": reverse("api:blends"),
        "outlines": reverse("api:outlines"),
        "back": f"{project}/",
        "next": f"{project}/next/?after={video.pk}",
        "sign_in": reverse("sign-in"),
    }


def _annotation_urls(annotation: Annotation, role: str | None, editable: bool) -> dict[str, str]:
    """What this user can do with the annotation, each as the address to call."""
    reviews = at_least(role, Role.REVIEWER) and not editable
    annotates = at_least(role, Role.ANNOTATOR)
    has_author = annotation.author_kind in (AuthorKind.MEMBER, AuthorKind.CROWD)
    handed_in = annotation.status in (Status.SUBMITTED, Status.ACCEPTED)
    offered = {
        "edits": ("edits", True),
        "comments": ("comments", True),
        "add_comment": ("comments", annotates),
        "history": ("revisions", editable),
        "submit": ("submit", editable),
        "copy": ("copy", annotates and not editable),
        "accept": ("accept", reviews and annotation.status == Status.SUBMITTED),
        "send_back": ("send-back", reviews and handed_in and has_author),
    }
    return {
        key: reverse(f"api:{name}", args=[annotation.pk])
        for key, (name, allowed) in offered.items()
        if allowed
    }


urlpatterns = [path("videos/<int:video_id>/edit/", editor, name="editor")]
