"""Asking for the work that saves an annotator clicks. Workers do it; none of it writes a label."""

from collections.abc import Sequence
from typing import Any

from annotator_app.core import pretrained
from annotator_app.core.errors import InputError
from annotator_app.core.labels import frames_to_label
from annotator_app.models.annotations import Annotation
from annotator_app.models.jobs import Job, JobStatus, Lane
from annotator_app.models.users import User
from annotator_app.models.videos import Video
from annotator_app.selectors.frames import require_frames
from annotator_app.services.jobs import enqueue, wait_for

ANSWER_SECONDS = 2


def start_tracking(
    *, annotation: Annotation, user: User, track: int, kind: str, frame: int, backward: bool
) -> Job:
    _check_frames(annotation.video, [frame])
    if not annotation.tracks.filter(number=track).exists():
        raise InputError(f"This annotation has no track {track}.")
    args = {"track": track, "kind": kind, "frame": frame, "backward": backward}
    return _ask("track", "Tracking", annotation.video, user, annotation_id=annotation.pk, **args)


def ask_for_outline(*, video: Video, user: User, frame: int, method: str, **prompt: Any) -> Job:
    """The job, ended if that took under two seconds. One that has ended leaves no row behind."""
    _check_frames(video, [frame])
    if method == "model":
        pretrained.require_extra()
    points = [click[:2] for click in prompt.get("clicks", [])]
    points += [prompt["box"][:2], prompt["box"][2:]] if "box" in prompt else []
    if not all(0 <= x <= video.width and 0 <= y <= video.height for x, y in points):
        raise InputError(
            f"A point lies outside the picture, which is {video.width}x{video.height}."
        )
    job = _ask(f"{method}_outline", "Outlining", video, user, frame=frame, **prompt)
    if wait_for(job, ANSWER_SECONDS).ended:
        Job.objects.filter(pk=job.pk).delete()
    if job.status == JobStatus.FAILED:
        raise InputError(job.error)
    return job


def encode_frames(*, video: Video, user: User, frames: Sequence[int] | None, now: bool) -> Job:
    """Encode frames for click-to-outline; by default, the frames to label.

    `now` is for the frame on screen. It also warms the worker that will answer the clicks. Other
    frames are encoded on the heavy lane, where they never hold up a click.
    """
    pretrained.require_extra()
    wanted = list(frames or frames_to_label(video.frame_count))
    _check_frames(video, wanted)
    if now:
        return _ask("warm", "Getting the model ready", video, user, frame=wanted[0])
    return enqueue(
        kind="assist.encode",
        args={"video_id": video.pk, "frames": wanted},
        lane=Lane.HEAVY,
        title=f"Encoding frames of {video.name}",
        project=video.project,
        user=user,
        key=f"assist.encode:{video.pk}:{hash(tuple(wanted))}",
        priority=1,
    )


def _ask(handler: str, title: str, video: Video, user: User, **args: Any) -> Job:
    return enqueue(
        kind=f"assist.{handler}",
        args={"video_id": video.pk, **args},
        lane=Lane.ASSIST,
        title=title,
        project=video.project,
        user=user,
        priority=int(handler.endswith("outline")),
    )


def _check_frames(video: Video, frames: Sequence[int]) -> None:
    require_frames(video)
    if max(frames) >= video.frame_count:
        raise InputError(f"This video's frames run from 0 to {video.frame_count - 1}.")
