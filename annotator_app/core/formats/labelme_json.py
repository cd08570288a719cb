"""labelme's JSON. Shapes with one label and one `group_id` are one object, from frame to frame."""

import base64
import io
from collections.abc import Iterator
from typing import Any

import numpy as np
from PIL import Image

from annotator_app.core.formats import labelme
from annotator_app.core.formats.building import TrackSet
from annotator_app.core.formats.found import NO_LABEL, Found, Size
from annotator_app.core.formats.parsing import (
    Place,
    check_mask_size,
    flag,
    points,
    read_json,
    read_picture,
    read_size,
)
from annotator_app.core.formats.sightings import Sighting, bridged
from annotator_app.core.formats.sources import File, Source
from annotator_app.core.formats.writing import Entry, Export, LabelledVideo, to_json
from annotator_app.core.geometry import RunLengths

CIRCLE = np.linspace(0, 2 * np.pi, 64, endpoint=False)


def read(source: Source, files: list[File], found: Found) -> None:
    labelme.read_folders(files, found, _read_frame)


def _read_frame(file: File, frame: int, tracks: TrackSet) -> tuple[Size | None, bool]:
    data, root = read_json(file)
    with root:
        size = read_size(data.get("imageWidth"), data.get("imageHeight")) or _embedded_size(data)
        for index, shape in enumerate(data["shapes"]):
            with root.at("shapes", index) as place:
                _read_shape(shape, place, frame, tracks, size)
        return size, flag((data.get("flags") or {}).get("complete", True))


def _embedded_size(data: Any) -> Size | None:
    if not data.get("imageData"):
        return None
    try:
        with Image.open(
            io.BytesIO(base64.b64decode(data["imageData"])), formats=["PNG", "JPEG"]
        ) as image:
            return image.size
    except (OSError, Image.DecompressionBombError) as error:
        raise ValueError("imageData is not a PNG or JPEG picture") from error


def _read_shape(shape: Any, place: Place, frame: int, tracks: TrackSet, size: Size | None) -> None:
    kind, group = str(shape.get("shape_type") or "polygon").lower(), shape.get("group_id")
    if kind not in ("polygon", "oriented_rectangle", "rectangle", "circle", "mask"):
        tracks.found.skip_shape(kind, place)
        return
    track = tracks.get(group, shape["label"], place, group if isinstance(group, int) else 0)
    corners, hints = points(shape["points"]), labelme.read_hints(shape.get("description"))
    if kind in ("rectangle", "circle", "mask") and len(corners) < 2:
        raise ValueError(f"a {kind} needs two points")
    for name, value in (shape.get("flags") or {}).items():
        if name == "occluded":
            hints[name] = value
        elif value:
            tracks.found.skipped.add(f"The flag “{name}”", place)
    if kind == "rectangle":
        labelme.add_rectangle(track, place, frame, corners, hints)
    elif kind == "mask":
        mask = _placed_mask(shape["mask"], corners[0], size)
        track.add_mask(place, frame, mask, **track.take_hints(frame, hints))
    else:
        if kind == "circle":
            radius = np.hypot(*(corners[1] - corners[0]))
            corners = corners[0] + radius * np.column_stack([np.cos(CIRCLE), np.sin(CIRCLE)])
        track.add_rings(place, frame, [corners], **track.take_hints(frame, hints))


def _placed_mask(encoded: str, corner: np.ndarray, size: Size | None) -> RunLengths:
    if size is None:
        raise ValueError("a mask needs imageWidth and imageHeight")
    width, height = map(int, size)
    check_mask_size(width, height)
    patch, _ = read_picture(base64.b64decode(encoded))
    canvas = Image.new("1", (width, height))
    canvas.paste(Image.fromarray(labelme.covered(patch)), (int(corner[0]), int(corner[1])))
    return RunLengths.encode(np.asarray(canvas) != 0)


def write(export: Export) -> Iterator[Entry]:
    return labelme.write_folders(export, _write_frame)


def _write_frame(
    video: LabelledVideo, frame: int, seen: list[Sighting], complete: bool
) -> Iterator[Entry]:
    data = {
        "version": "5.5.0",
        "flags": {"complete": complete},
        "shapes": [shape for sighting in seen for shape in _shapes(sighting)],
        "imagePath": f"{frame:05d}.jpg",
        "imageData": None,
        "imageHeight": video.height,
        "imageWidth": video.width,
    }
    yield Entry(f"{video.stem}/{frame:05d}.json", to_json(data))


def _shapes(sighting: Sighting) -> Iterator[dict[str, Any]]:
    def shape(kind: str, corners: Any, hints: Any, mask: str | None = None) -> dict[str, Any]:
        return {
            "label": sighting.track.actor or NO_LABEL,
            "points": corners,
            "group_id": sighting.track.id,
            "description": labelme.hint_text(hints),
            "shape_type": kind,
            "flags": {},
            "mask": mask,
        }

    if box := sighting.box:
        yield shape("rectangle", [box[:2], box[2:]], sighting.box_hints)
    if not (outline := sighting.outline):
        return
    for rings in outline.parts:
        yield shape("polygon", bridged(rings).tolist(), sighting.outline_hints)
    if outline.mask:
        x1, y1, x2, y2 = map(int, outline.bounds())
        patch = base64.b64encode(labelme.mask_png(outline.mask.decode()[y1:y2, x1:x2])).decode()
        yield shape("mask", [[x1, y1], [x2 - 1, y2 - 1]], sighting.outline_hints, patch)
