"""Storing and indexing a video's file, and letting it go. No `Video` row is written here."""

import hashlib
import re
import unicodedata
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO

from django.db import transaction

from annotator_app import storage
from annotator_app.core.errors import ConflictError
from annotator_app.core.video import FrameIndex, limits, probe, screening
from annotator_app.models.videos import Video
from annotator_app.selectors.frames import index_name, original_name, video_folder
from annotator_app.services.jobs import Progress, no_progress, stage
from annotator_app.services.media.seek_copies import drop_copy

MAX_NAME = 255


@dataclass(frozen=True)
class StoredFile:
    filename: str
    size: int
    sha256: str
    index: FrameIndex | None = None


def clean_text(text: str) -> str:
    """One line in one Unicode form, which every database can hold. macOS sends another form."""
    text = re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", "_", unicodedata.normalize("NFC", text))
    return text.strip()


def clean_filename(filename: str) -> str:
    path = PurePosixPath(clean_text(filename.replace("\\", "/")))
    suffix = path.suffix[:20]
    return (path.stem or "video")[: MAX_NAME - len(suffix)] + suffix


def store_file(*, file: IO[bytes], filename: str) -> StoredFile:
    """Keep a file, untouched, to be indexed later."""
    stored = _identify(file, filename)
    keep_original(file=file, sha256=stored.sha256)
    return stored


def store_video(*, file: IO[bytes], filename: str, progress: Progress = no_progress) -> StoredFile:
    """Index a file and keep it. One that is unusable raises `InputError` and is not kept."""
    found = _identify(file, filename, stage(progress, 0, 0.05))
    indexing = stage(progress, 0.05, 0.95)
    index = index_file(file=file, filename=found.filename, sha256=found.sha256, progress=indexing)
    keep_original(file=file, sha256=found.sha256)
    return StoredFile(found.filename, found.size, found.sha256, index)


def _identify(file: IO[bytes], filename: str, progress: Progress = no_progress) -> StoredFile:
    filename, size = clean_filename(filename), screening.size_of(file)
    limits.check_file_size(filename, size)
    file.seek(0)
    digest = hashlib.sha256()
    while block := file.read(2**20):
        digest.update(block)
        progress(file.tell() / size)
    return StoredFile(filename, size, digest.hexdigest())


def keep_original(*, file: IO[bytes], sha256: str) -> None:
    if not storage.exists(original_name(sha256)):
        file.seek(0)
        storage.save(original_name(sha256), file)


def require_stored(*, filename: str, sha256: str) -> None:
    """Until a row has it, a file can go with an equal one that is purged from the bin."""
    if not storage.exists(original_name(sha256)):
        raise ConflictError(f"{filename} was purged from the bin as it was added. Add it again.")


def index_file(*, file: IO[bytes], filename: str, sha256: str, progress: Progress) -> FrameIndex:
    """A file is decoded once, however many videos have it."""
    if storage.exists(index_name(sha256)):
        return FrameIndex.from_bytes(storage.read(index_name(sha256)))
    index = probe(file, filename, progress)
    storage.save(index_name(sha256), index.to_bytes())
    return index


@transaction.atomic
def release_files(*, sha256: str) -> None:
    """Delete what is stored for a file, unless a video, in the bin or not, still has it."""
    if not Video.with_binned.filter(sha256=sha256).exists():
        drop_copy(sha256=sha256)
        storage.delete_folder(video_folder(sha256))
