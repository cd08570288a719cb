"""The store of encoded frames, from which the least recently used go first."""

import os

import numpy as np
from django.utils import timezone

from annotator_app import storage
from annotator_app.models.encodings import FrameEncoding
from annotator_app.models.videos import Video


def kept_frames() -> int:
    """Each takes 8 MiB."""
    return int(os.environ.get("PRAXINO_ENCODED_FRAMES") or 128)


def _name(video: Video, frame: int) -> str:
    return f"{storage.project_folder(video.project_id)}/videos/{video.pk}/encodings/{frame}"


def keep_encoding(*, video: Video, frame: int) -> bool:
    """Count a frame's encoding as just used. False if there is none."""
    found = video.encodings.filter(frame=frame).update(used_at=timezone.now())
    return bool(found) and storage.exists(_name(video, frame))


def read_encoding(*, video: Video, frame: int) -> np.ndarray | None:
    if not keep_encoding(video=video, frame=frame):
        return None
    try:
        return np.frombuffer(bytearray(storage.read(_name(video, frame))), np.float16)
    except FileNotFoundError:  # Dropped by another worker just now.
        return None


def store_encoding(*, video: Video, frame: int, encoding: np.ndarray) -> None:
    """The row comes first and goes last, so a crash never leaves a file that is not counted."""
    video.encodings.update_or_create(frame=frame, defaults={"used_at": timezone.now()})
    storage.save(_name(video, frame), encoding.tobytes())
    for old in FrameEncoding.objects.select_related("video").order_by("-used_at")[kept_frames() :]:
        storage.delete(_name(old.video, old.frame))
        old.delete()
