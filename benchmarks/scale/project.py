"""A generated project of any size, with a team at work on it. Its videos share one clip."""

import math
import zlib
from collections import defaultdict
from collections.abc import Mapping
from itertools import cycle

import orjson
from django.utils import timezone

from annotator_app import storage
from annotator_app.core.labels import wire
from annotator_app.models.annotations import Annotation, Revision, Track, VideoLabel
from annotator_app.models.baselines import BaselineRun, RunVideo
from annotator_app.models.jobs import Job
from annotator_app.models.projects import Project
from annotator_app.models.review import Assignment, Comment
from annotator_app.models.users import User
from annotator_app.models.videos import Video
from annotator_app.services.media.videos import add_video_now
from annotator_app.services.workspace.projects import create_project
from benchmarks.scale.rows import copies
from tests.support.clips import clip_bytes

FRAMES = 60
EMPTY_REVISION = zlib.compress(b'{"labelled_frames": [], "tracks": []}')


def make_project(name: str, owner: User, videos: int) -> Project:
    """Each video has an accepted annotation of two actors, and 19 videos have 60 labelled frames.

    A tenth as many annotations wait for review, and a fiftieth as many videos are in the bin.
    """
    project = create_project(name=name, user=owner)
    team = [User.objects.create(username=f"{name}-{number}") for number in range(10)]
    for user in team:
        project.memberships.create(user=user, role="annotator")
    ids = _videos(project, videos)
    pairs = [(pair.actor, pair.action) for pair in project.taxonomy.pairs]
    casts = {pk: (pairs[n % len(pairs)], pairs[n // 7 % len(pairs)]) for n, pk in enumerate(ids)}
    _annotations(project, casts, "accepted", team[0])
    waiting = _annotations(project, {pk: casts[pk] for pk in ids[::10]}, "submitted", team[1])
    labels = ((pk, *pair) for pk in ids for pair in set(casts[pk]))
    copies(VideoLabel(instances=1, frames=FRAMES), "video actor action", labels)
    comment = Comment(author=owner, text="Look at the tail.", frame=10)
    copies(comment, "annotation", zip(waiting))
    revision = Revision(version=1, reason="submitted", track_count=2, content=EMPTY_REVISION)
    copies(revision, "annotation", zip(waiting))
    copies(Assignment(), "video user", zip(ids, cycle(user.pk for user in team)))
    job = Job(kind="videos.index", lane="media", project=project, status="done", title="Index")
    copies(job, "key", ((f"videos.index:{pk}",) for pk in ids))
    run = BaselineRun.objects.create(project=project, taxonomy_json=project.taxonomy.to_json())
    copies(RunVideo(run=run), "video use", zip(ids, cycle(["train"] * 4 + ["test"])))
    return project


def _videos(project: Project, count: int) -> range:
    with storage.scratch_folder() as folder:
        (folder / "clip.mp4").write_bytes(clip_bytes(FRAMES, (568, 320)))
        video = add_video_now(project=project, source=folder / "clip.mp4")
    Video.with_binned.filter(pk=video.pk).delete()
    fields = "name code split"
    rows = [(f"clip {n:05}", f"{n:011}", "train" if n % 5 else "test") for n in range(count)]
    ids = copies(video, fields, rows)
    video.deleted_at = timezone.now()
    copies(video, fields, rows[::50])
    return ids


def _annotations(
    project: Project, casts: Mapping[int, tuple[tuple[str, str], ...]], status: str, author: User
) -> range:
    frames = {pk: (10, 30, 50, 59)[: 3 + (n % 19 < 3)] for n, pk in enumerate(casts)}
    annotation = Annotation(status=status, author=author, author_name=author.username, version=1)
    annotation.submitted_at, annotation.video = timezone.now(), project.videos.earliest("pk")
    rows = ((pk, orjson.dumps(frames[pk]).decode()) for pk in casts)
    ids = copies(annotation, "video labelled_frames", rows)
    alike = defaultdict(list)
    for annotation_id, pk in zip(ids, casts, strict=True):
        for number, pair in enumerate(casts[pk], 1):
            alike[number, *pair, frames[pk]].append(annotation_id)
    for (number, actor, action, labelled), owners in alike.items():
        track = {
            "id": number,
            "actor": actor,
            "actions": [{"start": 0, "end": FRAMES - 1, "action": action}],
            "polygons": [{"frame": n, "rings": [_ring(170 * number + n)]} for n in labelled],
        }
        (parsed,) = wire.read_labelling({"tracks": [track]}).tracks
        copies(Track.of(annotation, parsed), "annotation", zip(owners))
    return ids


def _ring(x: float) -> list[list[float]]:
    turns = [2 * math.pi * n / 30 for n in range(30)]
    return [[round(x + 60 * math.cos(t), 1), round(160 + 90 * math.sin(t), 1)] for t in turns]
