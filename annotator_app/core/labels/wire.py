"""Labels to and from the JSON shape of the REST API. Reading checks the form, and nothing else."""

from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotator_app.core.errors import InputError, LimitError, UserError
from annotator_app.core.geometry import Parts, RunLengths
from annotator_app.core.labels.keyframes import SOURCES, Boxes, Outline, Source
from annotator_app.core.labels.labelling import Labelling
from annotator_app.core.labels.track import ActionSpan, Track
from annotator_app.core.taxonomy import MAX_NAME

Json = dict[str, Any]
MAX_INTEGER = 2**31 - 1
MAX_TRACKS = 50_000
TRACK_FIELDS = {"id", "actor", "actions", "polygons", "boxes"}
KEY_FIELDS = {"frame", "xyxy", "rings", "parts", "mask", "occluded", "outside", "source"}


@contextmanager
def reading(place: str) -> Iterator[None]:
    """Put the place in front of any complaint about the JSON that is read inside."""
    try:
        yield
    except UserError as error:
        raise type(error)(f"{place}: {error}", error.details) from error
    except KeyError as error:
        raise InputError(f"{place}: {error} is missing.") from error
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        raise InputError(f"{place}: this does not have the documented shape.") from error


def check_track_count(count: int) -> None:
    if count > MAX_TRACKS:
        raise LimitError(f"An annotation holds at most {MAX_TRACKS:,} tracks.")


def refuse_unknown_fields(rows: list[Json], known: set[str], what: str) -> None:
    """A misspelt field that is optional would otherwise be lost without a word."""
    for field in sorted(set().union(*rows) - known):
        hint = "".join(f" Did you mean “{near}”?" for near in get_close_matches(field, known, 1))
        raise InputError(f"“{field:.40}” is not a field of {what}.{hint}")


def read_labelling(data: Json) -> Labelling:
    """Tracks without an id are numbered on from the highest one given."""
    with reading("tracks"):
        rows = _list(data.get("tracks", []))
        check_track_count(len(rows))
        given = [integer(row["id"]) for row in rows if row.get("id") is not None]
        refuse_unknown_fields(rows, TRACK_FIELDS, "a track")
    free = iter(range(max(given, default=0) + 1, 2 * MAX_INTEGER))
    tracks = []
    for position, row in enumerate(rows):
        with reading(f"tracks[{position}]"):
            tracks.append(
                read_track(row if row.get("id") is not None else row | {"id": next(free)})
            )
    with reading("labelled_frames"):
        return Labelling(tracks, sorted(set(map(integer, _list(data.get("labelled_frames", []))))))


def read_track(data: Json) -> Track:
    track = Track(integer(data["id"]), name(data["actor"]))
    with reading("actions"):
        track.actions = read_actions(data.get("actions", []))
    with reading("polygons"):
        outlines = map(read_outline, _list(data.get("polygons", [])))
        track.outlines = sorted(outlines, key=attrgetter("frame"))
        refuse_unknown_fields(data.get("polygons", []), KEY_FIELDS, "a key frame")
    with reading("boxes"):
        track.boxes = read_boxes(data.get("boxes", []))
        refuse_unknown_fields(data.get("boxes", []), KEY_FIELDS, "a key frame")
    return track


def read_actions(rows: list[Json]) -> list[ActionSpan]:
    return sorted(
        ActionSpan(integer(row["start"]), integer(row["end"]), name(row["action"]))
        for row in _list(rows)
    )


def read_outline(data: Json) -> Outline:
    if sum(bool(data.get(key)) for key in ("rings", "parts", "mask")) > 1:
        raise InputError("give only one of rings, parts and mask.")
    parts = [data["rings"]] if data.get("rings") else data.get("parts") or []
    return Outline(
        frame=integer(data["frame"]),
        parts=read_parts(parts),
        mask=_read_mask(data["mask"]) if data.get("mask") else None,
        occluded=_flag(data, "occluded"),
        outside=_flag(data, "outside"),
        source=_source(data),
    )


def read_parts(parts: list[Any]) -> Parts:
    return [
        [_table(ring, 2, "a point is [x, y]") for ring in _list(rings)] for rings in _list(parts)
    ]


def read_boxes(rows: list[Json]) -> Boxes:
    return Boxes.of(
        [integer(row["frame"]) for row in _list(rows)],
        _table([row["xyxy"] for row in rows], 4, "xyxy is four numbers"),
        [_flag(row, "occluded") for row in rows],
        [_flag(row, "outside") for row in rows],
        [SOURCES.index(_source(row)) for row in rows],
    )


def integer(value: Any) -> int:
    if type(value) not in (int, float) or value % 1 or abs(value) > MAX_INTEGER:
        raise InputError(f"{value!r:.40} is not a whole number of a usable size.")
    return int(value)


def name(value: Any) -> str:
    if not isinstance(value, str) or len(value) > MAX_NAME or not value.isprintable():
        raise InputError(f"a label is text of at most {MAX_NAME} printable characters.")
    return value


def _list(value: Any) -> list[Any]:
    if not isinstance(value, list):
        raise InputError(f"expected a list, not {value!r:.40}.")
    return value


def _table(rows: Any, columns: int, rule: str) -> NDArray[np.float64]:
    table = np.array(rows) if _list(rows) else np.zeros((0, columns))
    if table.dtype.kind not in "iuf" or table.shape[1:] != (columns,):
        raise InputError(f"{rule}.")
    return table.astype(float)


def _flag(data: Json, key: str) -> bool:
    if (value := data.get(key, False)) not in (True, False):
        raise InputError(f"{key} is true or false.")
    return bool(value)


def _source(data: Json) -> Source:
    if (source := data.get("source", "person")) not in SOURCES:
        raise InputError(f"source is one of {', '.join(SOURCES)}.")
    return source


def _read_mask(data: Json) -> RunLengths:
    height, width = map(integer, data["size"])
    counts = _list(data["counts"])
    if set(map(type, counts)) != {int}:
        raise InputError("a mask's counts are whole numbers.")
    return RunLengths(height, width, tuple(counts))


def write_labelling(labelling: Labelling) -> Json:
    tracks = [write_track(track) for track in labelling.tracks]
    return {"labelled_frames": labelling.labelled_frames, "tracks": tracks}


def write_track(track: Track) -> Json:
    return {
        "id": track.id,
        "actor": track.actor,
        "actions": write_actions(track.actions),
        "polygons": [write_outline(outline) for outline in track.outlines],
        "boxes": write_boxes(track.boxes),
    }


def write_actions(spans: list[ActionSpan]) -> list[Json]:
    return [{"start": span.start, "end": span.end, "action": span.action} for span in spans]


def write_outline(outline: Outline) -> Json:
    data: Json = {"frame": outline.frame}
    if mask := outline.mask:
        data["mask"] = {"size": [mask.height, mask.width], "counts": list(mask.counts)}
    elif len(parts := write_parts(outline.parts)) == 1:
        data["rings"] = parts[0]
    elif parts:
        data["parts"] = parts
    return data | {
        "occluded": outline.occluded,
        "outside": outline.outside,
        "source": outline.source,
    }


def write_parts(parts: Parts) -> list[Any]:
    return [[ring.tolist() for ring in rings] for rings in parts]


def write_boxes(boxes: Boxes) -> list[Json]:
    columns = (boxes.frames, boxes.xyxy, boxes.occluded, boxes.outside, boxes.source)
    return [
        {"frame": f, "xyxy": xyxy, "occluded": occluded, "outside": outside, "source": SOURCES[s]}
        for f, xyxy, occluded, outside, s in zip(*(c.tolist() for c in columns), strict=True)
    ]
