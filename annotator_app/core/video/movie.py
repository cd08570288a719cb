"""Frame N of a movie file, asked for in any order."""

from collections.abc import Iterator
from typing import IO

import av
import numpy as np
from av.video.reformatter import (
    ColorPrimaries,
    ColorTrc,
    Interpolation,
    VideoReformatter,
)

from annotator_app.core.errors import InputError
from annotator_app.core.video.decoding import Decoder, checksum, stamp_of
from annotator_app.core.video.index import FrameIndex
from annotator_app.core.video.reader import Picture, Reader, Size

HDR = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)
SEEK_EFFORT = 4  # A seek costs about as much as decoding this many pictures.


class MovieReader(Reader):
    """Seeks are never trusted.

    After one, counting starts only at a picture that the index knows by its checksum, and the
    frame that is asked for must match its own. Otherwise the reader tries an earlier key frame,
    and in the end the start of the file, where the numbering is right by definition.
    """

    def __init__(self, file: IO[bytes], index: FrameIndex) -> None:
        self.index = index
        self._file = file
        self._reformatter = VideoReformatter()
        self._open()

    def _open(self) -> None:
        self._decoder = Decoder(self._file, "The video", threads=1)
        self._frames: Iterator[av.VideoFrame] = self._decoder.frames()
        self._frame: av.VideoFrame | None = None
        self._position = -1  # The number of `_frame`.
        self._from_start = True

    def close(self) -> None:
        self._decoder.close()
        self._file.close()

    def effort(self, number: int) -> int:
        key = self._key_before(number)
        by_seeking = SEEK_EFFORT + number - (int(self.index.key_frames[key]) if key >= 0 else 0)
        ahead = number - self._position
        return min(ahead, by_seeking) if ahead >= 0 else by_seeking

    def _read(self, number: int, size: Size) -> Picture:
        is_near = self.effort(number) == number - self._position
        if not (is_near and self._advance(number)):
            self._seek(number)
        assert self._frame is not None
        return self._upright(self._frame, size)

    def _key_before(self, number: int) -> int:
        return int(np.searchsorted(self.index.key_frames, number, side="right")) - 1

    def _advance(self, number: int) -> bool:
        """Decode on to a frame, and say whether it is the picture that the index saw there."""
        while self._position < number:
            self._frame = next(self._frames, None)
            self._position += 1
            if self._frame is None:
                break
        if self._frame is None:
            return False
        return self._from_start or checksum(self._frame) == self.index.checksums[number]

    def _seek(self, number: int) -> None:
        nearest = self._key_before(number)
        for key in (nearest - back for back in (0, 1, 2, 4, 16, 64)):
            if key >= 0 and self._land(key, number) and self._advance(number):
                return
        self._decoder.close()
        self._open()
        if not self._advance(number):
            raise InputError(f"Frame {number} cannot be decoded: the stored file is damaged.")

    def _land(self, key: int, number: int) -> bool:
        """Seek towards a key frame, and find out which one came, if it is not past `number`."""
        self._from_start, self._frame = False, None
        if not self._decoder.seek(int(self.index.key_stamps[key])):
            return False
        self._frames = self._decoder.frames()
        self._frame = next((frame for frame in self._frames if frame.key_frame), None)
        found = self._recognise(self._frame) if self._frame else None
        if found is None or found > number:
            return False
        self._position = found
        return True

    def _recognise(self, frame: av.VideoFrame) -> int | None:
        """A key frame's number, by its checksum and, in a still scene, its time stamp too."""
        index, mark = self.index, checksum(frame)
        numbers = np.flatnonzero(index.checksums == mark)
        if len(numbers) > 1:
            same_time = index.key_frames[index.key_stamps == stamp_of(frame)]
            numbers = same_time[index.checksums[same_time] == mark]
        return int(numbers[0]) if len(numbers) == 1 else None

    def _upright(self, frame: av.VideoFrame, size: Size) -> Picture:
        index = self.index
        width, height = size[::-1] if index.transpose else size
        is_hdr = frame.color_trc in HDR
        picture = self._reformatter.reformat(
            frame,
            width,
            height,
            "rgb24",
            interpolation=Interpolation.AREA if width < frame.width else Interpolation.BICUBIC,
            dst_color_trc=ColorTrc.BT709 if is_hdr else None,
            dst_color_primaries=ColorPrimaries.BT709 if is_hdr else None,
            threads=1,
        ).to_ndarray()
        if index.transpose:
            picture = picture.swapaxes(0, 1)
        picture = picture[:: -1 if index.flip_y else 1, :: -1 if index.flip_x else 1]
        # RGB video needs no conversion, so the picture would share the decoder's own memory.
        return np.array(picture, np.uint8, order="C", copy=frame.format.is_rgb or None)
