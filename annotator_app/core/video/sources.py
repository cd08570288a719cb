"""Find the videos among the files and folders that a person points at."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from annotator_app.core.video.stills import (
    images_in,
    is_hidden,
    is_image,
    natural_order,
    pack_stills,
)

# Inside a folder only these are taken, so that notes and labels beside the videos are no errors.
# Playlists are among them in order to be refused with a reason.
MOVIE_SUFFIXES = {
    *(".mp4", ".m4v", ".mov", ".qt", ".3gp", ".3g2", ".mkv", ".webm", ".avi", ".divx", ".gif"),
    *(".ts", ".mts", ".m2ts", ".mpg", ".mpeg", ".m2v", ".vob", ".wmv", ".asf", ".flv", ".f4v"),
    *(".ogv", ".mxf", ".dv", ".rm", ".rmvb", ".nut", ".ivf", ".y4m", ".h264", ".264", ".hevc"),
    *(".h265", ".zip", ".m3u", ".m3u8", ".mpd", ".ffconcat"),
}


@dataclass(frozen=True)
class Source:
    """One video on disk: a file, or the images of one folder."""

    path: Path
    images: tuple[Path, ...] = ()

    @classmethod
    def at(cls, path: Path) -> "Source":
        if not path.is_dir():
            return cls(path)
        return cls(path.resolve(), tuple(images_in(path)))

    @property
    def filename(self) -> str:
        return f"{self.path.name}.zip" if self.path.is_dir() else self.path.name

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with tempfile.TemporaryFile() if self.path.is_dir() else self.path.open("rb") as file:
            if self.path.is_dir():
                pack_stills(self.images, file)
                file.seek(0)
            yield file


def find_sources(paths: Iterable[Path]) -> Iterator[Source]:
    """Each named file, each movie under a named folder, and each folder of images.

    Images that are named one by one, as a shell's `*.jpg` does, are grouped by their folder.
    """
    loose: dict[Path, list[Path]] = {}
    for path in paths:
        if path.is_dir():
            yield from _walk(path)
        elif is_image(path.name) and path.is_file():
            loose.setdefault(path.parent.resolve(), []).append(path)
        else:
            yield Source(path)
    for folder, images in loose.items():
        yield Source(folder, tuple(images)) if len(images) > 1 else Source(images[0])


def _walk(folder: Path) -> Iterator[Source]:
    """Up to two images a movie are taken for posters. Links to folders are not followed."""
    children = [child for child in folder.iterdir() if not is_hidden(child.name)]
    children.sort(key=lambda child: natural_order(child.name))
    movies = [c for c in children if c.suffix.lower() in MOVIE_SUFFIXES and c.is_file()]
    yield from map(Source, movies)
    stills = Source.at(folder)
    if len(stills.images) > 2 * len(movies):
        yield stills
    for child in children:
        if child.is_dir() and not child.is_symlink():
            yield from _walk(child)
