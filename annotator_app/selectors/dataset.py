"""A project's figures 3 to 5 of the actor-action paper, counted over its accepted annotations."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.core.cache import cache
from django.db.models import Count, Max, Q, Sum

from annotator_app.models.annotations import Status, Track, VideoLabel
from annotator_app.models.projects import Project
from annotator_app.models.videos import Split, VideoStatus

LONG_FRAMES = 400  # A2D's short videos have up to 332 frames.


def dataset_statistics(project: Project) -> dict[str, Any]:
    totals = project.videos.filter(status=VideoStatus.READY).aggregate(
        videos=Count("pk"),
        train=Count("pk", filter=Q(split=Split.TRAIN)),
        test=Count("pk", filter=Q(split=Split.TEST)),
    )
    labels = VideoLabel.objects.filter(video__project=project, video__deleted_at=None)
    # Label rows are replaced, never changed, so this stamp moves with every edit, split and delete.
    stamp = labels.aggregate(
        rows=Count("pk"),
        last=Max("pk"),
        tested=Sum("pk", filter=Q(video__split=Split.TEST)),
        trained=Sum("pk", filter=Q(video__split=Split.TRAIN)),
    )
    key = f"dataset:{project.pk}:" + ":".join(map(str, stamp.values()))
    counted = cache.get(key)
    if counted is None:
        columns = ("video", "actor", "action", "video__split", "video__frame_count")
        counted = _count_labels(labels.order_by("video").values_list(*columns)) | _count_long(
            project
        )
        cache.set(key, counted, 3_600)
    return totals | {"unassigned": totals["videos"] - totals["train"] - totals["test"]} | counted


def _count_labels(rows: Iterable[tuple[Any, ...]]) -> dict[str, Any]:
    pairs: dict[tuple[str, str], Counter[str]] = {}
    per_video: dict[str, list[int]] = {"pairs": [], "actors": [], "actions": []}
    labelled = 0
    for _, group in groupby(rows, itemgetter(0)):
        labels = list(group)
        labelled += 1
        is_long = labels[0][4] > LONG_FRAMES
        known = [(actor, action) for _, actor, action, *_ in labels if action]
        for pair in known:
            pairs.setdefault(pair, Counter()).update(["long" if is_long else "short", labels[0][3]])
        if not is_long:
            per_video["pairs"].append(len(known))
            per_video["actors"].append(len({row[1] for row in labels}))
            per_video["actions"].append(len({action for _, action in known}))
    return {
        "labelled": labelled,
        "pairs": [
            {"actor": actor, "action": action}
            | {k: n[k] for k in ("short", "long", "train", "test")}
            for (actor, action), n in sorted(pairs.items())
        ],
        **{f"{name}_per_short_video": _histogram(counts) for name, counts in per_video.items()},
    }


def _count_long(project: Project) -> dict[str, Any]:
    tracks = Track.objects.exclude(actor="").filter(
        annotation__status=Status.ACCEPTED,
        annotation__deleted_at=None,
        annotation__video__in=project.videos.filter(frame_count__gt=LONG_FRAMES),
    )
    seen = [(pk, summary) for pk, summary in tracks.values_list("annotation", "summary") if summary]
    return {
        "actors_per_long_video": _histogram(Counter(pk for pk, _ in seen).values()),
        "actions_per_actor": _histogram(sum(bool(row[0]) for row in rows) for _, rows in seen),
    }


def _histogram(values: Iterable[int]) -> list[dict[str, int]]:
    return [{"value": value, "count": count} for value, count in sorted(Counter(values).items())]
