"""Build a movie's frame index by decoding all of it, since headers lie."""

import math
from array import array
from contextlib import closing
from itertools import chain
from typing import IO

import av
import numpy as np
from numpy.typing import NDArray

from annotator_app.core.errors import InputError
from annotator_app.core.video import limits, screening
from annotator_app.core.video.decoding import Decoder, checksum, stamp_of
from annotator_app.core.video.index import DEFAULT_FPS, FrameIndex
from annotator_app.core.video.reader import Progress, Size

THREADS = 3
REPORT_EVERY = 10  # Frames.


def scan_movie(file: IO[bytes], name: str, progress: Progress) -> FrameIndex:
    size = screening.size_of(file)
    with closing(Decoder(file, name, THREADS)) as decoder:
        stream, frames = decoder.stream, decoder.frames()
        # An MP4 lists its samples one by one, so that count can refuse it before any decoding.
        if "mov" in decoder.container.format.name:
            limits.check_frame_count(name, len(stream.index_entries))
        first = next(frames, None)
        if first is None:
            raise _why_no_picture(file, name, size)
        transpose, flip_x, flip_y = _orientation(first)
        width, height = _square_pixel_size(first, stream)[:: -1 if transpose else 1]
        limits.check_picture_size(name, width, height)

        stamps, checksums, keys = array("d"), array("q"), array("q")
        for number, frame in enumerate(chain([first], frames)):
            limits.check_frame_count(name, number + 1)
            stamp = stamp_of(frame)
            stamps.append(math.nan if stamp is None else stamp)
            checksums.append(checksum(frame))
            if frame.key_frame and stamp is not None:
                keys.append(number)
            if number % REPORT_EVERY == 0:
                progress(file.tell() / size)

        seconds = np.array(stamps) * float(stream.time_base or 0)
        return FrameIndex(
            width,
            height,
            times=rising_times(seconds, float(stream.guessed_rate or DEFAULT_FPS)),
            transpose=transpose,
            flip_x=flip_x,
            flip_y=flip_y,
            key_frames=np.array(keys),
            key_stamps=np.array(stamps)[np.array(keys)].astype(np.int64),
            checksums=np.array(checksums),
        )


def rising_times(seconds: NDArray[np.float64], fps: float) -> NDArray[np.float64]:
    """Times from 0. A gap that is unknown, zero or backwards becomes the usual gap."""
    gaps = np.diff(seconds)
    known = gaps > 0
    gaps[~known] = np.median(gaps[known]) if known.any() else 1 / fps
    return np.concatenate([[0.0], np.cumsum(gaps)])


def _orientation(frame: av.VideoFrame) -> tuple[bool, bool, bool]:
    """A display matrix maps (x, y) to (ax + cy, bx + dy); give the nearest transpose and flips."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return False, False, False
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    return (True, c < 0, b < 0) if abs(b) > abs(a) else (False, a < 0, d < 0)


def _square_pixel_size(frame: av.VideoFrame, stream: av.VideoStream) -> Size:
    """An aspect within 1% of square is an encoder's rounding, not worth blurring every pixel."""
    aspect = float(stream.sample_aspect_ratio or 1)
    width = frame.width if abs(aspect - 1) < 0.01 else max(1, round(frame.width * aspect))
    return width, frame.height


def _why_no_picture(file: IO[bytes], name: str, size: int) -> InputError:
    """A QuickTime reference movie is a small index whose `dref` box names another file."""
    head = screening.read_at(file, 0, min(size, 1 << 20))
    _, _, references = head.partition(b"dref")
    if references[12:16] in (b"alis", b"url ") and references[16:20] == bytes(4):
        return screening.points_elsewhere(name)
    return InputError(
        f"{name} has no picture that can be decoded: it is damaged or encrypted, "
        f"or far past the limit of {limits.MAX_PIXELS:,} pixels (8K)."
    )
