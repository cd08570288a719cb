"""The jobs that keep a study moving."""

from typing import Any

from annotator_app.models.grading import Rubric
from annotator_app.models.searches import Search
from annotator_app.services.studies import clip_lists, grading, planning, searches, trials
from worker_tasks.runner import CANCELLED, RunningJob


def prepare(job: RunningJob, *, search_id: int) -> None:
    if search := Search.objects.filter(pk=search_id).first():
        searches.prepare_search(search=search)


def prepare_list(job: RunningJob, *, search_id: int, clips: list[dict[str, Any]]) -> None:
    if search := Search.objects.filter(pk=search_id).first():
        clip_lists.prepare_list(search=search, clips=clips, progress=job.progress)


def prepare_failed(message: str, *, search_id: int, **rest: Any) -> None:
    searches.fail_search(search_id=search_id, error=message)


prepare_list_failed = prepare_failed


def advance(job: RunningJob, *, search_id: int) -> None:
    planning.advance_search(search_id)


def rejudge(job: RunningJob, *, rubric_id: int, before: grading.Lists | None = None) -> None:
    if rubric := Rubric.objects.filter(pk=rubric_id).first():
        grading.rejudge(rubric=rubric, progress=job.progress)


def rejudge_failed(message: str, *, rubric_id: int, before: grading.Lists | None = None) -> None:
    if before or message == CANCELLED:
        grading.take_back_words(rubric_id=rubric_id, before=before)


def tick(job: RunningJob) -> None:
    trials.free_lapsed_places()
