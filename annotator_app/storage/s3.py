"""Files on S3, and this machine's copies of those that a library needs a path to."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.cache import cache
from django.core.files.storage import storages

from annotator_app.storage.local import replacing

CACHE_BYTES = 20 * 2**30  # Of copies; the least recently used go first.


class StoreError(Exception):
    """S3 failed. This is no OSError, so that no reader of a file takes it for a damaged one."""


@contextmanager
def _client(name: str) -> Iterator[tuple[Any, dict[str, str]]]:
    """The client, which threads may share, and the arguments that name a file."""
    from botocore.exceptions import BotoCoreError, ClientError
    from s3transfer.exceptions import RetriesExceededError
    from urllib3.exceptions import HTTPError

    store: Any = storages["default"]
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
        with _client(self._name) as (client, where):
            data = client.get_object(Range=f"bytes={self._position}-{last}", **where)["Body"].read()
        self._position += len(data)
        return data


def local_path(name: str) -> Path:
    copy = settings.HOME / "cache" / name
    if copy.exists():
        os.utime(copy)
        return copy
    if cache.add("storage-trimmed", True, 60):
        _trim_cache()
    with replacing(copy) as target, _client(name) as (client, where):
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


def save(name: str, source: IO[bytes]) -> None:
    with _client(name) as (client, where):
        client.upload_fileobj(_Lent(source), **where)


def open_seekable(name: str, read_ahead: int) -> IO[bytes]:
    return io.BufferedReader(_RangedObject(name), read_ahead)


def read(name: str) -> bytes:
    with _client(name) as (client, where):
        return client.get_object(**where)["Body"].read()


def size(name: str) -> int:
    with _client(name) as (client, where):
        return client.head_object(**where)["ContentLength"]


def names_below(prefix: str) -> Iterator[str]:
    with suppress(FileNotFoundError), _client(prefix) as (client, where):
        start, listing = where["Key"], client.get_paginator("list_objects_v2")
        pages = listing.paginate(Bucket=where["Bucket"], Prefix=start)
        keys = (entry["Key"] for page in pages for entry in page.get("Contents", []))
        yield from (key.removeprefix(start) for key in keys if not key.endswith("/"))


def delete(name: str) -> None:
    with suppress(FileNotFoundError), _client(name) as (client, where):
        client.delete_object(**where)
    (settings.HOME / "cache" / name).unlink(missing_ok=True)
