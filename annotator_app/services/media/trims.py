"""Trimming a long video into short ones, each with its labels."""

from collections.abc import Iterator
from typing import NotRequired, TypedDict

from django.db import transaction

from annotator_app import storage
from annotator_app.core.errors import InputError
from annotator_app.core.labels import Labelling
from annotator_app.core.labels.checks import check_frames
from annotator_app.core.video import Picture, Reader, write_clip
from annotator_app.core.video.trimming import cut_labelling
from annotator_app.core.video.writer import THREADS
from annotator_app.models.annotations import Annotation, AuthorKind, Status
from annotator_app.models.jobs import Job, Lane
from annotator_app.models.users import User
from annotator_app.models.videos import Video
from annotator_app.selectors.annotations import labelling_of
from annotator_app.selectors.frames import open_video_reader, require_frames
from annotator_app.services.jobs import Progress, enqueue, no_progress
from annotator_app.services.labelling.annotations import create_annotation
from annotator_app.services.media.video_files import StoredFile, store_video
from annotator_app.services.media.videos import checked_name, register_video

QUALITY = 16  # x264's constant rate factor: a difference that the eye does not see.


class Cut(TypedDict):
    """Both ends are included."""

    start: int
    end: int
    name: NotRequired[str]


def request_trims(
    *, video: Video, cuts: list[Cut], user: User, annotation: Annotation | None = None
) -> Job:
    """The labels come from `annotation`, or else the accepted one, or else the user's latest."""
    require_frames(video)
    for cut in cuts:
        if cut["end"] < cut["start"]:
            raise InputError(f"A clip cannot end on frame {cut['end']}, before it starts.")
        check_frames(sorted({cut["start"], cut["end"]}), video)
        default = f"{video.name[:230]}_{cut['start']}-{cut['end']}"
        cut["name"] = checked_name(cut.get("name") or default)
    if annotation and (annotation.video_id != video.pk or annotation.status == Status.PREDICTION):
        raise InputError("The labels must be an annotation of this video, and not a prediction.")
    annotation = (
        annotation
        or video.annotations.filter(status=Status.ACCEPTED).first()
        or video.annotations.filter(
            author=user, author_kind=AuthorKind.MEMBER, version__gt=0
        ).last()
    )
    return enqueue(
        kind="videos.trim",
        args={"video_id": video.pk, "cuts": cuts, "annotation_id": annotation and annotation.pk},
        lane=Lane.HEAVY,
        title=f"Trim {video.name}",
        project=video.project,
        user=user,
    )


def trim_video(
    *,
    video: Video,
    cuts: list[Cut],
    annotation: Annotation | None,
    progress: Progress = no_progress,
) -> list[Video]:
    """Encode each cut afresh, so that it starts on its very frame. A second run adds nothing."""
    labelling = labelling_of(annotation) if annotation else Labelling()
    total, done, clips = sum(cut["end"] - cut["start"] + 1 for cut in cuts), 0, []

    def pictures(reader: Reader, cut: Cut) -> Iterator[Picture]:
        nonlocal done
        for picture in reader.frames(cut["start"], cut["end"] + 1):
            progress((done := done + 1) / total, cut["name"])
            yield picture

    with open_video_reader(video) as reader, storage.scratch_folder() as folder:
        for cut in cuts:
            times = reader.index.times[cut["start"] : cut["end"] + 1]
            with (folder / "clip").open("w+b") as file:
                write_clip(file, pictures(reader, cut), reader.index.fps, times, QUALITY, THREADS)
                stored = store_video(file=file, filename=f"{cut['name'].replace('/', '_')}.mp4")
            clips.append(_add_clip(video, cut, stored, annotation, labelling))
    return clips


@transaction.atomic
def _add_clip(
    source: Video, cut: Cut, stored: StoredFile, origin: Annotation | None, labelling: Labelling
) -> Video:
    clip = register_video(
        project=source.project,
        stored=stored,
        name=cut["name"],
        trimmed_from=source,
        trimmed_at=cut["start"],
        source_sha256=source.footage,
    )
    labels = cut_labelling(labelling, cut["start"], cut["end"])
    if origin and (labels.tracks or labels.labelled_frames):
        if clip.annotations.filter(version__gt=0).exists():
            return clip
        create_annotation(
            video=clip,
            labelling=labels,
            status=_status_after_trim(origin),
            user=origin.author,
            author_kind=origin.author_kind,
            author_name=origin.author_name,
            origin_models=origin.origin_models,
        )
    return clip


def _status_after_trim(origin: Annotation) -> Status:
    """Accepted labels stay accepted. Others are their author's draft or, with none, for review."""
    if origin.status == Status.ACCEPTED:
        return Status.ACCEPTED
    return Status.DRAFT if origin.author_id else Status.SUBMITTED
