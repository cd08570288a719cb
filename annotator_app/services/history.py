"""Earlier states of annotations."""

import zlib
from collections.abc import Mapping
from datetime import timedelta

import orjson
from django.utils import timezone

from annotator_app.core.labels import Labelling, wire
from annotator_app.models.annotations import Annotation, Revision
from annotator_app.models.projects import Project
from annotator_app.selectors.annotations import labelling_json

INTERVAL = timedelta(minutes=5)


def keep_revision(*, annotation: Annotation, reason: str) -> None:
    """Copy the annotation as it is now. The caller saves `snapshot_at`."""
    annotation.snapshot_at = timezone.now()
    if annotation.version:
        data = labelling_json(annotation)
        content = _packed(data)
        annotation.revisions.update_or_create(
            version=annotation.version,
            defaults={"reason": reason, "track_count": len(data["tracks"]), "content": content},
        )


def revision_is_due(annotation: Annotation) -> bool:
    return not annotation.snapshot_at or timezone.now() - annotation.snapshot_at > INTERVAL


def labelling_in(revision: Revision) -> Labelling:
    return wire.read_labelling(_unpacked(revision.content))


def rename_in_history(
    *, project: Project, actors: Mapping[str, str], actions: Mapping[str, str]
) -> None:
    """Earlier states follow a renaming too, so that restoring one gives today's names."""
    revisions = Revision.objects.filter(annotation__video__project=project)
    for pk in list(revisions.values_list("pk", flat=True)):
        row = Revision.objects.filter(pk=pk)
        data, changed = _unpacked(row.values_list("content", flat=True).get()), False
        for track in data["tracks"]:
            changed |= track["actor"] in actors
            track["actor"] = actors.get(track["actor"], track["actor"])
            for span in track["actions"]:
                changed |= span["action"] in actions
                span["action"] = actions.get(span["action"], span["action"])
        if changed:
            row.update(content=_packed(data))


def _packed(data: wire.Json) -> bytes:
    return zlib.compress(orjson.dumps(data), 1)


def _unpacked(content: bytes | memoryview) -> wire.Json:
    return orjson.loads(zlib.decompress(content))
