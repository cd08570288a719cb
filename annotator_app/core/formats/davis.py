"""DAVIS masks: a palette PNG for each frame, from 0, whose index is the object.

The masks have no classes. A `labels.csv` with the columns video, instance and actor supplies
them; action, split, and an action's start and end frames are optional.
"""

import io
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath

import numpy as np
from PIL import Image

from annotator_app.core.formats.building import TrackSet
from annotator_app.core.formats.found import END, NO_LABEL, Found, FoundVideo
from annotator_app.core.formats.naming import folded
from annotator_app.core.formats.parsing import (
    Place,
    number_in,
    read_picture,
    read_table,
    read_text,
    whole,
)
from annotator_app.core.formats.sources import File, Source
from annotator_app.core.formats.writing import Entry, Export, LabelledVideo
from annotator_app.core.geometry import RunLengths
from annotator_app.core.labels import ActionSpan, Track
from annotator_app.core.spreadsheet import csv_chunks

LAST_OBJECT = 253  # 254 and 255 mark void pixels.
SPLITS = {"": "", "train": "train", "training": "train", "test": "test", "val": "test"}
COLUMNS = ["video", "split", "instance", "actor", "action", "start", "end"]
PICTURE_FOLDERS = {"jpegimages", "images", "frames", "videos"}
RESOLUTION = "Full-Resolution"
# PASCAL VOC's: an index's bits, lowest first, go in turn to R, G and B, each filled from the top.
PALETTE = bytes(
    sum((index >> (3 * level + channel) & 1) << (7 - level) for level in range(3))
    for index in range(256)
    for channel in range(3)
)

Rows = list[tuple[Place, dict[str, str]]]


def read(source: Source, files: list[File], found: Found) -> None:
    labels: dict[str, Rows] = defaultdict(list)
    for table in source.named("labels.csv"):
        for place, row in read_table(table, ["video", "instance", "actor"]):
            labels[folded(row["video"])].append((place, row))
    listed = {
        line.strip(): SPLITS[file.path.stem.lower()]
        for file in source.named("train.txt") + source.named("val.txt")
        for line in read_text(file).splitlines()
    }
    for name, masks in _sequences(files, found).items():
        video = found.add_video(Place(masks[0]), name)
        video.split = listed.get(name, "")
        _read_masks(masks, found, video)
        _apply_labels(labels.pop(folded(name), []), found, video)
    for rows in labels.values():
        found.skipped.add("Rows of labels.csv whose video has no masks", rows[0][0], len(rows))


def _sequences(files: list[File], found: Found) -> dict[str, list[File]]:
    """Each sequence's masks. Of several resolutions, the one with the largest files is taken."""
    folders: dict[PurePosixPath, list[File]] = defaultdict(list)
    for file in files:
        if not PICTURE_FOLDERS & {part.lower() for part in file.path.parts[-4:-2]}:
            folders[file.path.parent].append(file)
    chosen: dict[str, list[File]] = {}
    for folder in sorted(folders, key=lambda path: -sum(file.size for file in folders[path])):
        if chosen.setdefault(folder.name, folders[folder]) is not folders[folder]:
            found.skipped.add("Further copies of a sequence's masks", folder)
    return dict(sorted(chosen.items()))


def _read_masks(files: list[File], found: Found, video: FoundVideo) -> None:
    tracks = TrackSet(found, video)
    frames: set[int] = set()
    for file in files:
        with Place(file) as place:
            if (frame := number_in(file.path.stem)) is None or frame in frames:
                raise ValueError("each mask needs its own frame number as its name, like 00000.png")
            objects = _objects(*read_picture(file.read()))
        frames.add(frame)
        video.size = objects.shape[1], objects.shape[0]
        for index, mask in _object_masks(objects):
            if index > LAST_OBJECT:
                found.skipped.add("Void areas, which become background", place)
            else:
                tracks.get(index, NO_LABEL, place, index).add_mask(place, frame, mask)
    video.labelled_frames = video.listed = sorted(frames)
    tracks.finish(video.listed)
    video.tracks.sort(key=lambda track: track.id)


def _objects(pixels: np.ndarray, mode: str) -> np.ndarray:
    """The object at each pixel. DAVIS 2016 has one, in white on black."""
    if mode in ("LA", "PA"):
        pixels = pixels[..., 0]
    elif mode not in ("P", "L", "1"):
        raise ValueError(f"a mask must be a palette or grey picture, and this one is {mode}")
    if (
        mode[0] != "P"
        and ((pixels == 0) | (pixels == pixels.max())).all()
        and pixels.max() in (1, 255)
    ):
        return (pixels != 0).view(np.uint8)
    return pixels


