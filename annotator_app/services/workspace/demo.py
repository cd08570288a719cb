"""The demo project: generated clips, most with their exact outlines and a few left to annotate."""

import io
from collections.abc import Sequence
from typing import TYPE_CHECKING

from django.db import transaction

from annotator_app.core.video import write_clip
from annotator_app.models.annotations import AuthorKind, Status
from annotator_app.models.jobs import Job, Lane
from annotator_app.models.projects import Project, Role
from annotator_app.models.users import User
from annotator_app.models.videos import Video
from annotator_app.services.jobs import Progress, enqueue, no_progress
from annotator_app.services.labelling.annotations import create_annotation
from annotator_app.services.media.video_files import store_video
from annotator_app.services.media.videos import register_video
from annotator_app.services.workspace.projects import create_project

if TYPE_CHECKING:
    from annotator_app.core.demo.clips import DemoClip

NAME = "Demo"


@transaction.atomic
def create_demo(*, user: User) -> tuple[Project, Job]:
    """A user has one demo: asking again finishes it, if it was cancelled, and adds no other."""
    owned = Project.objects.filter(memberships__user=user, memberships__role=Role.OWNER)
    project = owned.filter(generated=True).first()
    project = project or create_project(name=NAME, user=user, generated=True)
    job = enqueue(
        kind="videos.demo",
        args={"project_id": project.pk},
        lane=Lane.HEAVY,
        title="Draw the demo's clips",
        project=project,
        user=user,
        key=f"videos.demo:{project.pk}",
        priority=1,
    )
    return project, job


def fill_demo(
    *, project: Project, clips: Sequence["DemoClip"], progress: Progress = no_progress
) -> None:
    for number, clip in enumerate(clips):
        progress(number / len(clips), f"Drawing clip {number + 1} of {len(clips)}")
        if not Video.with_binned.filter(project=project, filename=f"{clip.name}.mp4").exists():
            _add_clip(project, clip)


def _add_clip(project: Project, clip: "DemoClip") -> None:
    file = io.BytesIO()
    write_clip(file, clip.pictures(), fps=clip.fps)
    stored = store_video(file=file, filename=f"{clip.name}.mp4")
    labelling = clip.labelling() if clip.split else None
    with transaction.atomic():
        video = register_video(project=project, stored=stored, split=clip.split)
        if labelling:
            create_annotation(
                video=video,
                labelling=labelling,
                status=Status.ACCEPTED,
                author_kind=AuthorKind.IMPORT,
                author_name="generated with the clip",
            )
