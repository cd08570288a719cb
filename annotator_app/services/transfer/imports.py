"""Annotation files into a project: all of them, or nothing.

Everything slow happens first, and writes no row. One short transaction then stores the result.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from django.db import transaction

from annotator_app.core.batching import AT_ONCE
from annotator_app.core.errors import ForbiddenError, InputError
from annotator_app.core.formats import registry
from annotator_app.core.formats.fitting import Target, fit
from annotator_app.core.formats.found import Found, FoundVideo
from annotator_app.core.formats.matching import Catalogue, UnknownVideosError, only
from annotator_app.core.formats.media import Media
from annotator_app.core.formats.naming import rename
from annotator_app.core.formats.notes import plain
from annotator_app.core.formats.sources import File, open_source
from annotator_app.core.labels import Labelling
from annotator_app.models.annotations import Annotation, AuthorKind, Status
from annotator_app.models.projects import Project, Role, at_least
from annotator_app.models.users import User
from annotator_app.models.videos import Video, VideoStatus
from annotator_app.selectors.access import require_role, role_of
from annotator_app.selectors.annotations import accepted_in
from annotator_app.selectors.frames import frame_index, require_frames
from annotator_app.services.jobs import Progress, no_progress, stage
from annotator_app.services.labelling.annotations import Packed, pack_tracks, store_annotations
from annotator_app.services.media.video_files import require_stored
from annotator_app.services.transfer.imported_videos import (
    describe_videos,
    prepare_video,
    save_videos,
)
from annotator_app.services.workspace.projects import add_labels
from annotator_app.services.workspace.split import align_splits

Report = dict[str, Any]
READ, FITTED = 0.5, 0.9  # The progress at the end of these stages.


@dataclass(frozen=True)
class ImportOptions:
    format: str = ""  # Recognised from the files unless it is given.
    video: str = ""  # A name, or #ID. Otherwise the files say which videos they are about.
    add_labels: bool = False
    mapping: Mapping[str, str] = field(default_factory=dict)  # To "" leaves a label out.
    model: str = ""  # The files are this model's predictions.
    size: tuple[int, int] | None = None  # Of the pictures that were annotated.
    frame_offset: int = 0
    skip_missing: bool = False


class Listed(NamedTuple):
    pk: int
    name: str
    code: str


@dataclass
class _Item:
    found: FoundVideo
    video: Video
    labelling: Labelling
    packed: Packed


def import_files(
    *,
    project: Project,
    user: User,
    paths: Iterable[Path],
    names: Iterable[str] = (),
    options: ImportOptions | None = None,
    progress: Progress = no_progress,
    before_commit: Callable[[Report], None] | None = None,
) -> Report:
    """Import files, folders and zips. Videos that come with them are added if they are new."""
    options = options or ImportOptions()
    require_right_to_import(project, user, add_labels=options.add_labels)
    with (
        open_source(paths, names, stage(progress, 0, READ, "Reading")) as source,
        ExitStack() as undo,
    ):
        entry, found = registry.read(
            source,
            options.format,
            predictions_wanted=bool(options.model),
        )
        catalogue = _catalogue(project)
        chosen = _chosen_video(project, catalogue, found, options.video)
        taxonomy = rename(found, project.taxonomy, options.mapping, options.add_labels)
        media = Media(source, masks=entry.name == "davis")
        located = _locate(found, chosen, catalogue, media, options.skip_missing)
        if not all(isinstance(where, Video) for _, where in located):
            _require_right_to_add_videos(project, user)
        items, each = [], (FITTED - READ) / len(located)
        for done, (video, where) in enumerate(located):
            step = stage(progress, READ + done * each, READ + (done + 1) * each, video.name)
            step(0)
            if not isinstance(where, Video):
                where = prepare_video(
                    project=project, name=video.name, files=where, undo=undo, progress=step
                )
            labelling = fit(found, video, _target(where, options))
            packed = pack_tracks(Annotation(video=where), labelling)
            items.append(_Item(video, where, labelling, packed))
        _refuse_repeats(items)
        for new in (item.video for item in items if item.video.pk is None):
            require_stored(filename=new.filename, sha256=new.sha256)
        progress(FITTED, "Storing")
        added = [(p.actor, p.action) for p in taxonomy.pairs[len(project.taxonomy.pairs) :]]
        with transaction.atomic():
            if added:
                add_labels(project=project, labels=added)
            storing = stage(progress, FITTED, 1, "Storing")
            report = {"format": entry.name} | _store(project, user, items, options, found, storing)
            report["labels_added"] = [f"{actor}-{action}" for actor, action in added]
            if before_commit:
                before_commit(report)
        undo.pop_all()
    return report


def require_right_to_import(project: Project, user: User, *, add_labels: bool) -> None:
    require_role(user, project, Role.OWNER if add_labels else Role.ANNOTATOR)


def _require_right_to_add_videos(project: Project, user: User) -> None:
    if not at_least(role_of(user, project.pk), Role.REVIEWER):
        raise ForbiddenError(
            "These files bring videos that the project lacks. Ask a reviewer to add them first."
        )


def _catalogue(project: Project) -> Catalogue[Listed]:
    """Names only: whole rows would take half a second in a project of 38,000 videos."""
    videos = project.videos.exclude(status=VideoStatus.FAILED)
    return Catalogue(map(Listed._make, videos.values_list(*Listed._fields)))


def _chosen_video(
    project: Project, videos: Catalogue[Listed], found: Found, name: str
) -> Listed | None:
    """The video that the user named. Only the part of the files that is about it is kept."""
    if not name:
        return None
    by_id = next((video for video in videos.videos if name == f"#{video.pk}"), None)
    if not (video := videos.find([name, Path(name).stem]) or by_id):
        message = f"“{project.name}” has no video called “{name}”."
        raise UnknownVideosError(message, {"missing": [name], "videos_in_files": 1})
    found.skipped.add("Videos other than the chosen one", video.name, len(found.videos) - 1)
    found.videos = [only(found.videos, video.name)]
    return video


def _locate(
    found: Found, chosen: Listed | None, videos: Catalogue[Listed], media: Media, skip_missing: bool
) -> list[tuple[FoundVideo, Video | list[File]]]:
    """For each video in the files: the project's video, or else its own files."""
    located, missing = [], []
    for video in found.videos:
        if where := chosen or videos.find(video.names) or media.find(video):
            located.append((video, where))
        elif skip_missing or not (video.tracks or video.labelled_frames):
            found.skipped.add(
                "Videos that are neither in the project nor in the files", video.place
            )
        else:
            missing.append(video)
    if missing or not located:
        raise UnknownVideosError.about(missing or found.videos, len(found.videos))
    rows = Video.with_binned.in_bulk([w.pk for _, w in located if isinstance(w, Listed)])
    return [(video, rows[w.pk] if isinstance(w, Listed) else w) for video, w in located]


