"""What LabelMe's XML and labelme's JSON share: a file a frame, and a folder a video."""

import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import Any

import numpy as np
from PIL import Image

from annotator_app.core.formats.building import TrackBuilder, TrackSet
from annotator_app.core.formats.found import Found, Size
from annotator_app.core.formats.parsing import Place, flag, number_in
from annotator_app.core.formats.sightings import Sighting, frames_to_write, lacks_frames, sightings
from annotator_app.core.formats.sources import File
from annotator_app.core.formats.writing import Entry, Export, LabelledVideo
from annotator_app.core.geometry import Mask

HINT = re.compile(r"^(action|occluded|keyframe|ends|track)=(.*)$", re.MULTILINE)

# Adds one file's shapes to the tracks; gives the picture's size, and if the frame is complete.
FrameReader = Callable[[File, int, TrackSet], tuple[Size | None, bool]]
FrameWriter = Callable[[LabelledVideo, int, list[Sighting], bool], Iterator[Entry]]


def read_folders(files: list[File], found: Found, read_frame: FrameReader) -> None:
    folders: dict[PurePosixPath, list[File]] = defaultdict(list)
    for file in files:
        folders[file.path.parent].append(file)
    for folder, members in folders.items():
        stem = members[0].path.stem
        video = found.add_video(
            Place(members[0]), folder.name, re.sub(r"[\W_]*\d+$", "", stem), stem
        )
        tracks = TrackSet(found, video)
        for frame, file in _numbered(members).items():
            size, complete = read_frame(file, frame, tracks)
            video.size = video.size or size
            if size and size != video.size:
                video.frame_sizes[frame] = size
            video.listed.append(frame)
            video.labelled_frames += [frame] * complete
        tracks.finish(video.listed)


def _numbered(files: list[File]) -> dict[int, File]:
    """Files by the number in their names. If no name has one, they count from 0 in order."""
    numbers = [number_in(file.path.stem) for file in files]
    if set(numbers) == {None}:
        return dict(enumerate(files))
    frames: dict[int, File] = {}
    for frame, file in zip(numbers, files, strict=True):
        if frame is None or frames.setdefault(frame, file) is not file:
            raise Place(file).error("each file of a video needs its own frame number in its name")
    return dict(sorted(frames.items()))


def add_rectangle(
    track: TrackBuilder, place: Place, frame: int, corners: np.ndarray, hints: dict[str, Any]
) -> None:
    """An object's first rectangle on a frame is its box. Further ones are parts of its outline."""
    xs, ys = corners.T.tolist()
    x1, y1, x2, y2 = min(xs), min(ys), max(xs), max(ys)
    flags = track.take_hints(frame, hints)
    if frame in track.boxes:
        track.add_rings(place, frame, [np.array([[x1, y1], [x2, y1], [x2, y2], [x1, y2]])], **flags)
    else:
        key = flag(hints.get("keyframe", True))
        track.add_box(place, frame, (x1, y1, x2, y2), flags["occluded"], key=key)


def read_hints(text: Any) -> dict[str, Any]:
    return {name: value.strip() for name, value in HINT.findall(str(text or ""))}


def hint_text(hints: dict[str, Any] | None) -> str:
    """Hints for a free-text field, one `name=value` a line."""
    values = {k: int(v) if isinstance(v, bool) else v for k, v in (hints or {}).items()}
    return "\n".join(f"{name}={value}" for name, value in values.items())


def covered(picture: np.ndarray) -> Mask:
    """The pixels of a mask picture that are neither black nor transparent."""
    if picture.ndim == 2:
        return picture != 0
    has_alpha = picture.shape[2] in (2, 4)
    colours = picture[..., :-1] if has_alpha else picture
    coloured = np.asarray(colours.any(axis=2))
    return coloured & (picture[..., -1] != 0) if has_alpha else coloured


def mask_png(mask: Mask) -> bytes:
    out = io.BytesIO()
    Image.fromarray(mask.astype(np.uint8) * 255).save(out, "PNG", compress_level=3)
    return out.getvalue()


def write_folders(export: Export, write_frame: FrameWriter) -> Iterator[Entry]:
    for video in export.each(lacks_frames):
        frames = frames_to_write(video, export.interpolate)
        complete = set(video.labelling.labelled_frames)
        for frame, seen in sightings(video, frames):
            yield from write_frame(video, frame, seen, frame in complete)
        yield from export.pictures(video, frames)
