"""Files, folders and zips as one flat list of files.

A zip is never unpacked under its own names: members are read in place, or copied to a name that
we choose, so no archive can write outside the scratch folder.
"""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, TypeVar

from annotator_app.core.errors import InputError, LimitError
from annotator_app.core.video.stills import is_hidden, natural_order

MAX_FILES = 1_000_000
MAX_ZIP_DEPTH = 3
MAX_EXPANSION = 200  # unpacked bytes for each byte given
FREE_EXPANSION = 64 * 2**20  # any archive may unpack to this much
MAX_READ_BYTES = 512 * 2**20  # one annotation file is parsed in memory
HEAD_BYTES = 64 * 2**10
REPORTS = 200  # of progress, within one file
DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError)

Item = TypeVar("Item")


@dataclass(eq=False)
class _Meter:
    """How far reading has come, in files. Whoever is told may raise, to stop it."""

    progress: Callable[[float], None]
    total: int = 0
    opened: int = 0
    done: float = 0

    def next_file(self) -> None:
        self.opened += 1
        self.reach(0)

    def reach(self, share_of_file: float) -> None:
        self.done = max(self.done, self.opened - 1 + share_of_file)
        self.progress(min(self.done / self.total, 1))


@dataclass(frozen=True)
class File:
    path: PurePosixPath  # as the user knows it; a zip counts as a folder
    size: int
    opener: Callable[[], IO[bytes]]
    on_disk: Path | None
    meter: "_Meter"

    def __str__(self) -> str:
        return str(self.path)

    @cached_property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def is_named(self, name: str) -> bool:
        return self.path.name.lower() == name

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self.opener() as stream:
                yield stream
        except (*DAMAGED, ValueError) as error:
            raise InputError(f"{self}: cannot be read ({error}).") from error

    def read(self) -> bytes:
        if self.size > MAX_READ_BYTES:
            raise LimitError(f"{self}: over {MAX_READ_BYTES >> 20} MB. Split it by video.")
        self.meter.next_file()
        with self.open() as stream:
            return stream.read(self.size)

    def paced(self, items: Sequence[Item], start: float = 0, stop: float = 1) -> Iterator[Item]:
        """Go through a large file's records, as progress from one share of the file to another."""
        step = len(items) // REPORTS + 1
        for first in range(0, len(items), step):
            self.meter.reach(start + (stop - start) * first / len(items))
            yield from items[first : first + step]

    def head(self) -> str:
        """The start of the file, enough to tell its format."""
        with self.open() as stream:
            return stream.read(HEAD_BYTES).decode("utf-8-sig", "ignore").replace("\0", "")

    def copy_to(self, target: Path) -> Path:
        with self.open() as stream, target.open("wb") as out:
            shutil.copyfileobj(stream, out)
        return target


class Source:
    """The files of one import, in natural order (2.png before 10.png)."""

    def __init__(self, files: Iterable[File]) -> None:
        self.files = sorted(files, key=lambda file: natural_order(str(file)))
        self._by_path = {str(file).lower(): file for file in self.files}

    def ending(self, *suffixes: str) -> list[File]:
        return [file for file in self.files if file.suffix in suffixes]

    def named(self, name: str) -> list[File]:
        return [file for file in self.files if file.is_named(name)]

    def at(self, path: PurePosixPath) -> File | None:
        return self._by_path.get(str(path).lower())


@contextmanager
def open_source(
    paths: Iterable[Path],
    names: Iterable[str] = (),
    progress: Callable[[float], None] = lambda share: None,
) -> Iterator[Source]:
    """Everything in `paths`, which the user knows by `names` (by default, by their own)."""
    known_as = iter(names)
    with ExitStack() as stack:
        walk = _Walk(stack, progress)
        for path in paths:
            walk.add_path(path, PurePosixPath(next(known_as, None) or path.resolve().name))
        yield Source(walk.files)


class _Walk:
    """Collects files, and holds all the archives of one import to one budget."""

    def __init__(self, stack: ExitStack, progress: Callable[[float], None]) -> None:
        self.stack, self.meter = stack, _Meter(progress)
        self.files: list[File] = []
        self.bytes_left = FREE_EXPANSION

    def add_path(self, path: Path, name: PurePosixPath) -> None:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder.")
        for child in path.rglob("*") if path.is_dir() else [path]:
            inside = PurePosixPath(child.relative_to(path).as_posix())
            if child.is_file() and not is_hidden(str(inside)):
                size = child.stat().st_size
                self.bytes_left += MAX_EXPANSION * size
                opener: Callable[[], Any] = partial(child.open, "rb")
                self.add(File(name / inside, size, opener, child, self.meter), depth=0)

    def add(self, file: File, depth: int) -> None:
        if file.suffix == ".zip":
            self.add_zip(file, depth + 1)
        elif len(self.files) < MAX_FILES:
            self.files.append(file)
            self.meter.total += 1
        else:
            raise LimitError(f"An import holds at most {MAX_FILES:,} files.")

    def add_zip(self, file: File, depth: int) -> None:
        if depth > MAX_ZIP_DEPTH:
            raise LimitError(f"{file}: zips may be nested at most {MAX_ZIP_DEPTH} deep.")
        archive = self.open_zip(file)
        self.bytes_left -= sum(member.file_size for member in archive.infolist())
        if self.bytes_left < 0:
            raise LimitError(
                f"{file}: unpacks to more than {MAX_EXPANSION} times its size. "
                "Unpack it yourself and import the folder."
            )
        for member in archive.infolist():
            inside = PurePosixPath(member.filename.replace("\\", "/"))
            if inside.is_absolute() or ".." in inside.parts:
                raise InputError(f"{file}: {member.filename!r} points outside the archive.")
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise InputError(f"{file}: unusual compression. Zip it with the default, Deflate.")
            if inside.parts and not member.is_dir() and not is_hidden(str(inside)):
                opener = partial(archive.open, member)
                path = file.path.with_suffix("") / inside
                self.add(File(path, member.file_size, opener, None, self.meter), depth)

    def open_zip(self, file: File) -> zipfile.ZipFile:
        path = file.on_disk
        if path is None:
            path = file.copy_to(Path(self.stack.enter_context(tempfile.TemporaryDirectory()), "z"))
        try:
            return self.stack.enter_context(zipfile.ZipFile(path))
        except (*DAMAGED, ValueError) as error:
            raise InputError(f"{file}: not a complete zip file ({error}).") from error
