"""A zip of images as one video, in the order in which a person would sort their names."""

import io
import os
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import IO

import numpy as np
from PIL import ExifTags, Image, ImageOps

from annotator_app.core.errors import InputError, LimitError
from annotator_app.core.video import limits, screening
from annotator_app.core.video.index import DEFAULT_FPS, FrameIndex
from annotator_app.core.video.reader import Picture, Progress, Reader, Size

IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff", ".ppm", ".pgm"}
FORMATS = ("JPEG", "PNG", "BMP", "WEBP", "TIFF", "PPM")
QUARTER_TURNS = (5, 6, 7, 8)  # EXIF's orientations that swap width and height.
BAD_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)
BAD_IMAGE = (*BAD_ZIP, OSError, SyntaxError)


def is_hidden(path: str) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in PurePosixPath(path).parts)


def is_image(path: str) -> bool:
    return PurePosixPath(path).suffix.lower() in IMAGE_SUFFIXES and not is_hidden(path)


def images_in(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if is_image(path.name) and path.is_file()]


def natural_order(name: str) -> tuple[list[tuple[int, str]], str]:
    """A sort key under which 2.jpg comes before 10.jpg, in any letter case."""
    parts = re.split(r"([0-9]+)", str(PurePosixPath(name).with_suffix("")).casefold())
    numbers = (part.lstrip("0") for part in parts[1::2])
    key = [(0, part) for part in parts]
    key[1::2] = [(len(number), number) for number in numbers]
    return key, name


def pack_stills(images: Iterable[Path], target: Path | IO[bytes]) -> None:
    """Zip images, so that the same images always give the same bytes."""
    with zipfile.ZipFile(target, "w") as archive:
        for path in sorted(images, key=lambda path: natural_order(path.name)):
            entry = zipfile.ZipInfo(os.fsencode(path.name).decode(errors="replace"))
            with path.open("rb") as image, archive.open(entry, "w") as member:
                shutil.copyfileobj(image, member)


def scan_stills(file: IO[bytes], name: str, progress: Progress) -> FrameIndex:
    try:
        archive = zipfile.ZipFile(file)
    except BAD_ZIP:
        raise screening.incomplete(name) from None
    entries = _entries_of(archive)
    _check_entries(entries, name, screening.size_of(file))
    size = _checked_size(archive, entries[0], name)
    for number, entry in enumerate(entries[1:], 1):
        other = _checked_size(archive, entry, name)
        if other != size:
            raise InputError(
                f"The images of {name} differ in size: {entries[0].filename} is "
                f"{size[0]} x {size[1]} and {entry.filename} is {other[0]} x {other[1]}."
            )
        progress(number / len(entries))
    return FrameIndex(*size, times=np.arange(len(entries)) / DEFAULT_FPS, is_stills=True)


class StillsReader(Reader):
    def __init__(self, file: IO[bytes], index: FrameIndex) -> None:
        self.index = index
        self._file = file
        self._archive = zipfile.ZipFile(file)
        self._entries = _entries_of(self._archive)

    def close(self) -> None:
        self._file.close()

    def _read(self, number: int, size: Size) -> Picture:
        image = _open_image(self._archive, self._entries[number])
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip.
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        image = image.convert("RGB")
        return np.array(image if image.size == size else image.resize(size))


def _entries_of(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    entries = (e for e in archive.infolist() if is_image(e.filename) and not e.is_dir())
    return sorted(entries, key=lambda entry: natural_order(entry.filename))


def _open_image(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Image.Image:
    with archive.open(entry) as member:
        return Image.open(io.BytesIO(member.read(entry.file_size)), formats=FORMATS)


def _check_entries(entries: list[zipfile.ZipInfo], name: str, packed: int) -> None:
    if not entries:
        raise InputError(f"{name} holds no images. If it holds videos, unzip it and add those.")
    limits.check_archive(name, packed, [entry.file_size for entry in entries])
    if any(entry.flag_bits & 1 for entry in entries):
        raise InputError(f"{name} is protected by a password. Zip the images without one.")
    # `zipfile` bounds the memory that unpacking takes for these two methods only.
    if any(e.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for e in entries):
        raise InputError(f"{name} uses an unusual compression. Zip it with the default, Deflate.")
    folders = sorted({str(PurePosixPath(entry.filename).parent) for entry in entries})
    if len(folders) > 1:
        raise InputError(
            f"{name} has images in {len(folders)} folders, such as '{folders[0]}' and "
            f"'{folders[1]}', and a zip is one video. Unzip it and add the folders."
        )


def _checked_size(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: str) -> Size:
    """An image's upright size, once it has proved to decode."""
    label = f"{entry.filename} in {name}"
    try:
        image = _open_image(archive, entry)
        limits.check_picture_size(label, *image.size)
        width, height = image.size
        image.draft(None, (1, 1))  # A JPEG still has every byte read, in half the time.
        image.load()
        turned = image.getexif().get(ExifTags.Base.Orientation) in QUARTER_TURNS
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise LimitError(f"{label} has over {limits.MAX_PIXELS:,} pixels, the limit.") from None
    except BAD_IMAGE:
        raise InputError(f"{label} is damaged or incomplete, or is not an image.") from None
    return (height, width) if turned else (width, height)
