"""What a reviewer needs to judge one video's annotations."""

from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet

from annotator_app.core import agreement as compare
from annotator_app.core.coherence import find_breaks
from annotator_app.core.labels import Labelling, wire
from annotator_app.models.annotations import Annotation, AuthorKind, Status
from annotator_app.models.videos import Video
from annotator_app.selectors.annotations import annotations_in, labellings

SHOWN_FRAMES = 6
SHOWN_BREAKS = 50
MAX_COMPARED = 12


def candidates(video: Video) -> QuerySet[Annotation]:
    """The video's finished annotations, which can be compared and merged."""
    finished = [Status.SUBMITTED, Status.ACCEPTED]
    return annotations_in(video.project).filter(video=video, status__in=finished)


def review_of(video: Video) -> dict[str, Any]:
    """The latest annotations' shapes on a few frames, their breaks, and their agreement."""
    shown = annotations_in(video.project).filter(video=video).exclude(author_kind=AuthorKind.MODEL)
    live = shown.exclude(status=Status.SUPERSEDED).order_by("-pk")[:MAX_COMPARED]
    rows = list(labellings(live))[::-1]
    works = [labelling for _, labelling in rows]
    labelled = sorted({frame for labelling in works for frame in labelling.labelled_frames})
    frames = compare.spread(labelled, SHOWN_FRAMES)
    if works and not frames:
        frames = compare.frames_of_interest(works, video, SHOWN_FRAMES)
    finished = [row for row in rows if row[0].status in (Status.SUBMITTED, Status.ACCEPTED)]
    agreements = compare.agreements([labelling for _, labelling in finished], video)
    return {
        "frames": frames,
        "annotations": [
            _described(annotation, labelling, frames, video) for annotation, labelling in rows
        ],
        "agreement": [
            {"first": finished[a][0].pk, "second": finished[b][0].pk} | asdict(figures)
            for (a, b), figures in agreements.items()
        ],
    }


def _described(
    annotation: Annotation, labelling: Labelling, frames: list[int], video: Video
) -> dict[str, Any]:
    breaks = find_breaks(labelling, video.project.taxonomy, video)
    seen = compare.sightings(labelling, frames)
    return {
        "id": annotation.pk,
        "breaks": [asdict(found) for found in breaks[:SHOWN_BREAKS]],
        "break_count": len(breaks),
        "frames": [
            {
                "frame": frame,
                "complete": frame in labelling.labelled_frames,
                "shapes": [_shape(sighting) for sighting in seen[frame]],
            }
            for frame in frames
        ],
    }


def _shape(seen: compare.Sighting) -> dict[str, Any]:
    return {
        "track": seen.track_id,
        "actor": seen.actor,
        "action": seen.action,
        "xyxy": seen.box.tolist(),
        "parts": wire.write_parts(seen.outline.to_parts(0.7)) if seen.outline else None,
    }
