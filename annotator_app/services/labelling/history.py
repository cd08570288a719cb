"""Earlier states of annotations."""

import zlib
from datetime import timedelta

import orjson
from django.utils import timezone

from annotator_app.core.labels import Labelling, wire
from annotator_app.core.labels.renaming import Renaming
from annotator_app.models.annotations import Annotation, Revision
from annotator_app.models.projects import Project
from annotator_app.selectors.annotations import labelling_json

INTERVAL = timedelta(minutes=5)


def keep_revision(*, annotation: Annotation, reason: str) -> None:
    """Copy the annotation as it is now. The caller saves `snapshot_at`."""
    annotation.snapshot_at = timezone.now()
    if annotation.version:
        data = labelling_json(annotation)
        kept = {
            "reason": reason,
            "track_count": len(data["tracks"]),
            "content": _packed(data),
            "renamings_seen": len(_renamings(annotation)),
        }
        annotation.revisions.update_or_create(version=annotation.version, defaults=kept)


def revision_is_due(annotation: Annotation) -> bool:
    return not annotation.snapshot_at or timezone.now() - annotation.snapshot_at > INTERVAL


def labelling_in(revision: Revision) -> Labelling:
    """With today's names: it follows every renaming since it was kept."""
    data = _unpacked(revision.content)
    for renaming in _renamings(revision.annotation)[revision.renamings_seen :]:
        data = Renaming(**renaming).labelling(data)
    return wire.read_labelling(data)


def _renamings(annotation: Annotation) -> list[wire.Json]:
    """Read afresh, since one may have come after the request read its project."""
    project = Project.with_binned.filter(pk=annotation.video.project_id)
    return list(project.values_list("renamings", flat=True).get())


def _packed(data: wire.Json) -> bytes:
    return zlib.compress(orjson.dumps(data), 1)


def _unpacked(content: bytes | memoryview) -> wire.Json:
    return orjson.loads(zlib.decompress(content))
