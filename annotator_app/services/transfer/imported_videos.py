"""Videos that come with an import, and what its files say about videos.

A whole A2D release has thousands, and other writers wait for its transaction: so all in bulk.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack

from annotator_app import storage
from annotator_app.core.batching import AT_ONCE, batched
from annotator_app.core.formats.found import FoundVideo
from annotator_app.core.formats.media import on_disk
from annotator_app.core.formats.sources import File
from annotator_app.core.video.sources import Source
from annotator_app.models.projects import Project
from annotator_app.models.videos import PLAIN_CODE, Video, VideoStatus
from annotator_app.services.jobs import Progress
from annotator_app.services.media.video_files import release_files, store_video
from annotator_app.services.media.videos import checked_name


def prepare_video(
    *, project: Project, name: str, files: list[File], undo: ExitStack, progress: Progress
) -> Video:
    """Index and store a movie or a folder of frames. The row that it gives is not saved yet."""
    filename = files[0].path.name if len(files) == 1 else f"{files[0].path.parent.name}.zip"
    with storage.scratch_folder() as scratch, Source.at(on_disk(files, scratch)).open() as file:
        stored = store_video(file=file, filename=filename, progress=progress)
    undo.callback(release_files, sha256=stored.sha256)
    video = Video(project=project, name=checked_name(name), status=VideoStatus.READY)
    video.filename, video.size, video.sha256 = stored.filename, stored.size, stored.sha256
    if stored.index:
        video.measure(stored.index)
    return video


def save_videos(*, project: Project, new: Sequence[tuple[Video, FoundVideo]]) -> None:
    """Each keeps its A2D id, or else takes its name as one, if that is plain and free."""
    codes = Video.with_binned.filter(project=project).values_list("code", flat=True)
    taken = {code.lower() for code in codes} if new else set()
    for video, found in new:
        code = found.code or video.name
        if PLAIN_CODE.fullmatch(code) and code.lower() not in taken:
            video.code = code
            taken.add(code.lower())
    Video.objects.bulk_create([video for video, _ in new], batch_size=AT_ONCE)


def describe_videos(*, pairs: Sequence[tuple[Video, FoundVideo]]) -> None:
    """Set the splits and primary pairs that the files give."""
    groups: dict[tuple[tuple[str, object], ...], list[int]] = defaultdict(list)
    for video, found in pairs:
        changes: dict[str, object] = {"split": found.split} if found.split else {}
        if found.primary:
            actor, action = found.primary
            changes |= {"primary_actor": actor, "primary_action": action, "primary_is_chosen": True}
        if changes:
            groups[tuple(changes.items())].append(video.pk)
    for fields, ids in groups.items():
        for some in batched(ids):
            Video.objects.filter(pk__in=some).update(**dict(fields))
