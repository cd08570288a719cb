"""Videos that travel with annotations: finding them in an import, and writing them to an export."""

import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from annotator_app.core.formats.archives import file_chunks
from annotator_app.core.formats.found import FoundVideo
from annotator_app.core.formats.parsing import number_in
from annotator_app.core.formats.sources import File, Source
from annotator_app.core.video import FrameIndex, open_reader, write_clip
from annotator_app.core.video.reader import Progress
from annotator_app.core.video.sources import MOVIE_SUFFIXES
from annotator_app.core.video.stills import IMAGE_SUFFIXES
from annotator_app.core.video.writer import THREADS

MASK_FOLDERS = {"annotations", "masks"}
RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d|__macosx)(\.|$)", re.IGNORECASE)


class Media:
    """The movies and the folders of frames in a source, by name."""

    def __init__(self, source: Source, masks: bool) -> None:
        """With `masks`, a PNG is taken for a frame only under a folder named JPEGImages."""
        self.movies: dict[str, list[list[File]]] = defaultdict(list)
        for file in source.ending(*MOVIE_SUFFIXES):
            self.movies[file.path.stem].append([file])
        folders: dict[PurePosixPath, list[File]] = defaultdict(list)
        for file in source.ending(*IMAGE_SUFFIXES):
            above = {part.lower() for part in file.path.parts[-4:-1]}
            is_mask = "jpegimages" not in above if masks else MASK_FOLDERS & above
            if not (file.suffix == ".png" and is_mask):
                folders[file.path.parent].append(file)
        self.stills: dict[str, list[list[File]]] = defaultdict(list)
        for folder, files in folders.items():
            self.stills[(folder.parent if folder.name == "img1" else folder).name].append(files)

    def find(self, video: FoundVideo) -> list[File]:
        """Its movie, or its frames if none is missing. The video takes their name."""
        for name in video.names:
            if name in self.movies:
                video.names.insert(0, video.name if video.code else name)
                return _nearest(self.movies[name], video)
            if name in self.stills:
                files = _nearest(self.stills[name], video)
                numbers = [number_in(file.path.stem) for file in files]
                whole_run = [list(range(first, first + len(files))) for first in (0, 1)]
                if numbers in whole_run or len(files) == len(video.listed):
                    video.names.insert(0, name)
                    return files
        return []


def _nearest(namesakes: list[list[File]], video: FoundVideo) -> list[File]:
    """The one that shares most folders with the annotations. Of equals, the largest copy."""
    above = set(video.place.file.path.parents)

    def rank(files: list[File]) -> tuple[int, int]:
        return len(above.intersection(files[0].path.parents)), files[0].size

    return max(namesakes, key=rank)


def safe_stem(name: str) -> str:
    """A video's name as a file name that every system accepts, and none hides."""
    printable = "".join(c if c.isprintable() and c not in '<>:"/\\|?*' else "_" for c in name)
    stem = printable.encode()[:150].decode(errors="ignore").strip(". ") or "video"
    return f"_{stem}" if RESERVED.match(stem) else stem


def on_disk(files: list[File], scratch: Path) -> Path:
    """A movie file or a folder of frames, under names of our choosing if it has to be copied."""
    first = files[0]
    if first.suffix in MOVIE_SUFFIXES:
        return first.on_disk or first.copy_to(scratch / f"video{first.suffix}")
    for index, file in enumerate(files):
        file.copy_to(scratch / f"{index:06d}{file.suffix}")
    return scratch


def clip_chunks(
    file: IO[bytes], index: FrameIndex, size: tuple[int, int], progress: Progress
) -> Iterator[bytes]:
    """The video as an H.264 MP4 of `size`: the file itself, if it already is just that."""
    if _fits(file, index, size):
        yield from file_chunks(file)
        return

    def numbers() -> Iterator[int]:
        for number in range(index.frame_count):
            progress(number / index.frame_count)
            yield number

    file.seek(0)
    with tempfile.TemporaryFile() as clip, open_reader(file, index) as reader:
        write_clip(clip, reader.pick(numbers(), size), index.fps, threads=THREADS)
        yield from file_chunks(clip)


def _fits(file: IO[bytes], index: FrameIndex, size: tuple[int, int]) -> bool:
    """Whether any plain reader of the file sees our frames: upright, all of them, and no more.

    Some readers repeat frames to reach a fixed rate, or show those that an edit list hides.
    """
    import av

    turned = index.transpose or index.flip_x or index.flip_y
    file.seek(0)
    if index.size != size or turned or not index.has_steady_rate or file.read(8)[4:] != b"ftyp":
        return False
    file.seek(0)
    with av.open(file, "r", format="mp4") as container:
        stream, *others = container.streams.video
        codec = stream.codec_context
        plain = codec.name == "h264" and codec.pix_fmt == "yuv420p" and not others
        return plain and (codec.width, codec.height, stream.frames) == (*size, index.frame_count)
