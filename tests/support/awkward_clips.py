"""Numbered clips stored in the ways that make other tools show the wrong frame."""

from dataclasses import dataclass, field
from fractions import Fraction

import av
import numpy as np

from tests.support.clips import numbered_picture

B_FRAMES = "keyint=12:min-keyint=12:scenecut=0:bframes=3:b-adapt=0"


@dataclass
class Recipe:
    stamps: tuple = tuple(range(40))  # Frames stamped before 0 are stored but hidden.
    tick: Fraction = Fraction(1, 25)
    size: tuple = (120, 80)  # As shown.
    codec: str = "libx264"
    options: dict = field(default_factory=lambda: {"x264-params": B_FRAMES})
    pixels: str = "yuv420p"
    turn: int = 0  # Quarter turns, anticlockwise, that a player must make...
    mirror: bool = False  # ...before it mirrors the picture.
    aspect: Fraction = Fraction(1)
    matrix: str = "ITU601"
    full_range: bool = False
    halved_from: int | None = None
    cover: bool = False
    muxer: dict = field(default_factory=dict)

    @property
    def times(self):
        shown = np.array([stamp for stamp in self.stamps if stamp >= 0])
        return (shown - shown[0]) * float(self.tick)

    def write(self, path):
        with av.open(str(path), "w", container_options=self.muxer) as container:
            packets = _sound_and_cover(container) if self.cover else []
            stream = container.add_stream(self.codec, rate=25)
            encoder = self._set_up(stream.codec_context, self._frame(0))
            if self.turn or self.mirror:
                stream.set_display_rotation(90 * self.turn, hflip=self.mirror)
            container.start_encoding()
            hidden = sum(stamp < 0 for stamp in self.stamps)
            own = []
            for number, stamp in enumerate(self.stamps, -hidden):
                frame = self._frame(number)
                if number == self.halved_from:
                    own += encoder.encode(None)
                    encoder = self._set_up(av.CodecContext.create(self.codec, "w"), frame)
                frame.pts, frame.time_base = stamp, self.tick
                own += encoder.encode(frame)
            for packet in own + encoder.encode(None):
                packet.stream, packet.duration = stream, 1
                packets.append(packet)
            container.mux(packets)
        return path

    def _frame(self, number):
        picture = numbered_picture(number % 2**15, self.size)
        picture = np.rot90(picture[:, ::-1] if self.mirror else picture, -self.turn)
        frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
        shrink = 2 if self.halved_from is not None and number >= self.halved_from else 1
        return av.video.reformatter.VideoReformatter().reformat(
            frame,
            round(frame.width / self.aspect / shrink),
            frame.height // shrink,
            self.pixels,
            dst_colorspace=self.matrix,
            dst_color_range="JPEG" if self.full_range else "MPEG",
            threads=1,
        )

    def _set_up(self, encoder, frame):
        encoder.width, encoder.height, encoder.pix_fmt = frame.width, frame.height, self.pixels
        encoder.colorspace, encoder.color_range = frame.colorspace, frame.color_range
        encoder.time_base, encoder.sample_aspect_ratio = self.tick, self.aspect
        encoder.options, encoder.thread_count = dict(self.options), 1
        return encoder


def _sound_and_cover(container):
    sound = container.add_stream("aac", rate=8000, layout="mono")
    silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
    silence.sample_rate, silence.pts = 8000, 0
    cover = container.add_stream("png", width=400, height=400, pix_fmt="rgb24")
    cover.disposition = av.stream.Disposition.attached_pic
    art = av.VideoFrame.from_ndarray(np.zeros((400, 400, 3), np.uint8), "rgb24")
    return [*cover.encode(art), *cover.encode(None), *sound.encode(silence), *sound.encode(None)]


MPEG = {"g": "9", "bf": "2", "b": "900k"}
VPX = {"g": "12", "b": "300k", "cpu-used": "8"}
AWKWARD = {
    "variable rate.mp4": Recipe(
        tuple(np.cumsum([0] + [40] * 15 + [250] * 9 + [11] * 15).tolist()), Fraction(1, 1000)
    ),
    "open groups.mp4": Recipe(options={"x264-params": B_FRAMES + ":open-gop=1"}),
    "gradual refresh.mp4": Recipe(options={"x264-params": "keyint=10:intra-refresh=1"}),
    "trimmed.mp4": Recipe(tuple(range(-7, 33))),
    "fragments.mp4": Recipe(muxer={"movflags": "frag_keyframe+empty_moov"}),
    "late start.ts": Recipe(tuple(range(500, 540))),
    "no container.h264": Recipe(),
    "skipped frames.avi": Recipe(
        tuple(n for n in range(48) if n % 6 != 2), codec="mpeg4", options=MPEG | {"bf": "0"}
    ),
    "b frames.avi": Recipe(codec="mpeg4", options=MPEG),
    "quarter turn.mov": Recipe(size=(80, 120), turn=-1),
    "three quarters.mov": Recipe(size=(80, 120), turn=1),
    "upside down.mov": Recipe(turn=2),
    "mirrored.mov": Recipe(size=(80, 120), turn=1, mirror=True),
    "wide pixels.mp4": Recipe(aspect=Fraction(3, 2)),
    "odd size.webm": Recipe(size=(121, 79), codec="libvpx-vp9", options=VPX),
    "ten bits.mp4": Recipe(
        codec="libx265",
        options={"x265-params": "keyint=12:log-level=error:pools=none", "preset": "ultrafast"},
        pixels="yuv420p10le",
    ),
    "interlaced.mpg": Recipe(codec="mpeg2video", options=MPEG | {"flags": "+ildct+ilme"}),
    "shrinks.webm": Recipe(codec="libvpx", options=VPX, halved_from=17),
    "cover.mp4": Recipe(cover=True),
    "high definition colours.mkv": Recipe(matrix="ITU709"),
    "full range.mp4": Recipe(full_range=True),
}
