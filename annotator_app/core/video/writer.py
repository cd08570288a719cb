"""Pictures out: H.264 clips and single images."""

import io
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from annotator_app.core.video.index import DEFAULT_FPS
from annotator_app.core.video.reader import Picture

FINE_TICK = Fraction(1, 90_000)
BT601, LIMITED_RANGE = 6, 1  # FFmpeg's codes. Readers that ignore the tags assume just these.
THREADS = 4  # For footage. It is the same on every machine, because the bytes depend on it.


def write_clip(
    target: Path | IO[bytes],
    pictures: Iterable[Picture],
    fps: float | Fraction = DEFAULT_FPS,
    times: Sequence[float] | NDArray[np.float64] | None = None,
    crf: int = 18,
    threads: int = 1,
) -> int:
    """Write an MP4, a picture at a time, and return how many frames it has.

    With `times`, in seconds, each frame keeps its own. An odd width or height is kept too, by
    storing colour at full resolution.
    """
    import av

    pictures = iter(pictures)
    first = next(pictures, None)
    if first is None:
        raise ValueError("A clip needs at least one picture.")
    height, width = first.shape[:2]
    rate = Fraction(fps).limit_denominator(1001)
    tick = 1 / rate if times is None else FINE_TICK
    options = {"crf": str(crf), "preset": "veryfast", "g": "30", "bf": "0"}
    output = str(target) if isinstance(target, Path) else target
    with av.open(output, "w", format="mp4") as container:
        stream = container.add_stream("libx264", rate=rate, options=options)
        codec = stream.codec_context
        codec.width, codec.height, codec.time_base = width, height, tick
        codec.thread_type, codec.thread_count = "FRAME", threads
        codec.pix_fmt = "yuv444p" if width % 2 or height % 2 else "yuv420p"
        codec.colorspace, codec.color_range = BT601, LIMITED_RANGE
        reformatter = av.video.reformatter.VideoReformatter()

        def mux(frame: av.VideoFrame | None) -> None:
            for packet in stream.encode(frame):
                packet.duration = max(1, round(1 / rate / tick))
                container.mux(packet)

        count, stamp = 0, -1
        for picture in chain([first], pictures):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
            frame = reformatter.reformat(
                frame, format=codec.pix_fmt, dst_color_range=LIMITED_RANGE, threads=1
            )
            wanted = count if times is None else round((times[count] - times[0]) / float(tick))
            stamp = max(stamp + 1, wanted)
            frame.pts, frame.time_base = stamp, tick
            mux(frame)
            count += 1
        mux(None)
    return count


def encode_jpeg(picture: Picture, quality: int = 90) -> bytes:
    return _encode(picture, "JPEG", quality=quality)


def encode_png(picture: Picture) -> bytes:
    return _encode(picture, "PNG", compress_level=1)


def _encode(picture: Picture, kind: str, **options: Any) -> bytes:
    from PIL import Image

    buffer = io.BytesIO()
    Image.fromarray(picture).save(buffer, kind, **options)
    return buffer.getvalue()
