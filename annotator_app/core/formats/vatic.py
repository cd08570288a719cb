"""VATIC dumps (text, JSON, XML and LabelMe-style XML). Frames count from 0; pixels are whole.

Every row is trusted, since a dump's generated rows need not lie between its key frames. The
attribute that is true on a frame is the action.
"""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from annotator_app.core.formats.building import TrackBuilder, TrackSet
from annotator_app.core.formats.found import NO_LABEL, Found
from annotator_app.core.formats.parsing import (
    Node,
    Place,
    flag,
    number,
    read_json,
    read_text,
    read_xml,
    whole,
)
from annotator_app.core.formats.sightings import action_texts, box_rows
from annotator_app.core.formats.sources import File, Source
from annotator_app.core.formats.writing import (
    Entry,
    Export,
    LabelledVideo,
    fill_rows,
    lacks_tracks,
)

CORNERS = ("xtl", "ytl", "xbr", "ybr")
FIELD = re.compile(r'"([^"]*)"|(\S+)')
BARE_AMPERSAND = re.compile(r"&(?!#?\w+;)")  # VATIC does not escape labels.


def read(source: Source, files: list[File], found: Found) -> None:
    for file in files:
        tracks = TrackSet(
            found, found.add_video(Place(file), file.path.stem, file.path.parent.name)
        )
        {".json": _read_json, ".xml": _read_xml}.get(file.suffix, _read_text)(file, tracks)
        tracks.finish([])


def _read_text(file: File, tracks: TrackSet) -> None:
    for line_number, line in enumerate(file.paced(read_text(file).splitlines()), start=1):
        fields = line.split(None, 9)
        if not fields or not (tracks.builders or sum(map(str.isdigit, fields)) > 4):
            continue  # An empty row, or a title above the first.
        with Place(file, line_number) as place:
            if len(fields) < 10:
                raise ValueError(f"expected at least 10 fields, found {len(fields)}")
            label, *attributes = (quoted or bare for quoted, bare in FIELD.findall(fields[9]))
            track_id, frame = whole(fields[0]), whole(fields[5])
            lost, occluded, generated = map(flag, fields[6:9])
            track = tracks.get(track_id, label, place, track_id + 1)
            track.add_box(
                place, frame, list(map(number, fields[1:5])), occluded, lost, not generated
            )
            _set_action(track, place, frame, attributes)


def _read_json(file: File, tracks: TrackSet) -> None:
    data, root = read_json(file)
    with root:
        keys = sorted(data, key=whole)
    for key in file.paced(keys):
        with root.at(key) as start:
            track = tracks.get(key, data[key]["label"], start, whole(key) + 1)
            for frame, box in data[key]["boxes"].items():
                with start.at("boxes", frame) as place:
                    _add_box(track, place, whole(frame), box, box.get("attributes") or [])


def _read_xml(file: File, tracks: TrackSet) -> None:
    root = read_xml(file, BARE_AMPERSAND.sub("&amp;", read_text(file)))
    for position, node in enumerate(file.paced(root.all("track"), start=0.5)):
        with node.place:
            track_id = whole(node.get("id", position))
            track = tracks.get(None, node.get("label"), node.place, track_id + 1)
        for box in node.all("box"):
            with box.place:
                attributes = [child.text or "" for child in box.all("attribute")]
                _add_box(track, box.place, whole(box.attrib["frame"]), box.attrib, attributes)
    for node in file.paced(root.all("object"), start=0.5):
        if node.words("deleted") != "1":
            _read_object(node, tracks.get(None, node.words("name"), node.place))


def _read_object(node: Node, track: TrackBuilder) -> None:
    for polygon in node.all("polygon"):
        with polygon.place:
            corners = polygon.corners()
            xyxy = [*corners.min(axis=0), *corners.max(axis=0)]
            by_hand = flag(polygon.words("pt/l") or 1)
            track.add_box(polygon.place, whole(polygon.words("t")), xyxy, key=by_hand)


def _add_box(track: TrackBuilder, place: Place, frame: int, box: Any, attributes: Any) -> None:
    xyxy = [number(box[corner]) for corner in CORNERS]
    track.add_box(place, frame, xyxy, flag(box.get("occluded")), flag(box.get("outside")))
    _set_action(track, place, frame, attributes)


def _set_action(track: TrackBuilder, place: Place, frame: int, attributes: list[Any]) -> None:
    track.actions[frame] = attributes[0].strip() if attributes else ""
    for other in attributes[1:]:
        track.found.skipped.add(f"The attribute “{other}” where a frame already has one", place)


def write(export: Export) -> Iterator[Entry]:
    for video in export.each(lacks_tracks):
        yield Entry(f"{video.stem}.txt", _rows(video))
        yield from export.pictures(video, range(video.frame_count))


def _rows(video: LabelledVideo) -> Iterator[bytes]:
    for track in video.labelling.tracks:
        boxes, is_key = box_rows(track, video.frame_count)
        corners = boxes.xyxy.round().astype(int)
        corners[:, 2:] = np.maximum(corners[:, 2:], corners[:, :2] + 1)
        generated = ~is_key | (boxes.source != 0)
        flags = [column.astype(int) for column in (boxes.outside, boxes.occluded, generated)]
        label = [_unquoted(track.actor or NO_LABEL).encode()] * len(boxes)
        actions = action_texts(track, boxes.frames, ' "{}"', _unquoted)
        template = f'{track.id - 1} %s %s %s %s %s %s %s %s "%s"%s\n'.encode()
        yield fill_rows(template, [*corners.T, boxes.frames, *flags, label, actions])


def _unquoted(text: str) -> str:
    return text.replace('"', "'")
