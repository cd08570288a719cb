"""Changing a project's taxonomy while its labels stay valid."""

from collections import Counter
from typing import Any

from django.db import transaction
from django.db.models import F

from annotator_app.core.errors import ConflictError, InputError
from annotator_app.core.taxonomy import NONE, Taxonomy
from annotator_app.models.annotations import OPEN, Annotation, Track
from annotator_app.models.projects import Project
from annotator_app.models.videos import Video
from annotator_app.services.history import rename_in_history
from annotator_app.services.video_labels import refresh_video_labels

Renames = dict[str, str]


@transaction.atomic
def change_taxonomy(
    *, project: Project, taxonomy: Taxonomy, renamed_actors: Renames, renamed_actions: Renames
) -> None:
    """Stored labels follow the renamings. Drafts keep a removed label, to be relabelled."""
    old = Project.objects.select_for_update().get(pk=project.pk).taxonomy
    actors = _checked(renamed_actors, old.actors, taxonomy.actors)
    actions = _checked(renamed_actions, old.actions, taxonomy.actions)
    if NONE in actions:
        raise InputError(f"The action “{NONE}” has a fixed meaning, and cannot be renamed.")
    if actors or actions:
        _rename_in_tracks(project, actors, actions)
        rename_in_history(project=project, actors=actors, actions=actions)
    pairs = ((actors.get(p.actor, p.actor), actions.get(p.action, p.action)) for p in old.pairs)
    if not (all(taxonomy.pair(*pair) for pair in pairs) and {*old.actors} <= {*taxonomy.actors}):
        _refuse_orphans(project, taxonomy)
    _update_chosen_pairs(project, taxonomy, actors, actions)
    project.taxonomy = taxonomy
    project.save(update_fields=["taxonomy_json"])


def _checked(renames: Renames, old: tuple[str, ...], new: tuple[str, ...]) -> Renames:
    renames = {before: " ".join(after.split()) for before, after in renames.items()}
    for before, after in renames.items():
        if before not in old or after not in new:
            raise InputError(
                f"To rename “{before}” to “{after}”, the one must exist and the other be listed."
            )
    return {before: after for before, after in renames.items() if before != after}


def _rename_in_tracks(project: Project, actors: Renames, actions: Renames) -> None:
    tracks = Track.objects.filter(annotation__video__project=project)
    changed: dict[int, int] = {}
    columns = ("pk", "annotation", "annotation__video", "actor", "actions", "summary")
    for pk, annotation, video, actor, spans, summary in list(tracks.values_list(*columns)):
        if actor in actors or any(span["action"] in actions for span in spans):
            changed[annotation] = video
            Track.objects.filter(pk=pk).update(
                actor=actors.get(actor, actor),
                actions=[s | {"action": actions.get(s["action"], s["action"])} for s in spans],
                summary=_renamed_summary(summary, actions),
            )
    ids = list(changed)
    for start in range(0, len(ids), 500):  # A new version tells open editors.
        Annotation.with_binned.filter(pk__in=ids[start : start + 500]).update(
            version=F("version") + 1
        )
    refresh_video_labels(video_ids=list(set(changed.values())))


def _renamed_summary(summary: list[list[Any]], actions: Renames) -> list[list[Any]]:
    """Actions that are merged share one row, or their actor would count twice."""
    rows: dict[str, list[Any]] = {}
    for action, frames, area in summary:
        row = rows.setdefault(name := actions.get(action, action), [name, 0, 0])
        row[1:] = row[1] + frames, row[2] + area
    return list(rows.values())


def _refuse_orphans(project: Project, taxonomy: Taxonomy) -> None:
    tracks = Track.objects.filter(annotation__video__project=project).exclude(actor="")
    uses: Counter[str] = Counter()
    finished = tracks.exclude(annotation__status__in=OPEN).values_list("actor", "actions")
    for actor, spans in finished.iterator():
        if actor not in taxonomy.actors:
            uses[actor] += 1
        else:
            uses.update(
                {f"{actor}-{s['action']}" for s in spans if not taxonomy.pair(actor, s["action"])}
            )
    if uses:
        listed = ", ".join(f"{name} ({count:,})" for name, count in uses.most_common(5))
        raise ConflictError(
            f"Tracks in finished work, the bin included, still use {listed}. "
            "Keep these labels, or rename them into others.",
            {"in_use": dict(uses)},
        )


def _update_chosen_pairs(
    project: Project, taxonomy: Taxonomy, actors: Renames, actions: Renames
) -> None:
    chosen = Video.with_binned.filter(project=project, primary_is_chosen=True)
    for video in chosen.exclude(primary_actor=""):
        before = video.primary_actor, video.primary_action
        actor, action = actors.get(before[0], before[0]), actions.get(before[1], before[1])
        if not taxonomy.pair(actor, action):
            raise ConflictError(f"{actor}-{action} is the chosen primary pair of “{video.name}”.")
        if (actor, action) != before:
            chosen.filter(pk=video.pk).update(primary_actor=actor, primary_action=action)
