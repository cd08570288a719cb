"""Stored files, in the data folder or on S3. A file appears whole or not at all.

Give different content a different name: with S3, each machine keeps copies of what it has read.
Reading a file that is not there raises FileNotFoundError.
"""

import io
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import IO

from django.core.files.storage import FileSystemStorage, storages

from annotator_app.storage import local, s3
from annotator_app.storage.local import replacing as replacing
from annotator_app.storage.local import scratch_folder as scratch_folder
from annotator_app.storage.s3 import StoreError as StoreError


def is_local() -> bool:
    return isinstance(storages["default"], FileSystemStorage)


def _back_end() -> ModuleType:
    return local if is_local() else s3


def save(name: str, content: bytes | Path | IO[bytes]) -> None:
    """Store a copy of some bytes, a file, or an open file from where it stands."""
    if isinstance(content, Path):
        with content.open("rb") as file:
            _back_end().save(name, file)
    else:
        _back_end().save(name, io.BytesIO(content) if isinstance(content, bytes) else content)


def open_seekable(name: str, read_ahead: int = 2**20) -> IO[bytes]:
    """For reading parts of a large file."""
    return _back_end().open_seekable(name, read_ahead)


def open_file(name: str) -> IO[bytes]:
    """For reading a file through."""
    return open_seekable(name, 8 * 2**20)


def read(name: str) -> bytes:
    return _back_end().read(name)


def local_path(name: str) -> Path:
    """A path to read the file from, for libraries that need one. Never write to it."""
    return _back_end().local_path(name)


def size(name: str) -> int:
    return _back_end().size(name)


def exists(name: str) -> bool:
    with suppress(FileNotFoundError):
        return size(name) >= 0
    return False


def names(folder: str = "") -> Iterator[str]:
    """Every file under a folder, at any depth."""
    prefix = f"{folder.rstrip('/')}/" if folder else ""
    return (prefix + rest for rest in _back_end().names_below(prefix))


def delete(name: str) -> None:
    _back_end().delete(name)


def delete_folder(folder: str) -> None:
    for name in list(names(folder)):
        delete(name)


def project_folder(project_id: int) -> str:
    """Where a project's derived files belong, so that they go when the project is purged."""
    return f"projects/{project_id}"
