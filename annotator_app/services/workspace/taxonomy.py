"""Changing a project's taxonomy while its labels stay valid."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import orjson
from django.db import transaction
from django.db.models import Case, Count, F, Q, QuerySet, TextField, Value, When
from django.db.models.functions import Cast

from annotator_app.core.batching import batched
from annotator_app.core.errors import ConflictError, InputError
from annotator_app.core.labels.renaming import Renaming
from annotator_app.core.taxonomy import NONE, Taxonomy
from annotator_app.models.annotations import OPEN, Annotation, Track, VideoLabel
from annotator_app.models.batches import Attempt, CrowdTask
from annotator_app.models.bulk import json_text, update_rows
from annotator_app.models.projects import Project
from annotator_app.models.videos import Video
from annotator_app.services.labelling.video_labels import refresh_video_labels

Renames = dict[str, str]


@transaction.atomic
def change_taxonomy(
    *, project: Project, taxonomy: Taxonomy, renamed_actors: Renames, renamed_actions: Renames
) -> None:
    """Stored labels follow the renamings. Drafts keep a removed label, to be relabelled.

    History is left as it is, and follows the project's `renamings` when it is restored.
    """
    stored = Project.objects.select_for_update().get(pk=project.pk)
    old = stored.taxonomy
    renaming = Renaming(
        _checked(renamed_actors, old.actors, taxonomy.actors),
        _checked(renamed_actions, old.actions, taxonomy.actions),
    )
    if NONE in renaming.actions:
        raise InputError(f"The action “{NONE}” has a fixed meaning, and cannot be renamed.")
    _hold_annotations(project)
    kept = (taxonomy.pair(renaming.actor(p.actor), renaming.action(p.action)) for p in old.pairs)
    if not (all(kept) and {*map(renaming.actor, old.actors)} <= {*taxonomy.actors}):
        _refuse_orphans(project, taxonomy, renaming)
        _refuse_orphaned_choices(project, taxonomy, renaming)
    project.taxonomy, project.renamings = taxonomy, stored.renamings
    if renaming:
        _rename_in_tracks(project, renaming)
        _rename_in_videos(project, renaming)
        _rename_in_crowd_work(project, renaming)
        project.renamings.append(asdict(renaming))
    project.save(update_fields=["taxonomy_json", "renamings"])


def _checked(renames: Renames, old: tuple[str, ...], new: tuple[str, ...]) -> Renames:
    renames = {before: " ".join(after.split()) for before, after in renames.items()}
    for before, after in renames.items():
        if before not in old or after not in new:
            raise InputError(
                f"To rename “{before}” to “{after}”, the one must exist and the other be listed."
            )
    return {before: after for before, after in renames.items() if before != after}


def _hold_annotations(project: Project) -> None:
    """Or an edit could land between reading a track and writing it back, and be lost."""
    annotations = Annotation.with_binned.filter(video__project=project).order_by("pk")
    list(annotations.select_for_update(of=["self"], no_key=True).values_list("pk", flat=True))


def _labels_of(tracks: QuerySet[Track], *more: str) -> Iterator[tuple[Any, ...]]:
    """Each track's action spans, its actor, and more columns. Django's own JSON reader is slow."""
    for spans, *rest in tracks.values_list(Cast("actions", TextField()), "actor", *more):
        yield orjson.loads(spans), *rest


def _refuse_orphans(project: Project, taxonomy: Taxonomy, renaming: Renaming) -> None:
    tracks = Track.objects.filter(annotation__video__project=project)
    uses: Counter[str] = Counter()
    for spans, actor in _labels_of(tracks.exclude(annotation__status__in=OPEN)):
        actions = (renaming.action(span["action"]) for span in spans)
        uses.update(taxonomy.lacks(renaming.actor(actor), actions))
    if uses:
        listed = ", ".join(f"{name} ({count:,})" for name, count in uses.most_common(5))
        raise ConflictError(
            f"Tracks in finished work, the bin included, still use {listed}. "
            "Keep these labels, or rename them into others.",
            {"in_use": dict(uses)},
        )


def _refuse_orphaned_choices(project: Project, taxonomy: Taxonomy, renaming: Renaming) -> None:
    chosen = Video.with_binned.filter(project=project, primary_is_chosen=True)
    columns = ("name", "primary_actor", "primary_action")
    for name, actor, action in chosen.exclude(primary_actor="").values_list(*columns):
        if not taxonomy.pair(*(pair := (renaming.actor(actor), renaming.action(action)))):
            raise ConflictError(f"{'-'.join(pair)} is the chosen primary pair of “{name}”.")


def _rename_in_tracks(project: Project, renaming: Renaming) -> None:
    tracks = Track.objects.filter(annotation__video__project=project)
    if not renaming.actions:
        tracks = tracks.filter(actor__in=renaming.actors)
    tracks = tracks.annotate(summary_text=Cast("summary", TextField()))
    changes, annotations = [], set()
    for spans, actor, summary, pk, owner in _labels_of(tracks, "summary_text", "pk", "annotation"):
        if actor in renaming.actors or any(span["action"] in renaming.actions for span in spans):
            derived = renaming.spans(spans), renaming.summary(orjson.loads(summary))
            changes.append((pk, renaming.actor(actor), *map(json_text, derived)))
            annotations.add(owner)
    update_rows(Track, "actor actions summary", changes)
    ids = sorted(annotations)
    for some in batched(ids):  # A new version tells open editors.
        changed = Annotation.with_binned.filter(pk__in=some)
        changed.update(version=F("version") + 1)


def _rename_in_videos(project: Project, renaming: Renaming) -> None:
    """Their labels are counted again only where two became one, or the largest became `none`."""
    videos = Video.with_binned.filter(project=project)
    labels = VideoLabel.objects.filter(video__in=videos)
    _rename_columns(labels, actor=renaming.actors, action=renaming.actions)
    _rename_columns(videos, primary_actor=renaming.actors, primary_action=renaming.actions)
    twice = labels.values("video", "actor", "action").annotate(rows=Count("pk")).filter(rows__gt=1)
    stale = videos.filter(Q(pk__in=twice.values("video")) | Q(primary_action=NONE))
    refresh_video_labels(video_ids=list(stale.values_list("pk", flat=True)))


def _rename_columns(rows: QuerySet[Any], **columns: Renames) -> None:
    for column, names in columns.items():
        if cases := [When(**{column: old}, then=Value(new)) for old, new in names.items()]:
            rows.filter(**{f"{column}__in": names}).update(**{column: Case(*cases)})


def _rename_in_crowd_work(project: Project, renaming: Renaming) -> None:
    """Gold answers, and work that has yet to reach the review queue, are kept in the REST shape."""
    tasks = CrowdTask.objects.filter(batch__study__project=project)
    waiting = Attempt.objects.filter(is_delivered=False, task__batch__study__project=project)
    for rows, field in (tasks, "answer"), (waiting, "labels"):
        stored = rows.filter(**{f"{field}__isnull": False}).values_list("pk", field)
        changes = [
            (pk, json_text(renamed))
            for pk, data in stored.iterator()
            if (renamed := renaming.labelling(data)) != data
        ]
        update_rows(rows.model, field, changes)
