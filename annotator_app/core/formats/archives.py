"""An export's files as a streamed zip or as a folder."""

import io
import pickle
import shutil
import tempfile
import time
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from annotator_app.core.errors import InputError
from annotator_app.core.formats.writing import Entry

CHUNK = 2**20


class _Pipe(io.RawIOBase):
    """Takes what zipfile writes, until it is sent on. To zipfile it cannot seek."""

    def __init__(self, buffer: IO[bytes]) -> None:
        self.buffer, self.due = buffer, 0.0

    def write(self, data: Any) -> int:
        return self.buffer.write(data)

    def drain(self, at_least: int = 0) -> Iterator[bytes]:
        """Less is sent at the start and once a second, so that a download is seen to be alive."""
        if self.buffer.tell() >= at_least or time.monotonic() > self.due:
            self.due = time.monotonic() + 1
            yield from file_chunks(self.buffer)
            self.buffer.seek(0)
            self.buffer.truncate()


class _Members:
    """zipfile's list of what it has written, kept on disk: an export can have a million files."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file, self.count = file, 0

    def append(self, member: zipfile.ZipInfo) -> None:
        pickle.dump(member, self.file)
        self.count += 1

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[zipfile.ZipInfo]:
        self.file.seek(0)
        return (pickle.load(self.file) for _ in range(self.count))


def zip_chunks(entries: Iterable[Entry]) -> Iterator[bytes]:
    with tempfile.SpooledTemporaryFile(8 * CHUNK) as buffer, tempfile.TemporaryFile() as members:
        pipe = _Pipe(buffer)
        with zipfile.ZipFile(pipe, "w") as archive:
            archive.filelist = _Members(members)  # type: ignore[assignment]
            for entry in entries:
                is_large = not isinstance(entry.content, bytes)
                with archive.open(_member(entry), "w", force_zip64=is_large) as out:
                    for piece in _pieces(entry):
                        out.write(piece)
                        yield from pipe.drain(at_least=CHUNK // 4)
                archive.NameToInfo.clear()
        yield from pipe.drain()


def _member(entry: Entry) -> zipfile.ZipInfo:
    member = zipfile.ZipInfo(entry.path, time.localtime()[:6])
    member.external_attr = 0o100644 << 16
    # Level 0 in place of "stored", which streaming unzippers refuse without a known size.
    member.compress_type = zipfile.ZIP_DEFLATED
    member._compresslevel = int(entry.compress)  # type: ignore[attr-defined]
    return member


def save(entries: Iterable[Entry], target: Path) -> None:
    """Write a zip if `target` is so named, else a folder. It appears whole or not at all."""
    as_zip = target.suffix.lower() == ".zip"
    if not as_zip and target.exists() and (target.is_file() or any(target.iterdir())):
        raise InputError(f"{target} is not an empty folder. Old files would mix with the export.")
    folder = target if target.is_dir() and not as_zip else target.parent
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".export-") as scratch:
        draft = Path(scratch, "draft")
        if as_zip:
            _write(draft, zip_chunks(entries))
        else:
            for entry in entries:
                _write(draft / entry.path, _pieces(entry))
        if folder is target:
            for child in draft.iterdir():
                shutil.move(child, target)
        else:
            draft.replace(target)


def file_chunks(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    return iter(lambda: file.read(CHUNK), b"")


def _pieces(entry: Entry) -> Iterable[bytes]:
    return [entry.content] if isinstance(entry.content, bytes) else entry.content


def _write(path: Path, pieces: Iterable[bytes]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as out:
        out.writelines(pieces)
