"""Read an A2D release, or a few of its .mat files."""

from collections import Counter, defaultdict

from annotator_app.core.formats.a2d import matfile
from annotator_app.core.formats.a2d.writer import NAMES
from annotator_app.core.formats.building import TrackSet
from annotator_app.core.formats.found import Found, FoundVideo
from annotator_app.core.formats.parsing import Place, number_in, read_rows, read_table, whole
from annotator_app.core.formats.sources import File, Source
from annotator_app.core.geometry import RunLengths
from annotator_app.core.taxonomy import NONE

COLUMNS = 9
SPLITS = {0: "train", 1: "test"}


def read(source: Source, files: list[File], found: Found) -> None:
    names = {
        row["id"]: row["name"]
        for file in source.named(NAMES)
        for _, row in read_table(file, ["id", "name"])
    }
    frames = defaultdict(list)
    for file in files:
        if file.suffix == ".mat":
            frames[file.path.parent.name].append(file)
    videos: dict[str, FoundVideo] = {}
    for file in files:
        if file.suffix == ".csv":
            _read_videoset(file, found, names, videos)
    for video_id, mats in frames.items():
        video = videos.get(video_id) or found.add_video(Place(mats[0]), video_id)
        _read_frames(mats, found, video)


def _read_videoset(
    file: File, found: Found, names: dict[str, str], videos: dict[str, FoundVideo]
) -> None:
    for place, cells in read_rows(file, COLUMNS):
        if not videos and not any(cell.count(":") == 2 for cell in cells[2:4]):
            continue  # A title or a header.
        with place:
            if len(cells) != COLUMNS:
                raise ValueError(f"expected {COLUMNS} columns, found {len(cells)}")
            if cells[0] in videos:
                raise ValueError(f"the video {cells[0]} is listed twice")
            if whole(cells[8]) not in SPLITS:
                raise ValueError(f"the last column is 0 (train) or 1 (test), not {cells[8]}")
            pair = matfile.pair_of(cells[1])
            video = videos[cells[0]] = found.add_video(place, names.get(cells[0], ""), cells[0])
            video.code = cells[0]
            video.split = SPLITS[whole(cells[8])]
            video.primary = None if pair.action == NONE else (pair.actor, pair.action)


def _read_frames(files: list[File], found: Found, video: FoundVideo) -> None:
    """A2D has no tracks. Masks become one track where their label is unique on every frame."""
    instances = []
    for file in files:
        with Place(file) as place:
            if not (number := number_in(file.path.stem)):
                raise ValueError("the name must be the frame's number, from 00001")
            for pair, mask in matfile.decode(file.read()):
                instances.append((place, number - 1, pair, RunLengths.encode(mask)))
                video.size = mask.shape[1], mask.shape[0]
        video.labelled_frames.append(number - 1)
    counts = Counter((frame, pair) for _, frame, pair, _ in instances)
    repeated = {pair for (_, pair), count in counts.items() if count > 1}
    tracks = TrackSet(found, video)
    for place, frame, pair, runs in instances:
        track = tracks.get(None if pair in repeated else pair, pair.actor, place)
        track.add_mask(place, frame, runs)
        track.actions[frame] = pair.action
    tracks.finish(video.labelled_frames)
