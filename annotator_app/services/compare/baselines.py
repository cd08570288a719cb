"""Start, stop and repeat runs of the CRF baselines, and use their output."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import asdict
from functools import lru_cache, partial

from django.db import transaction
from django.utils import timezone

from annotator_app.core.errors import ConflictError, LimitError
from annotator_app.core.labels import Labelling
from annotator_app.core.segmentation import tracks
from annotator_app.core.segmentation.dataset import Clip, Settings
from annotator_app.core.segmentation.tables import tables
from annotator_app.core.video import Reader
from annotator_app.models.annotations import Annotation
from annotator_app.models.baselines import BaselineRun, RunVideo
from annotator_app.models.jobs import Lane
from annotator_app.models.projects import Project
from annotator_app.models.users import User
from annotator_app.models.videos import Video, VideoStatus
from annotator_app.selectors import baselines as runs
from annotator_app.selectors.frames import open_video_reader
from annotator_app.services.compare.baseline_data import recorded_plan, require_data, require_whole
from annotator_app.services.jobs import Progress, cancel_job, enqueue, retry_job
from annotator_app.services.labelling.annotations import create_annotation
from annotator_app.services.transfer.exports import ExportOptions, ProjectExport, export_labellings
from annotator_app.services.workspace.purging import release_soon

MAX_EXPORTED_FRAMES = 10_000  # One video's masks are held in memory while it is written.


@transaction.atomic
def start_run(*, project: Project, user: User, settings: Settings) -> BaselineRun:
    require_data(project, settings)
    return _queue(BaselineRun(project=project, created_by=user, options=asdict(settings)))


@transaction.atomic
def repeat_run(*, run: BaselineRun, user: User) -> BaselineRun:
    """A new run on the data that `run` recorded, with its settings and seed."""
    runs.require_finished(run)
    require_whole(run)
    repeat = BaselineRun(project=run.project, created_by=user, options=run.options, repeat_of=run)
    return _queue(repeat)


def _queue(run: BaselineRun) -> BaselineRun:
    run.save()
    run.job = enqueue(
        kind="baselines.run",
        args={"run_id": run.pk},
        lane=Lane.HEAVY,
        title=run.name,
        project=run.project,
        user=run.created_by,
    )
    run.save(update_fields=["job"])
    return run


def cancel_run(*, run: BaselineRun) -> None:
    if not (run.active and run.job):
        raise ConflictError(f"{run.name} is not running: it is {run.status}.")
    cancel_job(job=run.job)


@transaction.atomic
def resume_run(*, run: BaselineRun) -> None:
    """Go on from the last piece of work that was saved."""
    if run.active or run.finished_at:
        raise ConflictError(f"Only a stopped run can be resumed, and {run.name} is {run.status}.")
    if run.job:
        retry_job(job=run.job)
    else:
        _queue(run)


@transaction.atomic
def delete_run(*, run: BaselineRun) -> None:
    """Its scores and label maps go for good. Drafts taken from it, and cached features, stay."""
    if run.active:
        raise ConflictError(f"Cancel {run.name} before deleting it.")
    if run.repeats.filter(data__isnull=True).exists():
        raise ConflictError(f"A repeat of {run.name} has yet to copy its data.")
    release_soon([runs.run_folder(run)])
    run.delete()


class _RecordedSource:
    """A `segmentation.dataset.Source` that reads storage alone, so that any thread may use it."""

    def __init__(self, run: BaselineRun) -> None:
        self.taxonomy = run.taxonomy
        self._read = lru_cache(maxsize=2)(partial(runs.recorded_labelling, run))

    def reader(self, clip: Clip) -> AbstractContextManager[Reader]:
        return open_video_reader(Video(sha256=clip.content, status=VideoStatus.READY))

    def labelling(self, clip: Clip) -> Labelling:
        return self._read(clip.id)


def execute_run(*, run: BaselineRun, progress: Progress) -> None:
    """Do whatever is left of a run. For a worker: this loads Numba and scikit-learn."""
    from annotator_app.core.segmentation import pipeline

    plan = recorded_plan(run=run, progress=progress)
    results = pipeline.run(plan, _RecordedSource(run), runs.FEATURES, runs.run_files(run), progress)
    run.tables, run.finished_at = tables(results), timezone.now()
    run.data = (run.data or {}) | {"features": plan.settings.sampling.key}
    run.save(update_fields=["tables", "data", "finished_at"])


def take_draft(*, run: BaselineRun, row: RunVideo, user: User, model: str = "") -> Annotation:
    """A model's output as polygons on a few key frames, for this user to correct."""
    frames = tracks.draft_frames(row.video.frame_count, row.long)
    maps = runs.label_maps(run, row, model).pair_ids(frames, run.taxonomy)
    labelling = tracks.as_draft(
        zip(frames, maps, strict=True), runs.pairs_today(run), row.video.frame_count, row.long
    )
    if not labelling.tracks:
        raise ConflictError(f"This model found no actor in “{row.video.name}” to draft from.")
    return create_annotation(
        video=row.video, labelling=labelling, user=user, origin_models=[run.name]
    )


def export_run(
    *,
    run: BaselineRun,
    format: str,
    model: str = "",
    every_frame: bool = True,
    video_id: int | None = None,
    options: ExportOptions | None = None,
) -> ProjectExport:
    """A model's masks, on every frame or else on the frames that a person would label."""
    runs.require_finished(run)
    rows = runs.segmented_videos(run)
    rows = rows if video_id is None else rows.filter(video=video_id)
    pairs = runs.pairs_today(run)
    if every_frame and rows.filter(video__frame_count__gt=MAX_EXPORTED_FRAMES).exists():
        raise LimitError(
            f"Every frame is exported only from videos of up to {MAX_EXPORTED_FRAMES:,} frames."
            " Export a few frames instead."
        )

    def labellings() -> Iterator[tuple[Video, Labelling]]:
        for row in rows:
            count = row.video.frame_count
            frames = range(count) if every_frame else tracks.draft_frames(count, row.long)
            chosen = model.replace(".full", ".pairwise") if row.long else model
            maps = runs.label_maps(run, row, chosen).pair_ids(frames, run.taxonomy)
            yield row.video, tracks.as_masks(zip(frames, maps, strict=True), pairs, count)

    return export_labellings(
        project=run.project,
        format=format,
        labellings=labellings(),
        count=rows.count(),
        options=options,
    )
