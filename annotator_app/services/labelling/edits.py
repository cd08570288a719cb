"""Applying edits: a retry changes nothing, and a stale client is told, not overwritten."""

from collections.abc import Callable
from typing import Any

from django.db import IntegrityError, transaction

from annotator_app.core.errors import ConflictError, ForbiddenError, InputError, LimitError
from annotator_app.core.labels import Track
from annotator_app.core.labels.checks import MAX_TRACKS
from annotator_app.core.labels.edits import Edit, edited_frames, edited_tracks, read_edit
from annotator_app.core.taxonomy import Taxonomy
from annotator_app.models.annotations import OPEN, Annotation, Status
from annotator_app.models.edits import EditReceipt
from annotator_app.selectors.annotations import labelling_json
from annotator_app.services.labelling.annotations import lock, store_changes

RECEIPTS_KEPT = 1_000  # A retry of an older edit is stale, and changes nothing either.


def is_open(annotation: Annotation) -> bool:
    return annotation.status in OPEN


def editing_state(annotation: Annotation, known_version: int | None = None) -> dict[str, Any]:
    """All that an editor starts from, less the labels if it has this version already."""
    state = {
        "version": annotation.version,
        "status": annotation.status,
        "taxonomy": annotation.video.project.taxonomy.to_json(),
    }
    return state if known_version == annotation.version else state | labelling_json(annotation)


def apply_edit(
    *,
    annotation: Annotation,
    edit: Any,
    frames: range | None = None,
    may_edit: Callable[[Annotation], bool] = is_open,
) -> int:
    """Apply all of an edit or none of it, and give the version that it made.

    `frames` are the only ones that it may touch. `may_edit` is asked with the annotation locked.
    """
    parsed = read_edit(edit)
    with transaction.atomic():
        annotation = lock(annotation)
        receipts = EditReceipt.objects.filter(annotation=annotation)
        is_stale = parsed.version != annotation.version
        if is_stale and (receipt := receipts.filter(edit_id=parsed.id).first()):
            return receipt.version
        if not may_edit(annotation):
            state = annotation.get_status_display().lower()
            raise ForbiddenError(f"This annotation ({state}) is not open to your edits.")
        if is_stale:
            message = "This annotation has been changed elsewhere. Fetch it, and merge."
            raise ConflictError(message, {"version": annotation.version})
        _store(annotation, parsed, frames)
        _write_receipt(annotation, parsed)
        if annotation.version % RECEIPTS_KEPT == 0:
            receipts.filter(version__lte=annotation.version - RECEIPTS_KEPT).delete()
    return annotation.version


def _store(annotation: Annotation, edit: Edit, frames: range | None) -> None:
    rows = annotation.tracks.filter(number__in=edit.track_ids)
    stored = {row.number: row.to_core() for row in rows}
    edited = edited_tracks(edit, stored, annotation.video, frames)
    tracks = [track for track in edited.values() if track]
    if annotation.status == Status.ACCEPTED:
        _require_known_labels(tracks, annotation.video.project.taxonomy)
    store_changes(
        annotation=annotation,
        tracks=tracks,
        removed=[number for number in stored if not edited[number]],
        labelled_frames=edited_frames(edit, annotation.labelled_frames, annotation.video, frames),
    )
    if len(edited) > len(stored) and annotation.tracks.count() > MAX_TRACKS:
        raise LimitError(f"An annotation holds at most {MAX_TRACKS:,} tracks.")


def _require_known_labels(tracks: list[Track], taxonomy: Taxonomy) -> None:
    """Exports use accepted work as it stands, with no hand-in to check it."""
    for track in tracks:
        if lacking := taxonomy.lacks(track.actor, (span.action for span in track.actions)):
            message = f"The taxonomy has no {', '.join(sorted(lacking))}. Choose another label."
            raise InputError(message, {"track": track.id})


def _write_receipt(annotation: Annotation, edit: Edit) -> None:
    try:
        EditReceipt.objects.create(
            annotation=annotation, edit_id=edit.id, version=annotation.version
        )
    except IntegrityError:
        raise ConflictError("Another edit has had this id. Give each edit its own.") from None
