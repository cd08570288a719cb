"""Stored files, in the data folder or on S3. A file appears whole or not at all.

Give different content a different name: with S3, each machine keeps copies of what it has read.
"""

import io
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.files.storage import FileSystemStorage, storages

CACHE_BYTES = 20 * 2**30  # Local copies of S3 files; the least recently used go first.


def _store() -> Any:
    return storages["default"]


def is_local() -> bool:
    return isinstance(_store(), FileSystemStorage)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder on the data folder's disk."""
    with tempfile.TemporaryDirectory(dir=settings.SCRATCH) as folder:
        yield Path(folder)


@contextmanager
def _replacing(target: Path) -> Iterator[IO[bytes]]:
    with scratch_folder() as folder:
        with (folder / "part").open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        target.parent.mkdir(parents=True, exist_ok=True)
        (folder / "part").replace(target)


def save(name: str, content: bytes | Path | IO[bytes]) -> None:
    """Store a copy of some bytes, a file, or an open file from where it stands."""
    if isinstance(content, Path):
        with content.open("rb") as file:
            return save(name, file)
    source = io.BytesIO(content) if isinstance(content, bytes) else content
    if is_local():
        with _replacing(Path(_store().path(name))) as target:
            shutil.copyfileobj(source, target, 2**20)
    else:
        _object(name).upload_fileobj(source)
    return None


def _object(name: str) -> Any:
    return _store().bucket.Object(_store()._normalize_name(name))


def open_file(name: str) -> IO[bytes]:
    """Raises FileNotFoundError if there is no such file."""
    return _store().open(name, "rb")


class _RangedObject(io.RawIOBase):
    """An S3 object that is fetched only where it is read."""

    def __init__(self, name: str) -> None:
        self._object, self._size, self._position = _object(name), size(name), 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        last = min(self._position + len(buffer), self._size) - 1
        if last < self._position:
            return 0
        data = self._object.get(Range=f"bytes={self._position}-{last}")["Body"].read()
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


def open_seekable(name: str, read_ahead: int = 2**20) -> IO[bytes]:
    """For reading parts of a large file. Raises FileNotFoundError if there is no such file."""
    return open_file(name) if is_local() else io.BufferedReader(_RangedObject(name), read_ahead)


def read(name: str) -> bytes:
    with open_file(name) as file:
        return file.read()


def local_path(name: str) -> Path:
    """A path to read the file from, for libraries that need one. Never write to it."""
    if is_local():
        return Path(_store().path(name))
    copy = settings.HOME / "cache" / name
    if copy.exists():
        os.utime(copy)
        return copy
    if not exists(name):
        raise FileNotFoundError(name)
    _trim_cache()
    with _replacing(copy) as target:
        _object(name).download_fileobj(target)
    return copy


def _trim_cache() -> None:
    with suppress(FileNotFoundError):  # Another process is trimming too.
        files = [(p.stat(), p) for p in (settings.HOME / "cache").rglob("*") if p.is_file()]
        total = 0
        for stat, path in sorted(files, key=lambda pair: -pair[0].st_mtime):
            total += stat.st_size
            if total > CACHE_BYTES:
                path.unlink()


def exists(name: str) -> bool:
    return _store().exists(name)


def size(name: str) -> int:
    return _store().size(name)


def names(folder: str = "") -> Iterator[str]:
    """Every file under a folder, at any depth."""
    try:
        folders, files = _store().listdir(folder)
    except FileNotFoundError:
        return
    prefix = f"{folder.rstrip('/')}/" if folder else ""
    yield from (prefix + file for file in files)
    for inner in folders:
        yield from names(prefix + inner)


def delete(name: str) -> None:
    _store().delete(name)
    (settings.HOME / "cache" / name).unlink(missing_ok=True)


def delete_folder(folder: str) -> None:
    for name in list(names(folder)):
        delete(name)


def project_folder(project_id: int) -> str:
    """Where a project's derived files belong, so that they go when the project is purged."""
    return f"projects/{project_id}"
