"""Uploaded imports: stored, run as a job, and run again with the user's choices if need be."""

import secrets
import shutil
import zipfile
from datetime import timedelta
from functools import partial
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone

from annotator_app import storage
from annotator_app.core.errors import ConflictError, InputError, UserError
from annotator_app.models.imports import Import, ImportStatus
from annotator_app.models.jobs import Lane
from annotator_app.models.projects import Project
from annotator_app.models.users import User
from annotator_app.services.jobs import Progress, enqueue
from annotator_app.services.media.video_files import clean_filename
from annotator_app.services.transfer.imports import (
    ImportOptions,
    Report,
    import_files,
    require_right_to_import,
)

KEPT_FOR = timedelta(days=7)  # An upload that failed waits this long for its choices.
LIGHT_BYTES = 32 * 2**20  # Larger uploads are read in a child process, which gives memory back.


def start_import(
    *, project: Project, user: User, files: list[UploadedFile], options: dict[str, Any]
) -> Import:
    """Several files are stored as one zip."""
    require_right_to_import(project, user, add_labels=options.get("add_labels", False))
    stale = project.imports.filter(status=ImportStatus.FAILED)
    for old in stale.filter(created_at__lt=timezone.now() - KEPT_FOR):
        discard_import(row=old)
    upload = f"{storage.project_folder(project.pk)}/imports/{secrets.token_hex(16)}"
    if len(files) == 1:
        storage.save(upload, files[0])
    else:
        _pack(files, upload)
    name = clean_filename(files[0].name or "") if len(files) == 1 else "files.zip"
    with transaction.atomic():
        row = project.imports.create(created_by=user, filename=name, upload=upload)
        _queue(row, options)
    return row


@transaction.atomic
def retry_import(*, row: Import, options: dict[str, Any]) -> Import:
    """Run a failed import again, with these options in place of the ones that it had."""
    row = Import.objects.select_for_update().get(pk=row.pk)
    if row.status != ImportStatus.FAILED:
        raise ConflictError(
            f"Only a failed import can be tried again, and this one is {row.status}."
        )
    options = row.options | options
    adds_labels = options.get("add_labels", False)
    require_right_to_import(row.project, row.created_by, add_labels=adds_labels)
    _queue(row, options)
    return row


@transaction.atomic
def discard_import(*, row: Import) -> None:
    """Forget an upload or a report. What was imported stays."""
    if not Import.objects.filter(pk=row.pk).exclude(status=ImportStatus.RUNNING).delete()[0]:
        raise ConflictError("This import is running. Cancel its job first.")
    if row.upload:
        transaction.on_commit(partial(storage.delete, row.upload))


def run_import(*, import_id: int, progress: Progress) -> Report:
    """Safe to repeat: the report is saved in the transaction that stores the annotations."""
    row = Import.objects.select_related("project", "created_by").filter(pk=import_id).first()
    if row is None:
        raise InputError("This upload was discarded. Upload the files again.")
    if row.report:
        return row.report
    unfinished = Import.objects.filter(pk=import_id).exclude(status=ImportStatus.DONE)

    def record(report: Report) -> None:
        if not unfinished.update(status=ImportStatus.DONE, report=report, error=None, upload=""):
            raise ConflictError("These files have been imported or discarded meanwhile.")

    try:
        report = import_files(
            project=row.project,
            user=row.created_by,
            paths=[storage.local_path(row.upload)],
            names=[row.filename],
            options=ImportOptions(**row.options),
            progress=progress,
            before_commit=record,
        )
    except UserError as error:
        failure = {"code": error.code, "message": str(error), "details": error.details}
        unfinished.update(status=ImportStatus.FAILED, error=failure)
        raise
    storage.delete(row.upload)
    return report


def mark_stopped(*, import_id: int, message: str) -> None:
    """For a job that was cancelled or given up, and so could not say why itself."""
    Import.objects.filter(pk=import_id, status=ImportStatus.RUNNING).update(
        status=ImportStatus.FAILED, error={"code": "stopped", "message": message, "details": {}}
    )


def _queue(row: Import, options: dict[str, Any]) -> None:
    row.job = enqueue(
        kind="imports.run",
        args={"import_id": row.pk},
        lane=Lane.MEDIA if storage.size(row.upload) <= LIGHT_BYTES else Lane.HEAVY,
        title=f"Import {row.filename}",
        project=row.project,
        user=row.created_by,
    )
    row.options, row.status, row.error = options, ImportStatus.RUNNING, None
    row.save()


def _pack(files: list[UploadedFile], upload: str) -> None:
    with storage.scratch_folder() as scratch:
        with zipfile.ZipFile(scratch / "upload", "w") as archive:
            for file in files:
                with archive.open(file.name or "_", "w", force_zip64=True) as member:
                    shutil.copyfileobj(file, member)
        storage.save(upload, scratch / "upload")
