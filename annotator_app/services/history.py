"""Earlier states of annotations."""

import zlib
from datetime import timedelta

import orjson
from django.utils import timezone

from annotator_app.core.labels import Labelling, wire
from annotator_app.models.annotations import Annotation, Revision
from annotator_app.selectors.annotations import labelling_json

INTERVAL = timedelta(minutes=5)


def keep_revision(*, annotation: Annotation, reason: str) -> None:
    """Copy the annotation as it is now. The caller saves `snapshot_at`."""
    annotation.snapshot_at = timezone.now()
    if annotation.version:
        data = labelling_json(annotation)
        content = zlib.compress(orjson.dumps(data), 1)
        annotation.revisions.update_or_create(
            version=annotation.version,
            defaults={"reason": reason, "track_count": len(data["tracks"]), "content": content},
        )


def revision_is_due(annotation: Annotation) -> bool:
    return not annotation.snapshot_at or timezone.now() - annotation.snapshot_at > INTERVAL


def labelling_in(revision: Revision) -> Labelling:
    return wire.read_labelling(orjson.loads(zlib.decompress(revision.content)))
