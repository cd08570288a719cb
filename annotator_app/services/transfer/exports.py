"""A project's labels on their way out, in any format."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, takewhile
from pathlib import Path
from typing import Any

from django.db.models import QuerySet

from annotator_app import storage
from annotator_app.core.errors import ConflictError, InputError
from annotator_app.core.formats import archives, registry
from annotator_app.core.formats.media import clip_chunks, safe_stem
from annotator_app.core.formats.writing import Entry, Export, LabelledVideo
from annotator_app.core.labels import Labelling
from annotator_app.core.video import encode_jpeg
from annotator_app.models.annotations import Annotation, AuthorKind, Status
from annotator_app.models.projects import Project
from annotator_app.models.videos import Video, VideoStatus
from annotator_app.selectors.annotations import accepted_in, has_annotation, labellings, with_state
from annotator_app.selectors.frames import frame_index, open_video_reader, original_name
from annotator_app.services.jobs import Progress, no_progress, stage

PREVIEW_SECONDS = 1.0
WHY_NOT_ACCEPTED = {
    "submitted": "Its annotation waits for review.",
    "sent_back": "Its annotation was sent back.",
    "draft": "Its annotation is still a draft.",
    "unlabelled": "It has no accepted annotation.",
    VideoStatus.PROCESSING: "It is still being processed.",
    VideoStatus.FAILED: "Its file could not be used.",
}


@dataclass(frozen=True)
class ExportOptions:
    images: bool = False
    interpolate: bool = False
    mapping: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class ProjectExport:
    """Use one of `chunks`, `save` and `preview`, once. `report` is complete afterwards."""

    format: registry.Format
    export: Export
    count: int  # Of the videos that it goes through.

    def chunks(self, progress: Progress = no_progress) -> Iterator[bytes]:
        return archives.zip_chunks(self._entries(progress))

    def save(self, target: Path, progress: Progress = no_progress) -> None:
        archives.save(self._entries(progress), target)

    def preview(self) -> dict[str, Any]:
        """The report without the files. A large project is checked only as far as time allows."""
        deadline, videos = time.monotonic() + PREVIEW_SECONDS, iter(self.export.videos)
        self.export.videos = takewhile(lambda _: time.monotonic() < deadline, videos)
        self.export.dry_run = True
        for _ in self.chunks():
            pass
        return self.report() | {"complete": time.monotonic() < deadline}

    def report(self) -> dict[str, Any]:
        return registry.report(self.format, self.export)

    def _entries(self, progress: Progress) -> Iterator[Entry]:
        """The first is made at once, so that bad options fail before any byte is sent."""
        self.export.videos = self._followed(self.export.videos, progress)
        entries = registry.write(self.format, self.export)
        return chain([next(entries)], entries)

    def _followed(
        self, videos: Iterable[LabelledVideo], progress: Progress
    ) -> Iterator[LabelledVideo]:
        for done, video in enumerate(videos):
            count = max(self.count, done + 1)
            video.progress = stage(progress, done / count, (done + 1) / count, video.name)
            video.progress(0)
            yield video


def export_project(
    *,
    project: Project,
    format: str,
    options: ExportOptions | None = None,
    annotations: QuerySet[Annotation] | None = None,
) -> ProjectExport:
    """Each video's accepted annotation or, if given, `annotations`: a crowd's only if accepted."""
    rows = accepted_in(project) if annotations is None else annotations
    if unchecked := rows.filter(author_kind=AuthorKind.CROWD).exclude(status=Status.ACCEPTED)[:1]:
        raise ConflictError(f"Annotation {unchecked[0].pk} is a crowd's work. Accept it first.")
    total = rows.count()
    if annotations is not None and rows.values("video").order_by().distinct().count() < total:
        raise InputError("An export holds one annotation of each video.")
    pairs = ((annotation.video, labelling) for annotation, labelling in labellings(rows))
    result = export_labellings(
        project=project, format=format, labellings=pairs, count=total, options=options
    )
    if annotations is None:
        others = with_state(project.videos.exclude(has_annotation(status=Status.ACCEPTED)))
        for name, status, state in others.order_by("pk").values_list("name", "status", "state"):  # type: ignore[misc]
            result.export.leave_out(name, WHY_NOT_ACCEPTED.get(status) or WHY_NOT_ACCEPTED[state])
    return result


def export_labellings(
    *,
    project: Project,
    format: str,
    labellings: Iterable[tuple[Video, Labelling]],
    count: int,
    options: ExportOptions | None = None,
) -> ProjectExport:
    """Any labellings of the project's videos, such as a model's label maps turned into masks."""
    entry, options = registry.get_format(format), options or ExportOptions()
    for name, value in vars(options).items():
        if value and name not in entry.options:
            raise InputError(f"The option “{name}” does not apply to {entry.title}.")
    export = Export([], project.taxonomy, options.images, options.interpolate, options.mapping)
    export.videos = _labelled_videos(project, labellings, export)
    return ProjectExport(entry, export, count)


def _labelled_videos(
    project: Project, pairs: Iterable[tuple[Video, Labelling]], export: Export
) -> Iterator[LabelledVideo]:
    stems = Counter(safe_stem(n).casefold() for n in project.videos.values_list("name", flat=True))
    for video, labelling in pairs:
        unnamed = sum(not track.actor for track in labelling.tracks)
        export.notes.add("Tracks that have no actor yet", video.name, unnamed)
        stem = safe_stem(video.name)
        yield LabelledVideo(
            number=video.pk,
            name=video.name,
            stem=stem if stems[stem.casefold()] < 2 else f"{stem}_{video.code}",
            code=video.code,
            width=video.width,
            height=video.height,
            frame_count=video.frame_count,
            rate=video.fps,
            labelling=labelling,
            footage=_Footage(video),
            split=video.split,
            primary=(video.primary_actor, video.primary_action)
            if video.primary_is_chosen
            else None,
            start_time=video.trimmed_at / video.fps,
        )


@dataclass(frozen=True)
class _Footage:
    video: Video

    def jpegs(self, frames: Sequence[int]) -> Iterator[bytes]:
        with open_video_reader(self.video) as reader:
            yield from map(encode_jpeg, reader.pick(frames))

    def clip(self, width: int, height: int, progress: Callable[[float], object]) -> Iterator[bytes]:
        with storage.local_path(original_name(self.video.sha256)).open("rb") as file:
            yield from clip_chunks(file, frame_index(self.video), (width, height), progress)
