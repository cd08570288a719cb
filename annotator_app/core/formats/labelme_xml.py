"""MIT LabelMe's XML. It has no tracks, so ours are named in an object's free-text attributes."""

from collections.abc import Iterator
from functools import partial
from typing import Any
from xml.sax.saxutils import escape

import numpy as np

from annotator_app.core.formats import labelme
from annotator_app.core.formats.building import TrackSet
from annotator_app.core.formats.found import NO_LABEL, Found, Size
from annotator_app.core.formats.parsing import (
    Node,
    flag,
    last_part,
    points,
    read_picture,
    read_size,
    read_xml,
    whole,
)
from annotator_app.core.formats.sightings import Sighting, bridged
from annotator_app.core.formats.sources import File, Source
from annotator_app.core.formats.writing import Entry, Export, LabelledVideo
from annotator_app.core.geometry import RunLengths

SIDES = ("xmin", "ymin", "xmax", "ymax")
NO_POINTS = np.zeros((0, 2))


def read(source: Source, files: list[File], found: Found) -> None:
    pictures = {(f.path.parent.name, f.path.name): f for f in source.ending(".png")}
    labelme.read_folders(files, found, partial(_read_frame, pictures))


def _read_frame(
    pictures: dict[tuple[str, str], File], file: File, frame: int, tracks: TrackSet
) -> tuple[Size | None, bool]:
    root, folder = read_xml(file), file.path.parent.name
    for node in root.all("object"):
        with node.place:
            if flag(node.words("deleted")):
                tracks.found.skipped.add("Objects marked as deleted", node.place)
            else:
                mask = node.words("segm/mask") if node.all("segm") else ""
                _read_object(node, frame, tracks, pictures.get((folder, last_part(mask))))
    with root.place:
        size = read_size(root.words("imagesize/ncols"), root.words("imagesize/nrows"))
        return size, flag(root.words("complete") or True)


def _read_object(node: Node, frame: int, tracks: TrackSet, picture: File | None) -> None:
    place = node.place
    hints = {"occluded": node.words("occluded")} | labelme.read_hints(node.words("attributes"))
    number = whole(hints.get("track", 0))
    track = tracks.get(number or None, node.words("name"), place, number)
    polygons = node.all("polygon")
    corners = np.concatenate([NO_POINTS, *(polygon.corners() for polygon in polygons)])
    if picture:
        mask = RunLengths.encode(labelme.covered(read_picture(picture.read())[0]))
        track.add_mask(place, frame, mask, **track.take_hints(frame, hints))
    elif boxes := [box for segment in node.all("segm") for box in segment.all("box")]:
        tracks.found.notes.add("Masks whose picture is missing, imported as their box", place)
        labelme.add_rectangle(
            track, place, frame, points([boxes[0].words(s) for s in SIDES]), hints
        )
    elif not polygons:
        tracks.found.skipped.add("Objects with no polygon and no mask", place)
    elif node.words("type") == "bounding_box" and len(corners):
        labelme.add_rectangle(track, place, frame, corners, hints)
    else:
        track.add_rings(place, frame, [corners], **track.take_hints(frame, hints))


def write(export: Export) -> Iterator[Entry]:
    return labelme.write_folders(export, _write_frame)


def _write_frame(
    video: LabelledVideo, frame: int, seen: list[Sighting], complete: bool
) -> Iterator[Entry]:
    objects: list[tuple[Sighting, Any, str]] = []
    for sighting in seen:
        if sighting.box:
            x1, y1, x2, y2 = sighting.box
            polygon = _polygon([(x1, y1), (x2, y1), (x2, y2), (x1, y2)])
            objects.append((sighting, sighting.box_hints, f"<type>bounding_box</type>{polygon}"))
        if not (outline := sighting.outline):
            continue
        for rings in outline.parts:
            objects.append((sighting, sighting.outline_hints, _polygon(bridged(rings).tolist())))
        if outline.mask:
            name = f"{frame:05d}_mask_{len(objects)}.png"
            yield Entry(f"Masks/{video.stem}/{name}", labelme.mask_png(outline.mask.decode()))
            box = "".join(f"<{s}>{v:g}</{s}>" for s, v in zip(SIDES, outline.bounds(), strict=True))
            segment = f"<segm><box>{box}</box><mask>{name}</mask></segm>"
            objects.append((sighting, sighting.outline_hints, segment))
    text = (
        f"<annotation>\n<filename>{frame:05d}.jpg</filename><folder>{escape(video.stem)}</folder>\n"
        f"<imagesize><nrows>{video.height}</nrows><ncols>{video.width}</ncols></imagesize>\n"
        f"<complete>{int(complete)}</complete>\n"
        + "".join(_object(index, *row) for index, row in enumerate(objects))
        + "</annotation>\n"
    )
    yield Entry(f"{video.stem}/{frame:05d}.xml", text.encode())


def _object(index: int, sighting: Sighting, hints: dict[str, Any], geometry: str) -> str:
    attributes = labelme.hint_text({"track": sighting.track.id} | hints)
    return (
        f"<object><name>{escape(sighting.track.actor or NO_LABEL)}</name><deleted>0</deleted>"
        f"<verified>0</verified><occluded>{'yes' if hints['occluded'] else 'no'}</occluded>"
        f"<attributes>{escape(attributes)}</attributes><id>{index}</id>{geometry}</object>\n"
    )


def _polygon(corners: Any) -> str:
    return (
        "<polygon>" + "".join(f"<pt><x>{x}</x><y>{y}</y></pt>" for x, y in corners) + "</polygon>"
    )
