"""Edits: small operations on a labelling, with a client-made id and the version they build on."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from operator import attrgetter

import numpy as np

from annotator_app.core.errors import InputError, LimitError, UserError
from annotator_app.core.labels import wire
from annotator_app.core.labels.checks import (
    MAX_TRACKS,
    Extent,
    check_frames,
    check_track,
)
from annotator_app.core.labels.keyframes import Boxes
from annotator_app.core.labels.track import Track
from annotator_app.core.labels.wire import Json, reading

OP_FIELDS = {"op", "drop_boxes", "drop_polygons", *wire.TRACK_FIELDS}
MAX_ID_LENGTH = 64


@dataclass(frozen=True)
class Edit:
    """`tracks` holds the `track` and `delete` operations, each with the id of its track."""

    id: str
    version: int
    tracks: list[tuple[int, Json]] = field(default_factory=list)
    complete: dict[int, bool] = field(default_factory=dict)

    @property
    def track_ids(self) -> set[int]:
        return {number for number, _ in self.tracks}


def read_edit(data: Json) -> Edit:
    with reading("The edit"):
        edit = Edit(data["id"], wire.integer(data["version"]))
        if not (0 < len(edit.id) <= MAX_ID_LENGTH and edit.id.isprintable()):
            raise InputError(f"id is text of 1 to {MAX_ID_LENGTH} characters.")
        if not isinstance(data["ops"], list):
            raise InputError("ops is a list of operations.")
        if len(data["ops"]) > MAX_TRACKS:
            raise LimitError(f"an edit holds at most {MAX_TRACKS:,} operations.")
    for position, op in enumerate(data["ops"]):
        with reading(f"ops[{position}]"):
            if op["op"] in ("track", "delete"):
                edit.tracks.append((wire.integer(op["id"]), op))
            elif op["op"] in ("complete", "reopen"):
                frames = map(wire.integer, op["frames"])
                edit.complete.update(dict.fromkeys(frames, op["op"] == "complete"))
            else:
                raise InputError("op is one of track, delete, complete and reopen.")
    return edit


def edited_tracks(
    edit: Edit, stored: Mapping[int, Track], video: Extent, within: range | None = None
) -> dict[int, Track | None]:
    """The new state of each track that an edit names; None for one that it deletes.

    A refusal gives the track's id in its details, so that a client can save the others.
    """
    edited: dict[int, Track | None] = {number: stored.get(number) for number in edit.track_ids}
    for number, op in edit.tracks:
        try:
            track = None if op["op"] == "delete" else _patched(edited[number], op, within)
            if track:
                check_track(track, video)
        except UserError as error:
            raise type(error)(str(error), {"track": number}) from error
        edited[number] = track
    return edited


def edited_frames(
    edit: Edit, labelled: list[int], video: Extent, within: range | None = None
) -> list[int]:
    """The complete frames after an edit."""
    with reading("frames"):
        check_frames(sorted(edit.complete), video)
        _check_within(list(edit.complete), within)
    state = dict.fromkeys(labelled, True) | edit.complete
    return sorted(frame for frame, complete in state.items() if complete)


def _patched(track: Track | None, op: Json, within: range | None) -> Track:
    """Key frames are put by frame, and the actions, if given, replace all the others."""
    with reading(f"Track {op['id']}"):
        wire.refuse_unknown_fields([op], OP_FIELDS, "a track operation")
        given = wire.read_track(({"actor": track.actor} if track else {}) | op)
        track = track or Track(given.id, given.actor)
        boxes_gone = [*map(wire.integer, op.get("drop_boxes", [])), *given.boxes.frames.tolist()]
        outlines_gone = {*map(wire.integer, op.get("drop_polygons", []))}
        outlines_gone.update(key.frame for key in given.outlines)
        ends = [frame for span in given.actions for frame in (span.start, span.end)]
        _check_within([*boxes_gone, *outlines_gone, *ends], within)
    boxes = given.boxes
    if len(track.boxes):
        kept = track.boxes[~np.isin(track.boxes.frames, boxes_gone)]
        rows = np.concatenate([kept.rows, boxes.rows])
        boxes = Boxes(rows[np.argsort(rows["frame"], kind="stable")])
    outlines = [key for key in track.outlines if key.frame not in outlines_gone] + given.outlines
    return Track(
        id=given.id,
        actor=given.actor,
        actions=given.actions if "actions" in op else track.actions,
        outlines=sorted(outlines, key=attrgetter("frame")),
        boxes=boxes,
    )


def _check_within(frames: list[int], within: range | None) -> None:
    if within is not None and (strays := [frame for frame in frames if frame not in within]):
        raise InputError(f"frame {strays[0]} is not part of this task.")
