"""Read COCO and YouTube-VIS, and the result files that models write for them."""

import re
from collections import defaultdict
from pathlib import PurePosixPath
from typing import Any

from annotator_app.core.formats.building import TrackBuilder, TrackSet
from annotator_app.core.formats.coco.rle import read_mask
from annotator_app.core.formats.found import Found, FoundVideo
from annotator_app.core.formats.parsing import (
    Place,
    flag,
    number,
    number_in,
    points,
    read_json,
    read_size,
    whole,
)
from annotator_app.core.formats.sources import File, Source

IDENTITIES = ("instance_id", "track_id")


def read(source: Source, files: list[File], found: Found) -> None:
    """A result file holds only ids. A data set's file that comes with it says what they mean."""
    documents = [read_json(file) for file in files]
    results = [(data, root) for data, root in documents if isinstance(data, list)]
    datasets = [(data, root) for data, root in documents if not isinstance(data, list)]
    for data, root in [] if results else datasets:
        with root:
            _Dataset(data, root, found).read(data.get("annotations") or [], root.at("annotations"))
    for rows, root in results:
        data, start = datasets[0] if datasets else ({}, root)
        with root:
            _Dataset(data, start, found).read(rows, root)
    for video in found.videos if results else []:
        video.model = "model"


class _Dataset:
    def __init__(self, data: Any, root: Place, found: Found) -> None:
        self.found, self.root = found, root
        self.labels = {row["id"]: str(row["name"] or "") for row in data.get("categories") or []}
        self.tracks: dict[Any, TrackSet] = {}  # by video id
        self.frames: dict[Any, list[int]] = defaultdict(list)  # by video id, in the file's order
        self.images: dict[Any, tuple[Any, int]] = {}  # video id and frame, by image id
        for index, row in enumerate(data.get("videos") or []):
            with root.at("videos", index) as place:
                self.add_video(row, place)
        for index, row in enumerate(data.get("images") or []):
            with root.at("images", index) as place:
                self.add_image(row, place)

    def start_video(self, key: Any, place: Place, *names: str) -> FoundVideo:
        self.tracks[key] = TrackSet(self.found, self.found.add_video(place, *names))
        return self.tracks[key].video

    def add_video(self, row: Any, place: Place) -> None:
        """YouTube-VIS lists some of a video's frames, and their names say which."""
        paths = [_path(name) for name in row.get("file_names") or []]
        name = str(row.get("name") or row.get("file_name") or "")
        folder = paths[0].parent.name if paths else ""
        video = self.start_video(row["id"], place, name, _path(name).stem, folder, str(row["id"]))
        video.size = read_size(row.get("width"), row.get("height"))
        video.split = row.get("split") if row.get("split") in ("train", "test") else ""
        numbers = {n for path in paths if (n := number_in(path.stem)) is not None}
        named = [number_in(path.stem) or 0 for path in paths]
        self.frames[row["id"]] = named if len(numbers) == len(paths) else list(range(len(paths)))
        video.listed = sorted(self.frames[row["id"]])
        video.labelled_frames = list(map(whole, row.get("labelled_frames", video.listed)))

    def add_image(self, row: Any, place: Place) -> None:
        """An image's frame is its `frame_id`, the N in frame_N, or else its place in the list."""
        path = _path(row.get("file_name"))
        key = row.get("video_id", path.parent)
        if key not in self.tracks:
            self.start_video(key, place, path.parent.name, place.file.path.stem, path.stem)
        video, frames = self.tracks[key].video, self.frames[key]
        if row.get("frame_id") is not None:
            frame = whole(row["frame_id"])
        else:
            named = re.fullmatch(r"frame_?([0-9]{1,9})", path.stem, re.IGNORECASE)
            frame = int(named[1]) if named else len(frames)
        frames.append(frame)
        self.images[row["id"]] = key, frame
        if flag(row.get("complete", True)):
            video.labelled_frames.append(frame)
        size = read_size(row.get("width"), row.get("height"))
        video.size = video.size or size
        if size and size != video.size:
            video.frame_sizes[frame] = size

    def read(self, rows: list[Any], start: Place) -> None:
        for index, row in enumerate(start.file.paced(rows)):
            with start.at(index) as place:
                self.found.notes.add(
                    "Crowds, imported as one actor", place, flag(row.get("iscrowd"))
                )
                if "segmentations" in row or "bboxes" in row:
                    self.read_track(row, place)
                else:
                    self.read_object(row, place)
        for key, tracks in self.tracks.items():
            tracks.finish(sorted(self.frames[key]))

    def label(self, row: Any) -> str:
        if self.labels and row["category_id"] not in self.labels:
            raise ValueError(f"the category {row['category_id']} is not in `categories`")
        return self.labels.get(row["category_id"]) or f"category {row['category_id']}"

    def read_object(self, row: Any, place: Place) -> None:
        if row["image_id"] not in self.images:
            raise ValueError(
                f"the image {row['image_id']} is not in `images`. A result file must be imported "
                "together with the file that lists its images"
            )
        video, frame = self.images[row["image_id"]]
        hints = row.get("attributes") if isinstance(row.get("attributes"), dict) else {}
        identities = (holder.get(name) for holder in (row, hints) for name in IDENTITIES)
        identity = next((value for value in identities if value is not None), None)
        own_id = identity if isinstance(identity, int) else 0
        track = self.tracks[video].get(identity, self.label(row), place, own_id)
        _add_shapes(track, place, frame, row.get("segmentation"), row.get("bbox"), hints)

    def read_track(self, row: Any, place: Place) -> None:
        if (key := row["video_id"]) not in self.tracks:
            self.start_video(key, place, str(key))
        length = len(row.get("segmentations") or row["bboxes"])
        frames = self.frames[key] = self.frames[key] or list(range(length))
        lists = [
            row.get(name) or [None] * length for name in ("segmentations", "bboxes", "attributes")
        ]
        if {len(values) for values in lists} != {len(frames)}:
            raise ValueError(f"each list must have an entry for all {len(frames)} file names")
        track = self.tracks[key].get(None, self.label(row), place, whole(row.get("track_id", 0)))
        for frame, segmentation, box, hints in zip(frames, *lists, strict=True):
            if segmentation or box:
                _add_shapes(track, place, frame, segmentation, box, hints or {})


def _add_shapes(
    track: TrackBuilder, place: Place, frame: int, segmentation: Any, box: Any, hints: Any
) -> None:
    """Beside a segmentation, `bbox` is only its bounds, unless the hints speak of a box too."""
    flags = track.take_hints(frame, hints)
    if isinstance(segmentation, dict):
        track.add_mask(place, frame, read_mask(segmentation), **flags)
    elif segmentation:
        polygons = segmentation if isinstance(segmentation[0], list) else [segmentation]
        track.add_rings(place, frame, [points(polygon) for polygon in polygons], **flags)
    elif not box:
        track.found.skip_shape("keypoint", place)
    if box and (not segmentation or "box" in hints):
        if len(box) != 4:
            raise ValueError("a bbox is x, y, width, height")
        x, y, width, height = map(number, box)
        own = hints.get("box", hints)
        occluded, key = flag(own.get("occluded")), flag(own.get("keyframe", True))
        track.add_box(place, frame, (x, y, x + width, y + height), occluded, key=key)


def _path(name: Any) -> PurePosixPath:
    return PurePosixPath(str(name or "").replace("\\", "/"))
