"""Importing published minimal videos, with their rates, as a study of their own."""

import uuid
from dataclasses import replace
from pathlib import Path
from typing import IO

from django.db import transaction

from annotator_app import storage
from annotator_app.core.formats.sources import open_source
from annotator_app.core.reduction import Rules, Stimulus
from annotator_app.core.results.published import PublishedFamily, read_families
from annotator_app.models.jobs import Job, Lane
from annotator_app.models.projects import Project
from annotator_app.models.searches import NodeClip, Search
from annotator_app.models.studies import Study
from annotator_app.models.users import User
from annotator_app.services.jobs import Progress, enqueue, no_progress, stage
from annotator_app.services.studies.nodes import make_clip, store_node
from annotator_app.services.studies.searches import new_search
from annotator_app.services.studies.studies import create_study

DEFAULT_NAME = "Published minimal videos"
READ = 0.5  # The progress of an import once its pictures have been read.


def new_published_study(*, project: Project, name: str = "") -> Study:
    return create_study(project=project, name=name or DEFAULT_NAME, status=Study.Status.CLOSED)


def start_import(
    *, project: Project, user: User, upload: IO[bytes], filename: str, name: str = ""
) -> tuple[Study, Job]:
    """The study exists from now on, so that a job that runs twice still fills only one."""
    stored = f"{storage.project_folder(project.pk)}/published/{uuid.uuid4().hex}"
    storage.save(stored, upload)
    with transaction.atomic():
        study = new_published_study(project=project, name=name)
        return study, enqueue(
            kind="results.import_families",
            args={"study_id": study.pk, "upload": stored, "filename": filename},
            lane=Lane.MEDIA,
            title=f"Import {filename}",
            project=project,
            user=user,
        )


def read_path(
    path: Path, name: str = "", progress: Progress = no_progress
) -> list[PublishedFamily]:
    """From a folder or a zip. A table by itself stands for the folder that it is in."""
    folder = path.parent if path.suffix.lower() == ".csv" else path
    with open_source([folder], [name], stage(progress, 0, READ, "Reading the pictures")) as source:
        return read_families(source)


def import_upload(*, study: Study, upload: str, filename: str, progress: Progress) -> None:
    if not study.searches.exists():
        families = read_path(storage.local_path(upload), filename, progress)
        store_families(study=study, families=families, progress=progress)
    storage.delete(upload)


def abandon_import(*, study_id: int, upload: str) -> None:
    Study.objects.filter(pk=study_id, searches=None).delete()
    storage.delete(upload)


def store_families(
    *, study: Study, families: list[PublishedFamily], progress: Progress = no_progress
) -> None:
    """Each family becomes a finished search whose root is its minimal video.

    The clips are encoded first, so that other writers do not wait for that.
    """
    clips = []
    for done, family in enumerate(families):
        progress(READ + (1 - READ) * done / len(families), "Making the clips")
        stimuli = [family.minimal, *family.children.values()]
        settings = Search(rate_hz=family.hz)
        clips.append({one.cut: make_clip(settings, one.frames) for one in stimuli})
    with transaction.atomic():
        for family, own in zip(families, clips, strict=True):
            _store_nodes(_finished_search(study, family), family, own)


def _finished_search(study: Study, family: PublishedFamily) -> Search:
    count, side = family.minimal.frames.shape[:2]
    return new_search(
        study=study,
        name=family.name,
        action_type=family.name.rstrip("0123456789 _-") or family.name,
        words=None,
        crowd=Search.Crowd.PUBLISHED,
        status=Search.Status.FINISHED,
        outcome="done",
        strategy="paper",
        video_frames=list(range(count)),
        extent=side,
        side=side,
        rate_hz=family.hz,
    )


def _store_nodes(search: Search, family: PublishedFamily, clips: dict[str, NodeClip]) -> None:
    root = search.root
    minimal = store_node(
        search=search,
        clip=clips[family.minimal.cut],
        stimulus=root,
        published_rate=family.minimal.rate,
        state="minimal",
        result=root.kind(),
        label=family.picture[:255],
    )
    recipes: dict[str, Stimulus] = root.children(Rules(min_side=1))
    for cut, child in family.children.items():
        store_node(
            search=search,
            clip=clips[cut],
            stimulus=replace(recipes.get(cut, root), side=child.frames.shape[1]),
            key=cut,
            parent=minimal,
            cut=cut,
            depth=1,
            published_rate=child.rate,
            state=_state(child.rate, search.threshold),
        )


def _state(rate: float | None, threshold: float) -> str:
    if rate is None:
        return "untested"
    return "recognised" if rate > threshold else "unrecognised"
