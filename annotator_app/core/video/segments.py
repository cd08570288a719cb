"""A segment is a run of frames as JPEGs in one file, from which any one is read without decoding.

It starts with a table of little-endian 32-bit offsets: where each JPEG starts, then the end.
"""

import struct
from itertools import accumulate
from typing import IO

PIXELS = 32_000_000  # In one segment: a few megabytes, whatever the size of the pictures.
MAX_LENGTH = 256


def segment_length(width: int, height: int) -> int:
    return min(max(PIXELS // (width * height), 1), MAX_LENGTH)


def pack_segment(images: list[bytes]) -> bytes:
    table = struct.Struct(f"<{len(images) + 1}I")
    return b"".join([table.pack(*accumulate(map(len, images), initial=table.size)), *images])


def read_images(segment: IO[bytes], positions: list[int]) -> list[bytes]:
    count = max(positions) + 2
    offsets = struct.unpack(f"<{count}I", segment.read(4 * count))
    images = []
    for position in positions:
        segment.seek(offsets[position])
        images.append(segment.read(offsets[position + 1] - offsets[position]))
    return images