def _object_masks(objects: np.ndarray) -> Iterator[tuple[int, RunLengths]]:
    """Every object's runs, from one pass over the picture."""
    flat = objects.ravel(order="F")
    edges = np.concatenate([[0], np.flatnonzero(flat[1:] != flat[:-1]) + 1, [flat.size]])
    values = flat[edges[:-1]]
    for index in sorted(set(values.tolist()) - {0}):
        runs = np.flatnonzero(values == index)
        turns = np.column_stack([edges[runs], edges[runs + 1]]).ravel()
        counts = np.diff(turns[turns < flat.size], prepend=0, append=flat.size)
        yield index, RunLengths(objects.shape[0], objects.shape[1], tuple(counts.tolist()))


def _apply_labels(rows: Rows, found: Found, video: FoundVideo) -> None:
    tracks = {track.id: track for track in video.tracks}
    named: dict[int, str] = {}
    for place, row in rows:
        with place:
            split, actor = SPLITS.get(folded(row.get("split", ""))), row["actor"] or NO_LABEL
            if split is None:
                raise ValueError(f"the split is train or test, not {row['split']!r}")
            video.split = split or video.split
            if not (track := tracks.get(whole(row["instance"]))):
                found.skipped.add("Rows of labels.csv whose instance is in no mask", place)
                continue
            if named.setdefault(track.id, folded(actor)) != folded(actor):
                raise ValueError(f"instance {track.id} is already labelled {track.actor}")
            track.actor, track.place = actor, place
            if row.get("action"):
                end = whole(row["end"]) if row.get("end") else END
                track.actions.append(ActionSpan(whole(row.get("start") or 0), end, row["action"]))


def write(export: Export) -> Iterator[Entry]:
    rows: list[list[object]] = []
    splits: dict[str, list[str]] = {"train": [], "val": []}
    for video in export.each(_lack):
        tracks = _numbered(video)
        frames = _frames(video)
        left = {key.frame for track in tracks.values() for key in track.outlines if not key.outside}
        export.notes.add(
            "Outlined frames left out as not complete", video.name, len(left - set(frames))
        )
        for frame in video.paced(frames):
            path = f"Annotations/{RESOLUTION}/{video.stem}/{frame:05d}.png"
            yield Entry(path, _picture(video, tracks, frame), compress=False)
        yield from export.pictures(
            video, range(video.frame_count), under=f"JPEGImages/{RESOLUTION}/"
        )
        for index, track in tracks.items():
            spans = [[s.action, s.start, s.end] for s in track.actions] or [["", "", ""]]
            rows += [[video.stem, video.split, index, track.actor, *span] for span in spans]
        if video.split:
            splits["val" if video.split == "test" else "train"].append(video.stem)
    yield Entry("labels.csv", "".join(csv_chunks(COLUMNS, rows)).encode())
    for name, stems in splits.items():
        yield Entry(f"ImageSets/2017/{name}.txt", "".join(f"{stem}\n" for stem in stems).encode())


def _frames(video: LabelledVideo) -> list[int]:
    """The labelled frames on which no actor has only a box: it would become background."""
    frames = set(video.labelling.labelled_frames)
    for track in video.labelling.tracks:
        boxed = track.boxes.at(sorted(frames)).frames.tolist() if len(track.boxes) else []
        frames -= set(boxed) - {outline.frame for outline in track.outlines_at(boxed)}
    return sorted(frames)


def _lack(video: LabelledVideo) -> str | None:
    if len(_numbered(video)) > LAST_OBJECT:
        return f"It has more than {LAST_OBJECT} outlined actors."
    return None if _frames(video) else "No frame is marked complete with every actor outlined."


def _numbered(video: LabelledVideo) -> dict[int, Track]:
    """The outlined tracks by palette index, which is the track's id if all of those fit."""
    tracks = [track for track in video.labelling.tracks if track.outlines]
    if all(track.id <= LAST_OBJECT for track in tracks):
        return {track.id: track for track in tracks}
    return dict(enumerate(tracks, start=1))


def _picture(video: LabelledVideo, tracks: dict[int, Track], frame: int) -> bytes:
    objects = np.zeros((video.height, video.width), np.uint8)
    for index, track in tracks.items():
        if outline := track.outline_at(frame):
            objects[outline.to_mask(video.width, video.height)] = index
    image, out = Image.fromarray(objects), io.BytesIO()
    image.putpalette(PALETTE)
    image.save(out, "PNG", compress_level=3)
    return out.getvalue()
