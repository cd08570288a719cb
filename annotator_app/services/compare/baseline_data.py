"""Record the videos and labels that a baseline run uses, so that later edits cannot change it."""

import hashlib
import zlib
from collections import Counter
from dataclasses import asdict, replace
from typing import Any

import orjson
from django.db import transaction
from django.db.models import Count, Q

from annotator_app import storage
from annotator_app.core.errors import ConflictError
from annotator_app.core.labels import wire
from annotator_app.core.segmentation.dataset import (
    MIN_TRAINING_VIDEOS,
    Clip,
    Plan,
    Settings,
    label_facts,
    own_split,
    require_enough,
)
from annotator_app.models.annotations import Annotation, Status
from annotator_app.models.baselines import BaselineRun, RunVideo, Use, drafted_from_a_run
from annotator_app.models.projects import Project
from annotator_app.models.videos import Split, Video, VideoStatus
from annotator_app.selectors.annotations import accepted_in, has_annotation, labellings
from annotator_app.selectors.baselines import recorded_name
from annotator_app.services.jobs import Progress

LEFT_OUT = {
    "no_split": "in neither split, so not used",
    "drafted": "labelled from a baseline's own output, so not scored",
    "unused": "in the train split, but long or with no usable label, so not used",
}


def require_data(project: Project, settings: Settings) -> None:
    """Refuse, in one query, a project that is plainly too small. The job looks more closely."""
    short, outlined = Q(video__frame_count__lte=settings.long_frames), ~Q(labelled_frames=[])
    train, test = Q(video__split=Split.TRAIN), Q(video__split=Split.TEST)
    counts = accepted_in(project).aggregate(
        all=Count("pk"),
        usable=Count("pk", filter=short & outlined),
        split=Count("pk", filter=train | test),
        training=Count("pk", filter=train & short & outlined),
        long=Count("pk", filter=~short & ~test),
        test=Count("pk", filter=test),
    )
    if not counts["split"]:
        counts |= {"training": counts["usable"], "test": counts["all"] > MIN_TRAINING_VIDEOS}
    require_enough(
        training=counts["training"],
        long_training=counts["long"],
        test=counts["test"],
        long_frames=settings.long_frames,
    )


def recorded_plan(*, run: BaselineRun, progress: Progress) -> Plan:
    """The run's data, recorded now unless an earlier attempt did it."""
    if run.data is None:
        if run.repeat_of:
            _copy_data(run, run.repeat_of, progress)
        else:
            _record_data(run, progress)
    require_whole(run)
    return Plan((row.clip for row in run.videos.all()), run.settings)


def require_whole(run: BaselineRun) -> None:
    if run.data and (lost := sum(run.data["videos"].values()) - run.videos.count()):
        raise ConflictError(
            f"{lost} of the videos of {run.name} have been deleted for good. Start a new run."
        )


def _record_data(run: BaselineRun, progress: Progress) -> None:
    project, settings = run.project, run.settings
    accepted = accepted_in(project)
    total = accepted.count()
    clips, annotations, digests = [], {}, {}
    for done, (annotation, labelling) in enumerate(labellings(accepted)):
        progress(0, f"Recording the labels: {done:,} of {total:,} videos")
        video, content = annotation.video, orjson.dumps(wire.write_labelling(labelling))
        storage.save(recorded_name(run, video.pk), zlib.compress(content, 1))
        clips.append(_clip(video, label_facts(labelling, project.taxonomy, video.frame_count)))
        annotations[video.pk], digests[video.pk] = annotation, hashlib.sha256(content).hexdigest()

    is_split = any(clip.split for clip in clips)
    clips = clips if is_split else own_split(clips, settings.seed)
    drafted = {
        c.id for c in clips if c.split == Split.TEST and drafted_from_a_run(annotations[c.id])
    }
    left_out = {"no_split": sum(not clip.split for clip in clips), "drafted": len(drafted)}
    clips = [replace(c, split="") if c.id in drafted else c for c in clips if c.split]
    unlabelled = project.videos.filter(~has_annotation(status=Status.ACCEPTED))
    unlabelled = unlabelled.filter(status=VideoStatus.READY)
    for video in unlabelled if settings.unlabelled else unlabelled.filter(split=Split.TEST):
        if video.pk not in annotations:
            clips.append(replace(_clip(video, {}), split="", primary=None))

    plan = Plan(clips, settings)
    plan.check()
    left_out["unused"] = len(clips) - len(plan.used)
    rows = [_row(run, plan, clip, annotations.get(clip.id)) for clip in plan.used]
    record = [[replace(clip, id=0), digests.get(clip.id)] for clip in plan.used]
    run.taxonomy_json, run.renamings_seen = project.taxonomy.to_json(), len(project.renamings)
    run.data = {
        "digest": hashlib.sha256(orjson.dumps(record)).hexdigest(),
        "split": "project" if is_split else "own",
        "videos": dict(Counter(row.use for row in rows)),
        "frames": sum(clip.frame_count for clip in plan.used),
        "left_out": {LEFT_OUT[why]: count for why, count in left_out.items() if count},
        "features": settings.sampling.key,
        "strides": asdict(settings.sampling),
    }
    _save(run, rows)


def _clip(video: Video, facts: dict[str, Any]) -> Clip:
    primary = video.primary_actor, video.primary_action
    return Clip(
        id=video.pk,
        name=video.name,
        content=video.sha256,
        width=video.width,
        height=video.height,
        frame_count=video.frame_count,
        split=video.split,
        group=video.footage,
        primary=primary if all(primary) else None,
        **facts,
    )


def _row(run: BaselineRun, plan: Plan, clip: Clip, annotation: Annotation | None) -> RunVideo:
    long = plan.is_long(clip)
    training = Use.VALIDATION if long else Use.TRAIN
    return RunVideo(
        run=run,
        video_id=clip.id,
        use={"train": training, "test": Use.TEST}.get(clip.split, Use.UNSCORED),
        long=long,
        annotation=annotation,
        annotation_version=annotation.version if annotation else 0,
        facts=asdict(clip),
    )


def _copy_data(run: BaselineRun, original: BaselineRun, progress: Progress) -> None:
    rows = list(original.videos.all())
    for done, row in enumerate(rows):
        progress(0, f"Copying the labels: {done:,} of {len(rows):,} videos")
        if row.has_labels:
            recorded = storage.read(recorded_name(original, row.video_id))
            storage.save(recorded_name(run, row.video_id), recorded)
        row.pk, row.run = None, run
    run.taxonomy_json, run.data = original.taxonomy_json, original.data
    run.renamings_seen = original.renamings_seen
    _save(run, rows)


@transaction.atomic
def _save(run: BaselineRun, rows: list[RunVideo]) -> None:
    RunVideo.objects.bulk_create(rows, batch_size=500)
    run.save(update_fields=["taxonomy_json", "renamings_seen", "data"])
