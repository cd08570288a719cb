"""Keep each video's labels and primary pair in step with its accepted annotation."""

from collections import defaultdict
from collections.abc import Sequence

from django.db import transaction

from annotator_app.core.labels import PairSummary
from annotator_app.core.taxonomy import NONE
from annotator_app.models.annotations import Status, Track, VideoLabel
from annotator_app.models.videos import Video

BATCH = 500


@transaction.atomic(savepoint=False)
def refresh_video_labels(*, video_ids: Sequence[int]) -> None:
    for start in range(0, len(video_ids), BATCH):
        ids = video_ids[start : start + BATCH]
        pairs = _accepted_pairs(ids)
        VideoLabel.objects.filter(video__in=ids).delete()
        VideoLabel.objects.bulk_create(
            VideoLabel(
                video_id=pk, actor=p.actor, action=p.action, instances=p.instances, frames=p.frames
            )
            for pk, rows in pairs.items()
            for p in rows
        )
        changes = defaultdict(list)
        videos = Video.with_binned.filter(pk__in=ids, primary_is_chosen=False)
        for pk, *current in videos.values_list("pk", "primary_actor", "primary_action"):
            acting = ((p.actor, p.action) for p in pairs.get(pk, []) if p.action not in ("", NONE))
            if (primary := next(acting, ("", ""))) != tuple(current):
                changes[primary].append(pk)
        for (actor, action), changed in changes.items():
            Video.with_binned.filter(pk__in=changed).update(
                primary_actor=actor, primary_action=action
            )


def _accepted_pairs(video_ids: Sequence[int]) -> dict[int, list[PairSummary]]:
    """Each video's pairs, largest first."""
    tracks = Track.objects.exclude(actor="").filter(
        annotation__video__in=video_ids,
        annotation__status=Status.ACCEPTED,
        annotation__deleted_at=None,
    )
    found: dict[int, dict[tuple[str, str], PairSummary]] = defaultdict(dict)
    for video_id, actor, summary in tracks.values_list("annotation__video", "actor", "summary"):
        for action, frames, area in summary:
            pair = found[video_id].setdefault((actor, action), PairSummary(actor, action))
            pair.instances += 1
            pair.frames += frames
            pair.area += area
    return {
        pk: sorted(pairs.values(), key=lambda p: (-p.area, p.actor, p.action))
        for pk, pairs in found.items()
    }
