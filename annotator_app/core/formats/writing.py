"""What a writer is given, and what it gives back."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
import orjson

from annotator_app.core.formats.notes import Notes
from annotator_app.core.labels import Labelling
from annotator_app.core.taxonomy import Taxonomy
from annotator_app.core.video.reader import Progress


class Footage(Protocol):
    """A video's pictures, fetched only if a writer asks."""

    def jpegs(self, frames: Sequence[int]) -> Iterator[bytes]: ...

    def clip(self, width: int, height: int, progress: Progress) -> Iterator[bytes]:
        """An H.264 MP4 of this size that has each frame exactly once."""


@dataclass
class LabelledVideo:
    number: int
    name: str
    stem: str  # safe as a file name, and unique in the export
    code: str  # its lasting id in A2D
    width: int
    height: int
    frame_count: int
    rate: float
    labelling: Labelling
    footage: Footage
    split: str = ""
    primary: tuple[str, str] | None = None  # only where a person chose it
    start_time: float = 0  # in the video that it was trimmed from
    progress: Progress = lambda share: None  # The first half is its labels, the second its footage.

    def paced(self, frames: Sequence[int]) -> Iterator[int]:
        """Go through the frames whose labels are written."""
        for done, frame in enumerate(frames):
            self.progress(done / len(frames) / 2)
            yield frame

    def footage_progress(self, share: float) -> None:
        self.progress((1 + share) / 2)


@dataclass(frozen=True)
class Entry:
    """One file of an export. Large content comes in pieces."""

    path: str
    content: bytes | Iterable[bytes]
    compress: bool = True


@dataclass
class Export:
    """`videos` is read once, one at a time, so that memory stays level."""

    videos: Iterable[LabelledVideo]
    taxonomy: Taxonomy
    images: bool = False
    interpolate: bool = False
    mapping: Mapping[str, str] = field(default_factory=dict)
    left_out: list[dict[str, str]] = field(default_factory=list)
    notes: Notes = field(default_factory=Notes)
    written: int = 0
    dry_run: bool = False  # only find out which videos would be written

    def leave_out(self, name: str, reason: str) -> None:
        self.left_out.append({"video": name, "reason": reason})

    def each(self, lack: Callable[[LabelledVideo], str | None]) -> Iterator[LabelledVideo]:
        """The videos to write: those for which `lack` gives no reason to leave them out."""
        for video in self.videos:
            if reason := lack(video):
                self.leave_out(video.name, reason)
            else:
                if not self.dry_run:
                    yield video
                self.written += 1

    def pictures(
        self,
        video: LabelledVideo,
        frames: Sequence[int],
        name: str = "{:05d}.jpg",
        under: str = "",
        first: int = 0,
    ) -> Iterator[Entry]:
        """The frames as `under`, the video's folder, then `name`; only if they were asked for."""
        if self.images:
            for done, jpeg in enumerate(video.footage.jpegs(frames)):
                video.footage_progress(done / len(frames))
                path = f"{under}{video.stem}/{name.format(frames[done] + first)}"
                yield Entry(path, jpeg, compress=False)


def lacks_tracks(video: LabelledVideo) -> str | None:
    tracks = video.labelling.tracks
    seen = any(track.outlines or not track.boxes.outside.all() for track in tracks)
    return None if seen else "It has no box and no outline."


def to_json(value: Any) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)


def texts(column: np.ndarray) -> list[bytes]:
    """Each number as text. orjson prints an array many times faster than a loop can."""
    return to_json(np.ascontiguousarray(column))[1:-1].split(b",") if len(column) else []


def fill_rows(template: bytes, columns: Sequence[np.ndarray | list[bytes]]) -> bytes:
    """`template` once for each row, with every `%s` replaced by the row's value in that column."""
    fixed = template.split(b"%s")
    row = [piece for text in fixed for piece in (text, b"")][:-1]
    pieces = row * len(columns[0])
    for index, column in enumerate(columns):
        pieces[2 * index + 1 :: len(row)] = column if isinstance(column, list) else texts(column)
    return b"".join(pieces)