def _target(video: Video, options: ImportOptions) -> Target:
    require_frames(video)
    return Target(
        *(video.name, video.width, video.height, video.frame_count),
        times=partial(_frame_times, video),
        rate=video.fps if video.steady_rate else None,
        chosen=bool(options.video),
        annotated_size=options.size,
        frame_offset=options.frame_offset,
    )


def _frame_times(video: Video) -> np.ndarray:
    if video.steady_rate:
        return np.arange(video.frame_count) / video.fps
    return frame_index(video).times


def _refuse_repeats(items: list[_Item]) -> None:
    first: dict[object, _Item] = {}
    for item in items:
        earlier = first.setdefault(item.video.pk or item.video.name, item)
        if earlier is not item:
            raise InputError(
                f"{earlier.found.place} and {item.found.place} are both about "
                f"“{item.video.name}”. Import them one at a time."
            )


def _store(
    project: Project,
    user: User,
    items: list[_Item],
    options: ImportOptions,
    found: Found,
    progress: Progress,
) -> Report:
    """The owner's labels are accepted where none are yet. Predictions never are."""
    new = [(item.video, item.found) for item in items if item.video.pk is None]
    save_videos(project=project, new=new)
    list(project.videos.select_for_update().order_by("pk").values_list("pk"))  # Hold them.
    taken = set(accepted_in(project).values_list("video", flat=True))
    is_owner = role_of(user, project.pk) == Role.OWNER
    pairs, packed, described = [], [], list(new)
    for item in items:
        model = plain(options.model or item.found.model)[:200]
        trusted = is_owner and not model and item.video.pk not in taken
        if trusted:
            described.append((item.video, item.found))
        if not (item.labelling.tracks or item.labelling.labelled_frames):
            found.skipped.add("Videos with nothing to import", item.found.place)
            continue
        status = Status.PREDICTION if model else Status.ACCEPTED if trusted else Status.SUBMITTED
        annotation = Annotation(
            video=item.video,
            author=user,
            author_kind=AuthorKind.MODEL if model else AuthorKind.IMPORT,
            author_name=model or _file_name(item.found),
            status=status,
        )
        pairs.append((annotation, item.labelling))
        packed.append(item.packed)
    describe_videos(pairs=described)
    for start in range(0, len(pairs), AT_ONCE):
        progress(start / len(pairs))
        some = slice(start, start + AT_ONCE)
        store_annotations(pairs=pairs[some], packed=packed[some])
    if new or any(item.found.split for item in items):
        moved = align_splits(project=project)
        found.notes.add("Videos put in the split of others with their footage", project.name, moved)
    statuses = Counter(annotation.status for annotation, _ in pairs)
    tracks = [track for _, labelling in pairs for track in labelling.tracks]
    return {
        "videos_added": len(new),
        "accepted": statuses[Status.ACCEPTED],
        "waiting_for_review": statuses[Status.SUBMITTED],
        "predictions": statuses[Status.PREDICTION],
        "annotations": [annotation.pk for annotation, _ in pairs],
        "tracks": len(tracks),
        "boxes": sum(len(t.boxes) - int(np.count_nonzero(t.boxes.outside)) for t in tracks),
        "outlines": sum(not key.outside for track in tracks for key in track.outlines),
        "skipped": found.skipped.to_json(),
        "notes": found.notes.to_json(),
    }


def _file_name(video: FoundVideo) -> str:
    return plain(video.place.file.path.parts[0])[:200]
