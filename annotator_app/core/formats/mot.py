"""MOTChallenge. Frames, ids and pixels count from 1, and a missing row means absent."""

import re
from collections.abc import Iterator

import numpy as np

from annotator_app.core.formats.building import TrackSet
from annotator_app.core.formats.found import NO_LABEL, Found
from annotator_app.core.formats.parsing import Place, number, read_rows, read_text, whole
from annotator_app.core.formats.sightings import box_rows
from annotator_app.core.formats.sources import File, Source
from annotator_app.core.formats.writing import (
    Entry,
    Export,
    LabelledVideo,
    fill_rows,
    lacks_tracks,
)

CLASSES = (
    *("pedestrian", "person on vehicle", "car", "bicycle", "motorbike", "other vehicle"),
    *("static person", "distractor", "occluder", "occluder on the ground", "full occluder"),
    *("reflection", "crowd"),
)
OCCLUDED = 0.5  # The visible fraction written for an occluded box; up to this, one is read as such.
NUMERIC = re.compile(r"-?\d[\d.,e+]*")
THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")
HEADER = re.compile(r"[^,]*frame[^,]*,[^,]*,[^,]*(x|left)[^,]*,[^,]*,[^,]*w[^,]*,", re.IGNORECASE)


def read(source: Source, files: list[File], found: Found) -> None:
    with_truth = {file.path.parent.parent for file in files if file.path.parent.name == "gt"}
    for file in files:
        if file.path.parent.name == "det" and file.path.parent.parent in with_truth:
            found.skipped.add("Detection files beside ground truth", file)
        else:
            _read_sequence(source, file, found)


def _read_sequence(source: Source, file: File, found: Found) -> None:
    folder = file.path.parent
    nested = folder.name.lower() in ("gt", "det")
    info = source.at((folder.parent if nested else folder) / "seqinfo.ini")
    pairs = re.findall(r"^\s*(\w+)\s*=\s*(.*?)\s*$", read_text(info) if info else "", re.MULTILINE)
    facts = {key.lower(): value for key, value in pairs}
    own_name = folder.parent.name if nested else file.path.stem
    video = found.add_video(Place(file), facts.get("name", ""), own_name)
    if info and {"imwidth", "imheight"} <= facts.keys():
        with Place(info):
            video.size = max(whole(facts["imwidth"]), 1), max(whole(facts["imheight"]), 1)
    labels = source.at(folder / "labels.txt")
    classes = (
        [line for line in read_text(labels).splitlines() if line.strip()] if labels else CLASSES
    )
    tracks = TrackSet(found, video)
    for place, row in _numbers(file):
        with place:
            frame, track_id, left, top = whole(row[0]), whole(row[1]), row[2] - 1, row[3] - 1
            label, occluded = "", False
            if len(row) in (8, 9) and (kind := whole(row[7])) > 0:
                label = classes[kind - 1] if kind <= len(classes) else f"class {kind}"
                occluded = 0 <= row[-1] <= OCCLUDED
        if len(row) > 6 and row[6] == 0:
            found.notes.add("Rows flagged “ignore”, imported like the others", place)
        track = tracks.get(track_id if track_id >= 0 else None, label, place, track_id)
        track.add_box(place, frame - 1, (left, top, left + row[4], top + row[5]), occluded)
        if track_id < 0:
            video.model = "detector"
    tracks.finish([])


def _numbers(file: File) -> Iterator[tuple[Place, list[float]]]:
    """The rows below any title or header."""
    width = 0
    marks = _DecimalMarks()
    for place, cells in read_rows(file, 6):
        if not width and sum(bool(NUMERIC.fullmatch(cell)) for cell in cells) < 4:
            if len(cells) >= 6 and _is_other_order(cells):
                raise place.error("the columns must be frame, id, left, top, width, height")
            continue
        with place:
            if len(cells) < 6 or len(cells) != (width := width or len(cells)):
                raise ValueError(f"expected {max(width, 6)} columns, found {len(cells)}")
            row = list(map(number, marks.with_points(cells, place)))
        yield place, row
    marks.check()


class _DecimalMarks:
    """A comma in a cell is a decimal one, unless it could as well separate thousands."""

    def __init__(self) -> None:
        self.comma: tuple[Place, str] | None = None
        self.has_point = self.is_proven = False

    def with_points(self, cells: list[str], place: Place) -> list[str]:
        text = " ".join(cells)
        self.has_point |= "." in text
        if "," not in text:
            return cells
        commas = [cell for cell in cells if "," in cell]
        self.comma = self.comma or (place, commas[0])
        self.is_proven |= not all(map(THOUSANDS.fullmatch, commas))
        return [cell.replace(",", ".") for cell in cells]

    def check(self) -> None:
        if self.comma and (self.has_point or not self.is_proven):
            place, cell = self.comma
            raise place.error(
                f"the comma in {cell} could mark decimals or thousands. "
                "Save the file with decimal points and no thousands separators"
            )


def _is_other_order(header: list[str]) -> bool:
    text = ",".join(header)
    return "frame" in text.lower() and not HEADER.match(text)


def write(export: Export) -> Iterator[Entry]:
    for video in export.each(lacks_tracks):
        actors = [*export.taxonomy.actors, *(t.actor or NO_LABEL for t in video.labelling.tracks)]
        classes = list(dict.fromkeys(actors))
        yield Entry(f"{video.stem}/gt/gt.txt", _rows(video, classes))
        yield Entry(f"{video.stem}/gt/labels.txt", "".join(f"{c}\n" for c in classes).encode())
        yield Entry(f"{video.stem}/seqinfo.ini", _sequence_info(video).encode())
        yield from export.pictures(video, range(video.frame_count), "img1/{:06d}.jpg", first=1)


def _rows(video: LabelledVideo, classes: list[str]) -> Iterator[bytes]:
    for track in video.labelling.tracks:
        boxes, _ = box_rows(track, video.frame_count)
        boxes = boxes[~boxes.outside]
        x1, y1, x2, y2 = boxes.xyxy.T
        sides = [side.round(3) for side in (x1 + 1, y1 + 1, x2 - x1, y2 - y1)]
        kind = classes.index(track.actor or NO_LABEL) + 1
        template = f"%s,{track.id},%s,%s,%s,%s,1,{kind},%s\n".encode()
        yield fill_rows(template, [boxes.frames + 1, *sides, np.where(boxes.occluded, OCCLUDED, 1)])


def _sequence_info(video: LabelledVideo) -> str:
    return (
        f"[Sequence]\nname={video.stem}\nimDir=img1\nframeRate={round(video.rate)}\n"
        f"seqLength={video.frame_count}\nimWidth={video.width}\nimHeight={video.height}\n"
        "imExt=.jpg\n"
    )
