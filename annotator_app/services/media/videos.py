"""Adding videos, making them ready, and changing what is said about them."""

from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Lower

from annotator_app import storage
from annotator_app.core.errors import InputError
from annotator_app.core.video import FrameIndex
from annotator_app.core.video.sources import Source
from annotator_app.models.jobs import Lane
from annotator_app.models.projects import Project
from annotator_app.models.users import User
from annotator_app.models.videos import PLAIN_CODE, Video, VideoStatus
from annotator_app.selectors.frames import original_name
from annotator_app.selectors.videos import INDEX_KEY
from annotator_app.services.jobs import Progress, enqueue, no_progress
from annotator_app.services.labelling.video_labels import refresh_video_labels
from annotator_app.services.media import video_files
from annotator_app.services.media.seek_copies import copy_ahead
from annotator_app.services.media.video_files import StoredFile


def add_video(
    *, project: Project, file: IO[bytes], filename: str, user: User | None = None
) -> Video:
    """Store a file and have it indexed. It turns out ready, or failed with the cause."""
    stored = video_files.store_file(file=file, filename=filename)
    return register_video(project=project, stored=stored, user=user)


def add_video_now(
    *,
    project: Project,
    source: Path | Source,
    name: str | None = None,
    user: User | None = None,
    progress: Progress = no_progress,
) -> Video:
    """Add a file or a folder of images and index it here. If it is unusable, nothing is kept."""
    source = Source.at(source) if isinstance(source, Path) else source
    with source.open() as file:
        stored = video_files.store_video(file=file, filename=source.filename, progress=progress)
    return register_video(project=project, stored=stored, name=name, user=user)


@transaction.atomic
def register_video(
    *,
    project: Project,
    stored: StoredFile,
    name: str | None = None,
    user: User | None = None,
    **fields: Any,
) -> Video:
    """The row for a stored file.

    The same file under the same name is the same video, so adding it again changes nothing.
    A failed video gives way to the next file of its name.
    """
    name = checked_name(name or PurePosixPath(stored.filename).stem.strip() or "video")
    Project.objects.select_for_update().filter(pk=project.pk).values("pk").first()
    video_files.require_stored(filename=stored.filename, sha256=stored.sha256)
    namesakes = project.videos.filter(name=name)
    for failed in namesakes.filter(status=VideoStatus.FAILED):
        failed.delete()
        transaction.on_commit(partial(video_files.release_files, sha256=failed.sha256))

    video = namesakes.filter(sha256=stored.sha256).first()
    if video is None:
        video = Video(project=project, name=name, sha256=stored.sha256, **fields)
        video.filename, video.size = stored.filename, stored.size
        if "code" not in fields and _is_free_code(project, name):
            video.code = name
        splits = relatives(video).exclude(split="").values_list("split", flat=True)
        video.split = next(iter(splits[:1]), video.split)
        video.save()
        if not stored.index:
            _enqueue_index(video, user)
    if stored.index:
        _mark_ready(video, stored.index)
    return video


def _is_free_code(project: Project, name: str) -> bool:
    """A plain name makes a readable id for exports, unless it is taken in some letter case."""
    codes = Video.with_binned.filter(project=project).alias(lower=Lower("code"))
    return bool(PLAIN_CODE.fullmatch(name)) and not codes.filter(lower=name.lower()).exists()


def _enqueue_index(video: Video, user: User | None) -> None:
    enqueue(
        kind="videos.index",
        args={"video_id": video.pk},
        lane=Lane.MEDIA,
        title=f"Read {video.filename}",
        project=video.project,
        user=user,
        key=f"{INDEX_KEY}{video.pk}",
        keep=False,
    )


def index_video(*, video: Video, progress: Progress = no_progress) -> None:
    with storage.open_seekable(original_name(video.sha256)) as file:
        index = video_files.index_file(
            file=file, filename=video.filename, sha256=video.sha256, progress=progress
        )
    _mark_ready(video, index)
    copy_ahead(video=video)


def _mark_ready(video: Video, index: FrameIndex) -> None:
    video.status, video.error = VideoStatus.READY, ""
    video.measure(index)
    measures = ["width", "height", "frame_count", "duration", "steady_rate"]
    video.save(update_fields=["status", "error", *measures])


def mark_failed(*, video_id: int, error: str) -> None:
    waiting = Video.with_binned.filter(pk=video_id).exclude(status=VideoStatus.READY)
    waiting.update(status=VideoStatus.FAILED, error=error)


def checked_name(name: str) -> str:
    if not 0 < len(name := video_files.clean_text(name)) <= video_files.MAX_NAME:
        raise InputError(f"A video needs a name of 1 to {video_files.MAX_NAME} characters.")
    return name


def rename_video(*, video: Video, name: str) -> None:
    video.name = checked_name(name)
    video.save(update_fields=["name"])


def relatives(video: Video) -> QuerySet[Video]:
    """The project's videos with the same footage: equal files, their sources and their trims."""
    footage = {video.sha256, video.source_sha256} - {""}
    shared = Video.with_binned.filter(Q(sha256__in=footage) | Q(source_sha256__in=footage))
    # As a subquery, or SQLite prefers the project's index and reads all of its videos.
    return Video.with_binned.filter(pk__in=shared.values("pk"), project=video.project_id)


def set_split(*, video: Video, split: str) -> None:
    """Move a video to train, test or neither. Its relatives go too, or the test set would leak."""
    relatives(video).update(split=split)
    video.split = split


@transaction.atomic
def set_primary_pair(*, video: Video, pair: tuple[str, str] | None) -> None:
    """Choose the pair that stands for the whole video. None goes back to its largest."""
    if pair and not video.project.taxonomy.pair(*pair):
        raise InputError(f"{'-'.join(pair)} is not a valid pair in this project.")
    video.primary_actor, video.primary_action = pair or ("", "")
    video.primary_is_chosen = pair is not None
    video.save(update_fields=["primary_actor", "primary_action", "primary_is_chosen"])
    refresh_video_labels(video_ids=[video.pk])
    video.refresh_from_db(fields=["primary_actor", "primary_action"])
