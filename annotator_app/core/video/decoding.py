"""The one place where FFmpeg is given a user's file."""

import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

import av
import numpy as np
from av.stream import Disposition

from annotator_app.core.errors import InputError
from annotator_app.core.video import limits, screening

# Formats that hold their own pictures. Playlists, concat scripts, image patterns and session
# descriptions are other demuxers, so they never run.
DEMUXERS = (
    "mov,matroska,avi,mpegts,mpeg,mpegvideo,asf,flv,ogg,gif,mxf,dv,rm,nut,ivf,yuv4mpegpipe,"
    "h264,hevc,m4v"
)
OPTIONS = {
    "format_whitelist": DEMUXERS,
    "protocol_whitelist": "none",  # All bytes come through the file object.
    "max_pixels": str(2 * limits.MAX_PIXELS),  # Decoders count their padding too.
}
NOT_MOVING = Disposition.attached_pic | Disposition.timed_thumbnails | Disposition.still_image


class Decoder:
    """A file's moving picture, decoded in display order."""

    def __init__(self, file: IO[bytes], name: str, threads: int) -> None:
        file.seek(0)
        try:
            self.container = av.open(file, "r", options=OPTIONS, metadata_errors="replace")
        except av.FFmpegError:
            raise screening.why_unreadable(file, name) from None
        try:
            self.stream = _moving_picture(self.container, name)
        except InputError:
            self.close()
            raise
        for stream in self.container.streams:
            if stream is not self.stream:
                stream.discard = av.stream.Discard.all
        codec = self.stream.codec_context
        codec.options = {"max_pixels": OPTIONS["max_pixels"]}
        codec.thread_type, codec.thread_count = "AUTO", threads

    def frames(self) -> Iterator[av.VideoFrame]:
        """Every picture from here on. A damaged packet is passed over, as a player does."""
        for packet in self._packets():
            try:
                yield from self.stream.codec_context.decode(packet)
            except av.FFmpegError:
                continue

    def _packets(self) -> Iterator[av.Packet | None]:
        """The stream's packets and then None, which drains the decoder as an empty one would."""
        # The video ends where the demuxer gives up. PyAV raises the IndexError at the end of a
        # file in which a stream has appeared midway.
        with suppress(av.FFmpegError, IndexError):
            yield from (packet for packet in self.container.demux(self.stream) if packet.size)
        yield None

    def seek(self, stamp: int) -> bool:
        """Go near a time stamp, if the format can. The caller must check where that is."""
        try:
            self.container.seek(stamp, stream=self.stream)
        except av.FFmpegError:
            return False
        return True

    def close(self) -> None:
        self.container.close()


def _moving_picture(container: av.container.InputContainer, name: str) -> av.VideoStream:
    streams = [s for s in container.streams.video if not s.disposition & NOT_MOVING]
    if not streams:
        raise InputError(f"{name} has no moving picture: it holds only sound or other data.")
    streams = [stream for stream in streams if stream.codec_context]
    if not streams:
        raise InputError(f"{name} uses a video codec that is not supported.")
    stream = max(streams, key=lambda s: (s.frames != 1, s.width * s.height))
    limits.check_picture_size(name, stream.width, stream.height)
    return stream


def stamp_of(frame: av.VideoFrame) -> int | None:
    return frame.best_effort_timestamp


def checksum(frame: av.VideoFrame) -> int:
    """A CRC of every eighth row of the first plane: enough to tell one picture from another."""
    plane = frame.planes[0]
    rows = np.frombuffer(plane, np.uint8).reshape(-1, abs(plane.line_size))  # type: ignore[call-overload]
    return zlib.crc32(rows[::8, : plane.width].tobytes())
