"""A project's figures 3 to 5 of the actor-action paper, counted over its accepted annotations."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter
from typing import Any

from annotator_app.core.labels.labelling import LONG_FRAMES
from annotator_app.models.annotations import Status, Track, VideoLabel
from annotator_app.models.projects import Project
from annotator_app.models.videos import Split, VideoStatus


def dataset_statistics(project: Project) -> dict[str, Any]:
    ready = project.videos.filter(status=VideoStatus.READY).values_list(
        "pk", "split", "frame_count"
    )
    kinds = {pk: (split, frames > LONG_FRAMES) for pk, split, frames in ready}
    sides = Counter(split for split, _ in kinds.values())
    totals = {"videos": len(kinds), "unassigned": sides[""]} | {s: sides[s] for s in Split.values}
    return totals | _count_labels(project, kinds) | _count_long(project)


def _count_labels(project: Project, kinds: dict[int, tuple[str, bool]]) -> dict[str, Any]:
    """Videos with the same labels and kind (their side, and whether long) are counted together."""
    labels = VideoLabel.objects.filter(video__in=project.videos.all()).order_by("video")
    by_video = groupby(labels.values_list("video", "actor", "action"), itemgetter(0))
    pair = itemgetter(1, 2)
    alike = Counter((kinds[pk], tuple(map(pair, rows))) for pk, rows in by_video if pk in kinds)
    pairs: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    per_video: dict[str, list[int]] = {"pairs": [], "actors": [], "actions": []}
    for ((split, is_long), seen), videos in alike.items():
        known = [(actor, action) for actor, action in seen if action]
        for name in known:
            pairs[name]["long" if is_long else "short"] += videos
            pairs[name][split] += videos
        if not is_long:
            per_video["pairs"] += [len(known)] * videos
            per_video["actors"] += [len({actor for actor, _ in seen})] * videos
            per_video["actions"] += [len({action for _, action in known})] * videos
    return {
        "labelled": alike.total(),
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
