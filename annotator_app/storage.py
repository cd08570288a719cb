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
from django.core.cache import cache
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
def replacing(target: Path) -> Iterator[IO[bytes]]:
    """A file to write, which takes its place in the data folder once it is whole and on disk."""
    with scratch_folder() as folder:
        with (folder / "part").open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        target.parent.mkdir(parents=True, exist_ok=True)
        (folder / "part").replace(target)


class StoreError(Exception):
    """S3 failed. This is no OSError, so that no reader of a file takes it for a damaged one."""


@contextmanager
def _s3(name: str) -> Iterator[tuple[Any, dict[str, str]]]:
    """The client, which threads may share, and the arguments that name a file."""
    from botocore.exceptions import BotoCoreError, ClientError
    from s3transfer.exceptions import RetriesExceededError
    from urllib3.exceptions import HTTPError

    store = _store()
    where = {"Bucket": store.bucket_name, "Key": store._normalize_name(name)}
    try:
        yield store.bucket.meta.client, where
    except ClientError as error:
        if error.response.get("Error", {}).get("Code") in ("404", "NoSuchKey", "NoSuchBucket"):
            raise FileNotFoundError(name) from None
        raise StoreError(error) from error
    except (BotoCoreError, HTTPError, RetriesExceededError) as error:
        raise StoreError(error) from error


class _Lent:
    """A file that boto3 may read but not close."""

    def __init__(self, file: IO[bytes]) -> None:
        self.read, self.seek, self.tell = file.read, file.seek, file.tell

    def close(self) -> None:
        pass


def save(name: str, content: bytes | Path | IO[bytes]) -> None:
    """Store a copy of some bytes, a file, or an open file from where it stands."""
    if isinstance(content, Path):
        with content.open("rb") as file:
            return save(name, file)
    source = io.BytesIO(content) if isinstance(content, bytes) else content
    if is_local():
        with replacing(Path(_store().path(name))) as target:
            shutil.copyfileobj(source, target, 2**20)
    else:
        with _s3(name) as (client, where):
            client.upload_fileobj(_Lent(source), **where)
    return None


class _RangedObject(io.RawIOBase):
    """An S3 object that is fetched only where it is read."""

    def __init__(self, name: str) -> None:
        self._name, self._size, self._position = name, size(name), 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readall(self) -> bytes:
        return self._fetch(self._size)

    def readinto(self, buffer: Any) -> int:
        data = self._fetch(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def _fetch(self, most: int) -> bytes:
        last = min(self._position + most, self._size) - 1
        if last < self._position:
            return b""
        with _s3(self._name) as (client, where):
            data = client.get_object(Range=f"bytes={self._position}-{last}", **where)["Body"].read()
        self._position += len(data)
        return data


def open_seekable(name: str, read_ahead: int = 2**20) -> IO[bytes]:
    """For reading parts of a large file. Raises FileNotFoundError if there is no such file."""
    if is_local():
        return _store().open(name, "rb")
    return io.BufferedReader(_RangedObject(name), read_ahead)


def open_file(name: str) -> IO[bytes]:
    """For reading a file through. Raises FileNotFoundError if there is no such file."""
    return open_seekable(name, 8 * 2**20)


def read(name: str) -> bytes:
    if is_local():
        return local_path(name).read_bytes()
    with _s3(name) as (client, where):
        return client.get_object(**where)["Body"].read()


def local_path(name: str) -> Path:
    """A path to read the file from, for libraries that need one. Never write to it."""
    if is_local():
        return Path(_store().path(name))
    copy = settings.HOME / "cache" / name
    if copy.exists():
        os.utime(copy)
        return copy
    if cache.add("storage-trimmed", True, 60):
        _trim_cache()
    with replacing(copy) as target, _s3(name) as (client, where):
        client.download_fileobj(Fileobj=target, **where)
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
    with suppress(FileNotFoundError):
        return size(name) >= 0
    return False


def size(name: str) -> int:
    if is_local():
        return _store().size(name)
    with _s3(name) as (client, where):
        return client.head_object(**where)["ContentLength"]


def names(folder: str = "") -> Iterator[str]:
    """Every file under a folder, at any depth."""
    prefix = f"{folder.rstrip('/')}/" if folder else ""
    if is_local():
        root = local_path(folder)
        for inner, _, files in os.walk(root):
            yield from (prefix + Path(inner, file).relative_to(root).as_posix() for file in files)
        return
    with suppress(FileNotFoundError), _s3(prefix) as (client, where):
        start = where["Key"]
        pages = client.get_paginator("list_objects_v2").paginate(
            Bucket=where["Bucket"], Prefix=start
        )
        keys = (entry["Key"] for page in pages for entry in page.get("Contents", []))
        yield from (prefix + key.removeprefix(start) for key in keys if not key.endswith("/"))


def delete(name: str) -> None:
    if is_local():
        _store().delete(name)
        return
    with suppress(FileNotFoundError), _s3(name) as (client, where):
        client.delete_object(**where)
    (settings.HOME / "cache" / name).unlink(missing_ok=True)


def delete_folder(folder: str) -> None:
    for name in list(names(folder)):
        delete(name)


def project_folder(project_id: int) -> str:
    """Where a project's derived files belong, so that they go when the project is purged."""
    return f"projects/{project_id}"
