"""Take a backup, while the server runs or not."""

import hashlib
import os
import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import orjson
from django.conf import settings

from annotator_app import storage
from annotator_app.selectors.integrity import needed_files
from annotator_app.services.jobs import Progress, no_progress, stage
from server import schema
from server.backups import tables

CACHES = re.compile(r"seek-copies/|projects/\d+/videos/\d+/encodings/")
FILES_SHARE = 0.5  # Of the progress shown. The rest is the tables'.

Hashes = dict[str, str]


def back_up(path: Path, progress: Progress = no_progress) -> set[str]:
    """Write everything. Gives the files that rows need and the store has lost.

    A file is stored before the row that needs it, so a listing made after the snapshot has them
    all, unless one is deleted meanwhile, and then the snapshot is taken again. Most files are
    copied before the first snapshot, which keeps that time short.
    """
    files: Hashes = {}
    lost: set[str] = set()
    with _writing(path) as archive:
        _copy_new_files(archive, files, stage(progress, 0, FILES_SHARE))
        while True:
            with tables.snapshot() as taken_at:
                _copy_new_files(archive, files, no_progress)
                missing = set(needed_files()) - files.keys()
                if missing <= lost:
                    _write_tables(archive, files, taken_at, stage(progress, FILES_SHARE, 1))
                    return missing
                lost = missing


def back_up_tables(path: Path) -> None:
    with _writing(path) as archive, tables.snapshot() as taken_at:
        _write_tables(archive, {}, taken_at, no_progress)


@contextmanager
def _writing(path: Path) -> Iterator[ZipFile]:
    """The file gets its name once it is whole and on disk. Only its owner can read it."""
    with tempfile.TemporaryDirectory(prefix=f"{path.name}.", dir=path.parent) as folder:
        (part := Path(folder, "part")).touch(mode=0o600)
        with part.open("wb") as file:
            with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                yield archive
            file.flush()
            os.fsync(file.fileno())
        part.replace(path)


def _copy_new_files(archive: ZipFile, files: Hashes, progress: Progress) -> None:
    new = [name for name in storage.names() if name not in files and not CACHES.match(name)]
    copied = 0
    for done, name in enumerate(new):
        digest, entry = hashlib.sha256(), ZipInfo(f"files/{name}", time.localtime()[:6])
        with (
            suppress(FileNotFoundError),
            storage.open_file(name) as source,
            archive.open(entry, "w", force_zip64=True) as target,
        ):
            while block := source.read(2**20):
                digest.update(block)
                target.write(block)
                copied += len(block)
                progress(done / len(new), f"Copying files: {copied / 1e6:,.0f} MB")
            files[name] = digest.hexdigest()


def _write_tables(archive: ZipFile, files: Hashes, taken_at: datetime, progress: Progress) -> None:
    every, described = tables.tables(), {}
    counts = {name: table._base_manager.count() for name, table in every.items()}
    done, total = 0, sum(counts.values())
    for name, table in every.items():
        with archive.open(f"tables/{name}.jsonl", "w", force_zip64=True) as file:
            for count in tables.dump(table, file):
                progress((done := done + count) / total, "Copying tables")
        described[name] = {"columns": list(tables.columns(table)), "rows": counts[name]}
    manifest = {"taken_at": taken_at, "migrations": schema.applied_migrations()}
    archive.writestr("secret_key", settings.SECRET_KEY)
    archive.writestr(
        "manifest.json", orjson.dumps(manifest | {"tables": described, "files": files})
    )
