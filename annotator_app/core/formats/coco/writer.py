"""Write COCO with video keys, or YouTube-VIS. Categories are actors; actions are attributes."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import chain
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from orjson import Fragment

from annotator_app.core.formats.archives import CHUNK, file_chunks
from annotator_app.core.formats.coco.rle import write_mask
from annotator_app.core.formats.found import NO_LABEL
from annotator_app.core.formats.sightings import (
    Sighting,
    frames_to_write,
    lacks_frames,
    places_in_life,
    sightings,
    track_sightings,
)
from annotator_app.core.formats.writing import Entry, Export, LabelledVideo, to_json
from annotator_app.core.geometry import RunLengths

PLURALS = {
    "segmentation": "segmentations",
    "bbox": "bboxes",
    "area": "areas",
    "attributes": "attributes",
}


class _Document:
    """One JSON object of lists, which grow side by side on disk."""

    def __init__(self, lists: dict[str, IO[bytes]], actors: tuple[str, ...]) -> None:
        self.lists = lists
        self.counts = dict.fromkeys(lists, 0)
        self.categories = {actor: index for index, actor in enumerate(actors, start=1)}

    def add(self, name: str, row: dict[str, Any]) -> int:
        """Append a row, and return its id: the next free one, unless it has its own."""
        self.counts[name] += 1
        row = {"id": self.counts[name]} | row
        self.lists[name].write((b",\n" if self.counts[name] > 1 else b"\n") + to_json(row))
        return row["id"]

    def category(self, actor: str) -> int:
        return self.categories.setdefault(actor or NO_LABEL, len(self.categories) + 1)

    def chunks(self, filling: Iterator[object]) -> Iterator[bytes]:
        """Each step of `filling` adds rows. Those of the first list are sent as they come."""
        yield to_json({"info": {"description": "Exported by Praxino"}, "licenses": []})[:-1]
        for name, file in self.lists.items():
            yield f',\n"{name}":['.encode()
            for _ in chain(filling, [None]):
                yield from file_chunks(file)
                file.seek(0)
                file.truncate()
            yield b"]"
        categories = [
            {"id": n, "name": a, "supercategory": "actor"} for a, n in self.categories.items()
        ]
        yield b',\n"categories":' + to_json(categories) + b"}\n"


def write_coco(export: Export) -> Iterator[Entry]:
    return _write(export, ("annotations", "videos", "images"), _add_coco, "images/")


def write_vis(export: Export) -> Iterator[Entry]:
    return _write(export, ("annotations", "videos"), _add_vis, "JPEGImages/")


def _write(
    export: Export,
    names: tuple[str, ...],
    add_video: Callable[[_Document, LabelledVideo, list[int]], None],
    picture_folder: str,
) -> Iterator[Entry]:
    with ExitStack() as stack:
        lists: dict[str, IO[bytes]] = {
            name: stack.enter_context(SpooledTemporaryFile(CHUNK)) for name in names
        }
        document = _Document(lists, export.taxonomy.actors)

        def fill() -> Iterator[Iterator[Entry]]:
            for video in export.each(lacks_frames):
                frames = frames_to_write(video, export.interpolate)
                add_video(document, video, frames)
                yield export.pictures(video, frames, under=picture_folder)

        filling = fill()
        if export.images:  # A zip takes one file at a time, so the pictures come first.
            yield from chain.from_iterable(filling)
        yield Entry("annotations.json", document.chunks(filling))


def _add_coco(document: _Document, video: LabelledVideo, frames: list[int]) -> None:
    size = {"width": video.width, "height": video.height}
    document.add("videos", _video_row(video))
    complete = set(video.labelling.labelled_frames)
    for frame, seen in sightings(video, frames):
        where = {"video_id": video.number, "frame_id": frame, "complete": frame in complete}
        image = document.add("images", {"file_name": _file_name(video, frame)} | size | where)
        for sighting in seen:
            track = sighting.track
            owners = {"image_id": image, "video_id": video.number, "instance_id": track.id}
            kind = {"category_id": document.category(track.actor), "iscrowd": 0}
            document.add("annotations", owners | kind | _shape(sighting, video, polygons=True))


def _add_vis(document: _Document, video: LabelledVideo, frames: list[int]) -> None:
    names = [_file_name(video, frame) for frame in frames]
    listing = {"length": len(names), "file_names": names}
    complete = {"labelled_frames": video.labelling.labelled_frames}
    document.add("videos", _video_row(video) | listing | complete)
    places = {frame: place for place, frame in enumerate(frames)}
    for track in video.labelling.tracks:
        life = places_in_life(track, frames, video.frame_count)
        if seen := track_sightings(track, frames[life.start : life.stop]):
            shapes = {places[s.frame]: _shape(s, video, polygons=False) for s in seen}
            lists = {
                plural: _padded([shapes.get(n, {}).get(name) or None for n in life], life, frames)
                for name, plural in PLURALS.items()
            }
            owners = {"video_id": video.number, "track_id": track.id, "length": 1, "iscrowd": 0}
            size = {"width": video.width, "height": video.height}
            kind = {"category_id": document.category(track.actor)}
            document.add("annotations", owners | size | kind | lists)


def _padded(values: list[Any], life: range, frames: list[int]) -> Fragment:
    """A list for all frames, null around a track's life. In a long video, nearly all of it is."""
    before, after = b"null," * life.start, b",null" * (len(frames) - life.stop)
    return Fragment(b"[%b%b%b]" % (before, to_json(values)[1:-1], after))


def _video_row(video: LabelledVideo) -> dict[str, Any]:
    size = {"width": video.width, "height": video.height}
    return {"id": video.number, "name": video.name, "split": video.split} | size


def _file_name(video: LabelledVideo, frame: int) -> str:
    return f"{video.stem}/{frame:05d}.jpg"


def _shape(sighting: Sighting, video: LabelledVideo, polygons: bool) -> dict[str, Any]:
    outline, hints = sighting.outline, sighting.outline_hints or sighting.box_hints or {}
    x1, y1, x2, y2 = sighting.box or (outline.bounds().round(3).tolist() if outline else [])
    segmentation: Any = []
    area = (x2 - x1) * (y2 - y1)
    if outline and polygons and outline.parts and all(len(rings) == 1 for rings in outline.parts):
        segmentation, area = [rings[0].ravel().tolist() for rings in outline.parts], outline.area()
    elif outline:
        mask = outline.mask or RunLengths.encode(outline.to_mask(video.width, video.height))
        segmentation, area = write_mask(mask), mask.area
    if outline and sighting.box:
        hints = hints | {"box": sighting.box_hints}
    box = [x1, y1, round(x2 - x1, 3), round(y2 - y1, 3)]
    return {"bbox": box, "area": round(area, 3), "segmentation": segmentation, "attributes": hints}
