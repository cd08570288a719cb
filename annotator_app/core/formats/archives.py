"""An export's files as a streamed zip or as a folder."""

import io
import shutil
import tempfile
import time
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from annotator_app.core.errors import InputError
from annotator_app.core.formats.writing import Entry

CHUNK = 256 * 2**10


class _Pipe(io.RawIOBase):
    """Takes what zipfile writes, until it is sent on."""

    def __init__(self) -> None:
        self.pieces: list[bytes] = []
        self.size = 0

    def write(self, data: Any) -> int:
        self.pieces.append(bytes(data))
        self.size += len(data)
        return len(data)

    def take(self) -> bytes:
        pieces, self.pieces, self.size = self.pieces, [], 0
        return b"".join(pieces)


def zip_chunks(entries: Iterable[Entry]) -> Iterator[bytes]:
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w") as archive:
        for entry in entries:
            member = zipfile.ZipInfo(entry.path, time.localtime()[:6])
            member.external_attr = 0o100644 << 16
            # Level 0 in place of "stored", which streaming unzippers refuse without a known size.
            member.compress_type = zipfile.ZIP_DEFLATED
            member._compresslevel = int(entry.compress)  # type: ignore[attr-defined]
            with archive.open(member, "w", force_zip64=not isinstance(entry.content, bytes)) as out:
                for piece in _pieces(entry):
                    out.write(piece)
                    if pipe.size >= CHUNK:
                        yield pipe.take()
    yield pipe.take()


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
