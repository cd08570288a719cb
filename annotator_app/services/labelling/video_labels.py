"""Keep each video's labels and primary pair in step with its accepted annotation."""

from collections import defaultdict
from collections.abc import Sequence

from django.db import transaction

from annotator_app.core.batching import batched
from annotator_app.core.labels import PairSummary
from annotator_app.core.taxonomy import NONE
from annotator_app.models.annotations import Status, Track, VideoLabel
from annotator_app.models.bulk import insert_rows, update_rows
from annotator_app.models.videos import Video


@transaction.atomic(savepoint=False)
def refresh_video_labels(*, video_ids: Sequence[int]) -> None:
    for ids in batched(video_ids):
        pairs = _accepted_pairs(ids)
        VideoLabel.objects.filter(video__in=ids).delete()
        labels = ((pk, p.actor, p.action, p.instances, p.frames) for pk in pairs for p in pairs[pk])
        insert_rows(VideoLabel(), "video actor action instances frames", labels)
        changes = []
        videos = Video.with_binned.filter(pk__in=ids, primary_is_chosen=False)
        for pk, *current in videos.values_list("pk", "primary_actor", "primary_action"):
            acting = ((p.actor, p.action) for p in pairs.get(pk, []) if p.action not in ("", NONE))
            if (primary := next(acting, ("", ""))) != tuple(current):
                changes.append((pk, *primary))
        update_rows(Video, "primary_actor primary_action", changes)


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
