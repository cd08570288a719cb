"""The frame index: what one full decode learned about a video."""

from __future__ import annotations

import io
from dataclasses import dataclass, field, fields

import numpy as np
from numpy.typing import NDArray

DEFAULT_FPS = 25.0  # For images and single frames, which have no rate of their own.


def _no_numbers() -> NDArray[np.int64]:
    return np.zeros(0, np.int64)


@dataclass(frozen=True, eq=False)
class FrameIndex:
    """Sizes are those of the upright picture with square pixels."""

    width: int
    height: int
    times: NDArray[np.float64]  # Seconds after frame 0, strictly rising.
    is_stills: bool = False
    # To stand a stored picture upright: swap its axes, then mirror it.
    transpose: bool = False
    flip_x: bool = False
    flip_y: bool = False
    # To seek: the key frames' numbers and time stamps, and a checksum of every frame.
    key_frames: NDArray[np.int64] = field(default_factory=_no_numbers)
    key_stamps: NDArray[np.int64] = field(default_factory=_no_numbers)
    checksums: NDArray[np.int64] = field(default_factory=_no_numbers)

    @property
    def frame_count(self) -> int:
        return len(self.times)

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    @property
    def fps(self) -> float:
        """The mean rate. It is for display: a frame's time comes from `times`."""
        gaps = self.frame_count - 1
        return gaps / float(self.times[-1]) if gaps else DEFAULT_FPS

    @property
    def duration(self) -> float:
        return self.frame_count / self.fps

    @property
    def has_steady_rate(self) -> bool:
        """Whether each frame's time x `fps` rounds to its number."""
        return bool((abs(self.times * self.fps - np.arange(self.frame_count)) < 0.5).all())

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        np.savez_compressed(buffer, **{f.name: getattr(self, f.name) for f in fields(self)})
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> FrameIndex:
        with np.load(io.BytesIO(data)) as stored:
            return cls(**{key: v if v.ndim else v.item() for key, v in stored.items()})
