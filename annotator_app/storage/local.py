"""Files in the data folder."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.files.storage import storages


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder on the data folder's disk."""
    with tempfile.TemporaryDirectory(dir=settings.SCRATCH) as folder:
        yield Path(folder)


@contextmanager
def replacing(target: Path) -> Iterator[IO[bytes]]:
    """A file to write, which takes its place in the data folder once it is whole and on disk."""
    with scratch_folder() as folder:
        with (folder / "part").open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        target.parent.mkdir(parents=True, exist_ok=True)
        (folder / "part").replace(target)


def local_path(name: str) -> Path:
    return Path(storages["default"].path(name))


def save(name: str, source: IO[bytes]) -> None:
    with replacing(local_path(name)) as target:
        shutil.copyfileobj(source, target, 2**20)


def open_seekable(name: str, read_ahead: int) -> IO[bytes]:
    return storages["default"].open(name, "rb")


def read(name: str) -> bytes:
    return local_path(name).read_bytes()


def size(name: str) -> int:
    return storages["default"].size(name)


def names_below(prefix: str) -> Iterator[str]:
    root = local_path(prefix)
    for inner, _, files in os.walk(root):
        yield from (Path(inner, file).relative_to(root).as_posix() for file in files)


def delete(name: str) -> None:
    storages["default"].delete(name)
