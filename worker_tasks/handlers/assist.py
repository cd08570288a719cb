"""Tracking and outlining. The process stays warm, and keeps its passes and its model."""

import os
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from annotator_app.core import geometry, pretrained
from annotator_app.core.assist import edges
from annotator_app.core.assist.passes import Passes, Pictures
from annotator_app.core.assist.plan import Kind
from annotator_app.core.assist.seed import NEIGHBOURS
from annotator_app.core.assist.shapes import editable
from annotator_app.core.assist.tracker import Tracker
from annotator_app.core.errors import InputError
from annotator_app.core.labels import wire
from annotator_app.models.annotations import Track
from annotator_app.models.videos import Video
from annotator_app.selectors.frames import open_video_reader
from annotator_app.services.labelling.encodings import keep_encoding, read_encoding, store_encoding
from worker_tasks.runner import RunningJob

if TYPE_CHECKING:
    from annotator_app.core.assist.outliner import Outliner
    from annotator_app.core.assist.sam import Sam

OPEN_FRAMES = 4

# torch reads this on import. Threads that spin for each other stall a click on a busy machine.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

_open: dict[tuple[str, int], "Outliner"] = {}  # Least recently clicked first.


def track(
    job: RunningJob,
    *,
    video_id: int,
    annotation_id: int,
    track: int,
    kind: Kind,
    frame: int,
    backward: bool,
) -> wire.Json:
    """An edit that puts the new key frames in place of the tracker's old ones."""
    video = _video(video_id)
    rows = Track.objects.select_related("annotation")
    if not (row := rows.filter(annotation=annotation_id, number=track).first()):
        raise InputError("The track has been deleted.")
    before = row.to_core()
    passes = _passes(with_model=pretrained.is_ready(pretrained.OUTLINER))
    with open_video_reader(video) as reader:
        tracker = Tracker(Pictures.of(reader, video.sha256), (video.width, video.height), passes)
        tracker.progress = lambda done, total: job.progress(done / total)
        result = tracker.track(before, kind, frame, backward, row.annotation.labelled_frames)
    keys = wire.write_track(result.found)[kind]
    old = before.boxes.frames.tolist() if kind == "boxes" else [k.frame for k in before.outlines]
    stale = set(old) & set(result.frames) - {key["frame"] for key in keys}
    op = {"op": "track", "id": track, kind: keys, f"drop_{kind}": sorted(stale)}
    return {"version": row.annotation.version, "ops": [op], "unsure": result.unsure}


def edges_outline(
    job: RunningJob, *, video_id: int, frame: int, box: list[float] | None = None, parts: Any = None
) -> wire.Json:
    video = _video(video_id)
    nearby = sorted({frame, *(frame + n for n in NEIGHBOURS if box)} & {*range(video.frame_count)})
    with open_video_reader(video) as reader:
        pictures = dict(zip(nearby, reader.pick(nearby), strict=True))
    picture = pictures.pop(frame)
    if box:
        return _outline(edges.outline_in_box(picture, list(pictures.values()), np.array(box)))
    rough = geometry.rasterise(wire.read_parts(parts), video.width, video.height)
    return _outline(edges.snap_to_edges(picture, rough))


def model_outline(
    job: RunningJob, *, video_id: int, frame: int, clicks: Any = (), box: Any = None
) -> wire.Json:
    outliner = _outliner(job, _video(video_id), frame)
    parts = outliner.outline([(x, y, bool(on)) for x, y, on in clicks], box and tuple(box))
    return {"parts": wire.write_parts(parts)}


def warm(job: RunningJob, *, video_id: int, frame: int) -> None:
    """A model's first answer is slow, so it is given here."""
    _outliner(job, _video(video_id), frame).outline([(0, 0, True)])


def encode(job: RunningJob, *, video_id: int, frames: list[int]) -> None:
    video = _video(video_id)
    missing = [frame for frame in frames if not keep_encoding(video=video, frame=frame)]
    for done, frame in enumerate(missing):
        job.progress(done / len(missing), f"Encoding frame {frame}")
        if not keep_encoding(video=video, frame=frame):
            _encode(job, video, frame)


def _video(video_id: int) -> Video:
    if not (video := Video.objects.filter(pk=video_id).first()):
        raise InputError("The video has been deleted.")
    return video


def _outline(mask: geometry.Mask) -> wire.Json:
    return {"parts": wire.write_parts(editable(mask))}


@cache
def _sam() -> "Sam":
    from annotator_app.core.assist.sam import Sam

    return Sam()


@cache
def _passes(with_model: bool) -> Passes:
    if not with_model:
        return Passes()
    from annotator_app.core.assist.model_follower import ModelFollower

    return Passes(partial(ModelFollower, _sam()))


def _download(job: RunningJob) -> None:
    pretrained.require_extra()
    pretrained.fetch(
        pretrained.OUTLINER,
        lambda done, total: job.progress(done / total, "Downloading the model, once"),
    )


def _encode(job: RunningJob, video: Video, frame: int) -> np.ndarray:
    _download(job)
    from annotator_app.core.assist import outliner

    with open_video_reader(video) as reader:
        encoding = outliner.encode(_sam(), reader.frame(frame))
    store_encoding(video=video, frame=frame, encoding=encoding)
    return encoding


def _outliner(job: RunningJob, video: Video, frame: int) -> "Outliner":
    if not (outliner := _open.pop((video.sha256, frame), None)):
        _download(job)
        from annotator_app.core.assist.outliner import Outliner

        if (encoding := read_encoding(video=video, frame=frame)) is None:
            job.progress(0.5, f"Encoding frame {frame}")
            encoding = _encode(job, video, frame)
        outliner = Outliner(_sam(), encoding, (video.width, video.height))
    _open[video.sha256, frame] = outliner
    if len(_open) > OPEN_FRAMES:
        del _open[next(iter(_open))]
    return outliner
