"""Refusals that need only a file's headers, each with its cause in plain words."""

import io
from typing import IO

from annotator_app.core.errors import InputError
from annotator_app.core.video import limits

ZIP = (b"PK\x03\x04", b"PK\x05\x06")
PLAYLISTS = (b"#extm3u", b"ffconcat", b"file ", b"[playlist]", b"[reference]", b"v=0", b"http")
PLAYLIST_TAGS = (b"<mpd", b"<asx", b"<smil", b"<playlist", b"<compositionplaylist")
IMAGES = (b"\xff\xd8\xff", b"\x89PNG", b"BM", b"II*\0", b"MM\0*")
MP4_BOXES = {b"ftyp", b"moov", b"mdat", b"moof", b"free", b"wide"}
MATROSKA = b"\x1a\x45\xdf\xa3"
MAX_BOXES = 100_000


def size_of(file: IO[bytes]) -> int:
    return file.seek(0, io.SEEK_END)


def read_at(file: IO[bytes], position: int, count: int) -> bytes:
    file.seek(position)
    return file.read(count)


def is_zip(file: IO[bytes]) -> bool:
    return read_at(file, 0, 4) in ZIP


def screen(file: IO[bytes], name: str) -> None:
    """Refuse a file that is empty, too large or shorter than its own header says."""
    size = size_of(file)
    if size == 0:
        raise InputError(f"{name} is empty.")
    limits.check_file_size(name, size)
    if _is_cut_short(file, size):
        raise incomplete(name)


def incomplete(name: str) -> InputError:
    return InputError(f"{name} is incomplete: the file was cut short. Copy or download it again.")


def points_elsewhere(name: str) -> InputError:
    return InputError(
        f"{name} is a playlist or reference: it points at other files or addresses, "
        "which are never opened. Add the videos themselves."
    )


def why_unreadable(file: IO[bytes], name: str) -> InputError:
    """Name the cause for a file that no allowed demuxer has accepted."""
    head = read_at(file, 0, 1024)
    text = head.lstrip(b"\xef\xbb\xbf \t\r\n").lower()
    if text.startswith(PLAYLISTS) or any(tag in text for tag in PLAYLIST_TAGS) or b"rmra" in head:
        return points_elsewhere(name)
    if head.startswith(IMAGES) or head[8:12] == b"WEBP":
        return InputError(f"{name} is a single image. Add a folder or a zip of images instead.")
    if head[4:8] in MP4_BOXES:
        return InputError(f"{name} is incomplete or damaged: its index of frames cannot be read.")
    return InputError(f"{name} is not a video, or its format is not supported.")


def _is_cut_short(file: IO[bytes], size: int) -> bool:
    """A recorder that writes to a pipe cannot declare a length, so only a declared one counts."""
    head = read_at(file, 0, 256)
    if head[4:8] in MP4_BOXES:
        return _mp4_length(file, size) > size
    if head[:4] == b"RIFF" and head[8:12] == b"AVI ":
        return size < int.from_bytes(head[4:8], "little") < 0xFFFFFFFF
    return head[:4] == MATROSKA and _matroska_length(head) > size


def _mp4_length(file: IO[bytes], size: int) -> int:
    """Where the last box of pictures or of their index ends. Phones append other data."""
    position = needed = 0
    for _ in range(MAX_BOXES):
        header = read_at(file, position, 16) if position < size else b""
        length = int.from_bytes(header[:4])
        if length == 1:
            length = int.from_bytes(header[8:])
        if length < 8:
            break
        position += length
        if header[4:8] in MP4_BOXES:
            needed = position
    return needed


def _matroska_length(head: bytes) -> int:
    """Where the segment ends. Its size takes one byte more for each leading zero bit."""
    before, marker, rest = head.partition(b"\x18\x53\x80\x67")
    if not rest or not rest[0]:
        return 0
    width = 9 - rest[0].bit_length()
    unknown = (1 << 7 * width) - 1
    length = int.from_bytes(rest[:width]) & unknown
    return 0 if length == unknown else len(before + marker) + width + length
