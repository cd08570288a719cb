"""Dry runs, and imports of published minimal videos."""

from typing import Any

from annotator_app.core.errors import ConflictError
from annotator_app.models.studies import Study
from annotator_app.services.studies import dry_runs, published
from worker_tasks.runner import RunningJob


def _study(study_id: int) -> Study:
    if study := Study.objects.filter(pk=study_id).first():
        return study
    raise ConflictError("The study no longer exists.")


def dry_run(job: RunningJob, *, study_id: int, assumptions: dict[str, Any]) -> dict[str, Any]:
    given = dry_runs.Assumptions(**assumptions)
    return dry_runs.dry_run(study=_study(study_id), assumptions=given, progress=job.progress)


def import_families(
    job: RunningJob, *, study_id: int, upload: str, filename: str
) -> dict[str, int]:
    study = _study(study_id)
    published.import_upload(study=study, upload=upload, filename=filename, progress=job.progress)
    return {"study": study_id, "families": study.searches.count()}


def import_families_failed(message: str, *, study_id: int, upload: str, filename: str) -> None:
    published.abandon_import(study_id=study_id, upload=upload)
