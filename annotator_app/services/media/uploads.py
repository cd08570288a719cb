"""Uploads that resume. Rows and chunks are shared, so any web process can take the next chunk."""

import shutil
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from annotator_app import storage
from annotator_app.core.errors import ConflictError, InputError
from annotator_app.core.video import limits
from annotator_app.models.jobs import Lane
from annotator_app.models.projects import Project
from annotator_app.models.users import User
from annotator_app.models.video_files import Upload
from annotator_app.models.videos import Video
from annotator_app.services.jobs import Progress, enqueue, no_progress
from annotator_app.services.media.video_files import clean_filename
from annotator_app.services.media.videos import add_video

CHUNK_BYTES = 8 * 2**20
KEPT_FOR = timedelta(days=7)


def start_upload(
    *, project: Project, user: User, filename: str, size: int, key: str = ""
) -> Upload:
    """A new upload or, given a key, this user's unfinished upload of the same file."""
    filename = clean_filename(filename)
    limits.check_file_size(filename, size)
    same = {"user": user, "filename": filename, "size": size, "key": key}
    unfinished = project.uploads.filter(**same, job=None, video=None).first() if key else None
    return unfinished or project.uploads.create(**same, chunk_size=CHUNK_BYTES)


def store_chunk(*, upload: Upload, number: int, data: bytes) -> None:
    """Keep the next chunk. Sending one again changes nothing; the last one starts the assembly."""
    if number < upload.chunks_received:
        return
    if number > upload.chunks_received or number >= upload.chunk_count:
        counts = f"{upload.chunks_received} of its {upload.chunk_count} chunks"
        details = {"chunks_received": upload.chunks_received}
        raise ConflictError(f"Chunk {number} is not next: the upload has {counts}.", details)
    expected = min(upload.chunk_size, upload.size - number * upload.chunk_size)
    if len(data) != expected:
        raise InputError(f"Chunk {number} must be {expected:,} bytes long.")
    storage.save(f"{upload.folder}/{number}", data)
    with transaction.atomic():
        row = Upload.objects.filter(pk=upload.pk)
        advance = {"chunks_received": number + 1, "updated_at": timezone.now()}
        if (
            row.filter(chunks_received=number).update(**advance)
            and number + 1 == upload.chunk_count
        ):
            job = enqueue(
                kind="videos.assemble",
                args={"upload_id": upload.pk},
                lane=Lane.MEDIA,
                title=f"Store {upload.filename}",
                project=upload.project,
                user=upload.user,
            )
            row.update(job=job)
    if not row.exists():
        storage.delete_folder(upload.folder)
        raise ConflictError("The upload was cancelled.")
    upload.refresh_from_db()


def assemble_upload(*, upload: Upload, progress: Progress = no_progress) -> Video:
    """Join the chunks and add the file as any other. They are deleted once the video exists."""
    if upload.video is None:
        with storage.scratch_folder() as folder, (folder / "whole").open("w+b") as whole:
            for number in range(upload.chunk_count):
                with storage.open_file(f"{upload.folder}/{number}") as chunk:
                    shutil.copyfileobj(chunk, whole)
                progress(0.5 * number / upload.chunk_count)
            upload.video = add_video(
                project=upload.project, file=whole, filename=upload.filename, user=upload.user
            )
        Upload.objects.filter(pk=upload.pk).update(video=upload.video)
    storage.delete_folder(upload.folder)
    return upload.video


def cancel_upload(*, upload: Upload) -> None:
    if upload.job and not upload.job.ended:
        raise ConflictError("The whole file has arrived and is being stored.")
    storage.delete_folder(upload.folder)
    upload.delete()


def drop_old_uploads() -> None:
    old = Upload.objects.filter(updated_at__lt=timezone.now() - KEPT_FOR)
    for upload in old.exclude(job__isnull=False, job__ended_at=None):
        cancel_upload(upload=upload)
