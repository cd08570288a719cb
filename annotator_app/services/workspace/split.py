"""Which videos are for training and which for testing. Relatives always share a side."""

from collections import defaultdict

from django.db import transaction
from django.db.models import QuerySet

from annotator_app.core import split as rule
from annotator_app.core.batching import batched
from annotator_app.core.split import Item
from annotator_app.models.projects import Project
from annotator_app.models.videos import Video, VideoStatus


def _videos(project: Project) -> QuerySet[Video]:
    """Binned videos too: they may come back."""
    return Video.with_binned.filter(project=project).exclude(status=VideoStatus.FAILED)


def _items(project: Project) -> list[Item]:
    columns = ("pk", "sha256", "source_sha256", "primary_actor", "primary_action", "split")
    rows = _videos(project).values_list(*columns, "deleted_at")
    return [
        Item(pk, content, source, f"{actor}-{action}", side, bool(deleted_at))
        for pk, content, source, actor, action, side, deleted_at in rows
    ]


def _store(items: list[Item], sides: dict[int, str]) -> int:
    changed = defaultdict(list)
    for item in items:
        if (side := sides.get(item.id, item.side)) != item.side:
            changed[side].append(item.id)
    for side, ids in changed.items():
        for some in batched(ids, 5_000):
            Video.with_binned.filter(pk__in=some).update(split=side)
    return sum(map(len, changed.values()))


@transaction.atomic
def split_project(*, project: Project, test_share: float, seed: int, afresh: bool = False) -> int:
    """Give a side to the videos that have none or, `afresh`, to all. Gives how many changed."""
    items = _items(project)
    given = [item._replace(side="") for item in items] if afresh else items
    return _store(items, rule.split(given, test_share, seed))


@transaction.atomic
def align_splits(*, project: Project) -> int:
    """After sides were set in bulk: each family takes its oldest side. Gives how many changed."""
    items = _items(project)
    sides = {item.id: rule.settled_side(f) for f in rule.families(items) for item in f}
    return _store(items, sides)
