"""Jobs on video files. One whose video or upload has gone in the meantime has nothing to do."""

from annotator_app.models.annotations import Annotation
from annotator_app.models.projects import Project
from annotator_app.models.video_files import Upload
from annotator_app.models.videos import Video
from annotator_app.services.media import seek_copies, uploads, videos
from annotator_app.services.media.trims import Cut, trim_video
from annotator_app.services.workspace.demo import fill_demo
from worker_tasks.runner import RunningJob


def index(job: RunningJob, video_id: int) -> None:
    if video := Video.with_binned.filter(pk=video_id).first():
        videos.index_video(video=video, progress=job.progress)


def index_failed(message: str, video_id: int) -> None:
    videos.mark_failed(video_id=video_id, error=message)


def copy(job: RunningJob, video_id: int) -> None:
    if video := Video.objects.filter(pk=video_id).first():
        seek_copies.write_copy(video=video, priority=job.row.priority, progress=job.progress)


def assemble(job: RunningJob, upload_id: int) -> dict[str, int] | None:
    if upload := Upload.objects.filter(pk=upload_id).first():
        return {"video": uploads.assemble_upload(upload=upload, progress=job.progress).pk}
    return None


def sweep(job: RunningJob) -> None:
    uploads.drop_old_uploads()


def trim(
    job: RunningJob, video_id: int, cuts: list[Cut], annotation_id: int | None
) -> dict[str, list[int]]:
    video = Video.with_binned.filter(pk=video_id).first()
    if video is None:
        return {"videos": []}
    annotation = Annotation.with_binned.filter(pk=annotation_id or 0).first()
    clips = trim_video(video=video, cuts=cuts, annotation=annotation, progress=job.progress)
    return {"videos": [clip.pk for clip in clips]}


def demo(job: RunningJob, project_id: int) -> None:
    from annotator_app.core.demo.clips import demo_clips  # Loads OpenCV.

    if project := Project.objects.filter(pk=project_id).first():
        fill_demo(project=project, clips=demo_clips(), progress=job.progress)
