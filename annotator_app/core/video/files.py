"""The way in: tell a movie from a zip of images by its content, never by its name."""

import tempfile
from pathlib import Path
from typing import IO

from annotator_app.core.video import screening
from annotator_app.core.video.index import FrameIndex
from annotator_app.core.video.reader import Progress, Reader


def probe(
    source: Path | IO[bytes], name: str | None = None, progress: Progress | None = None
) -> FrameIndex:
    """Decode a whole video once and index it, or raise an `InputError` that names the cause."""
    if isinstance(source, Path):
        with source.open("rb") as file:
            return probe(file, name or source.name, progress)
    name, progress = name or "The file", progress or (lambda share: None)
    screening.screen(source, name)
    if screening.is_zip(source):
        from annotator_app.core.video.stills import scan_stills

        return scan_stills(source, name, progress)
    from annotator_app.core.video.scanning import scan_movie

    return scan_movie(source, name, progress)


def open_reader(source: Path | IO[bytes], index: FrameIndex) -> Reader:
    """Open a video that has been probed. Closing the reader closes the file."""
    file = source.open("rb") if isinstance(source, Path) else source
    if index.is_stills:
        from annotator_app.core.video.stills import StillsReader

        return StillsReader(file, index)
    from annotator_app.core.video.movie import MovieReader

    return MovieReader(file, index)


def open_video(path: Path) -> Reader:
    """Probe and open a movie, a zip of images or a folder of images."""
    if not path.is_dir():
        return open_reader(path, probe(path))
    from annotator_app.core.video.stills import images_in, pack_stills

    file = tempfile.TemporaryFile()  # noqa: SIM115 - the reader closes it.
    pack_stills(images_in(path), file)
    return open_reader(file, probe(file, path.name))
