from annotator_app.models.videos import Video
from annotator_app.services.labelling.consensus import merge_annotations
from worker_tasks.runner import RunningJob


def merge(job: RunningJob, *, video_id: int, annotation_ids: list[int]) -> dict[str, int]:
    video = Video.with_binned.get(pk=video_id)
    merged = merge_annotations(
        video=video, annotation_ids=annotation_ids, job=job.row, progress=job.progress
    )
    return {"annotation": merged.pk}
