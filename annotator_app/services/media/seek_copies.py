"""Quickly seekable copies: every frame as the very JPEG that would be served, within a budget.

A copy is written a segment at a time, and each segment serves as soon as it is stored. Anything
here may be missing at any moment; the original then serves instead.
"""

import os
import shutil
from datetime import timedelta

from django.conf import settings
from django.core.cache import cache
from django.db.models import F, Sum
from django.utils import timezone

from annotator_app import storage
from annotator_app.core.video import encode_jpeg
from annotator_app.core.video.segments import pack_segment, segment_length
from annotator_app.models.jobs import Job, JobStatus, Lane
from annotator_app.models.video_files import SeekCopy
from annotator_app.models.videos import Video
from annotator_app.selectors.frames import open_video_reader
from annotator_app.services.jobs import Progress, enqueue, no_progress

FOLDER = "seek-copies"
BUDGET_BYTES = float(os.environ.get("PRAXINO_SEEK_COPY_GB") or 10) * 10**9
SPARE_DISK_BYTES = 2 * 10**9  # A copy never takes the disk's last bytes from people's work.
IN_USE = timedelta(minutes=10)  # A copy that was read this recently is not dropped for another.
NOTE_EVERY_SECONDS = 60
LONG_VIDEO_FRAMES = 1_000
WANTED, AHEAD = -1, -2  # Priorities: below every other job of the lane.


def segment_name(sha256: str, number: int) -> str:
    return f"{FOLDER}/{sha256}/{number}"


def note_use(*, video: Video) -> None:
    """Someone is looking at this video: keep its copy, or have it written."""
    if not cache.add(f"seek-copy:{video.sha256}", True, NOTE_EVERY_SECONDS):
        return
    copy = SeekCopy.objects.filter(sha256=video.sha256)
    copy.update(used_at=timezone.now())
    if not copy.filter(frames=video.frame_count).exists():
        _enqueue(video, WANTED)


def note_missing(*, video: Video, segment: int) -> None:
    """A segment that the row counts is gone, as after a restore: write the copy again."""
    first_frame = segment * segment_length(video.width, video.height)
    counted = SeekCopy.objects.filter(sha256=video.sha256, frames__gt=first_frame).exists()
    if counted and not storage.exists(segment_name(video.sha256, segment)):
        drop_copy(sha256=video.sha256)
        _enqueue(video, WANTED)


def copy_ahead(*, video: Video) -> None:
    """A long video's copy takes a while, so start it before anyone asks, if there is room."""
    if video.frame_count >= LONG_VIDEO_FRAMES and _bytes_used() < BUDGET_BYTES / 2:
        _enqueue(video, AHEAD)


def _enqueue(video: Video, priority: int) -> None:
    enqueue(
        kind="videos.copy",
        args={"video_id": video.pk},
        lane=Lane.MEDIA,
        title=f"Make {video.name} quick to seek",
        project=video.project,
        key=f"videos.copy:{video.sha256}",
        priority=priority,
        keep=False,
    )


def write_copy(*, video: Video, priority: int = WANTED, progress: Progress = no_progress) -> None:
    """Go on from where the copy ends, until it is whole, out of room, or in another job's way."""
    copy, _ = SeekCopy.objects.get_or_create(sha256=video.sha256)
    length = segment_length(video.width, video.height)
    with open_video_reader(video) as reader:
        for start in range(copy.frames, video.frame_count, length):
            images = [encode_jpeg(picture) for picture in reader.frames(start, start + length)]
            segment = pack_segment(images)
            if not _make_room(len(segment), copy):
                return
            storage.save(segment_name(video.sha256, start // length), segment)
            row = SeekCopy.objects.filter(pk=copy.pk, frames=start)
            if not row.update(frames=start + len(images), size=F("size") + len(segment)):
                drop_copy(sha256=video.sha256)  # It was dropped meanwhile; leave no stray segment.
                return
            progress((start + len(images)) / video.frame_count)
            if _more_urgent_job_waits(video, priority):
                _enqueue(video, priority)
                return


def _more_urgent_job_waits(video: Video, priority: int) -> bool:
    waiting = Job.objects.filter(status=JobStatus.PENDING, lane=Lane.MEDIA, priority__gt=priority)
    others = waiting.exclude(key=f"videos.copy:{video.sha256}")
    return others.filter(due_at__lte=timezone.now()).exists()


def _bytes_used() -> int:
    return SeekCopy.objects.aggregate(total=Sum("size", default=0))["total"]


def _make_room(needed: int, growing: SeekCopy) -> bool:
    """Drop the copies that have been unused for longest, until `needed` more bytes fit."""
    unused = SeekCopy.objects.filter(used_at__lt=timezone.now() - IN_USE).exclude(pk=growing.pk)
    while _bytes_used() + needed > BUDGET_BYTES or _disk_is_nearly_full():
        if not (oldest := unused.order_by("used_at").first()):
            return False
        drop_copy(sha256=oldest.sha256)
    return True


def _disk_is_nearly_full() -> bool:
    return storage.is_local() and shutil.disk_usage(settings.HOME).free < SPARE_DISK_BYTES


def drop_copy(*, sha256: str) -> None:
    storage.delete_folder(f"{FOLDER}/{sha256}")
    SeekCopy.objects.filter(sha256=sha256).delete()
