"""How finely a video is looked at."""

from dataclasses import astuple, dataclass
from itertools import pairwise

FORMAT = 1  # Raise it when the features change, so that cached ones are not used.
PIXELS = 568 * 320  # Every video is scaled to about this area.
SUPERVOXELS = 400  # Touching each frame.
CHUNK_FRAMES = 120  # Times SUPERVOXELS, this must fit the 16 bits of a stored supervoxel number.


@dataclass(frozen=True)
class Sampling:
    """Strides, in frames and in pixels of the scaled video."""

    frame_stride: int = 2  # between the frames that feed the histograms
    pixel_stride: int = 4  # between samples of colour, flow and textons
    sift_stride: int = 8
    trajectory_stride: int = 12  # between the starts of trajectories
    trajectory_interval: int = 4  # frames between those starts

    def doubled(self) -> "Sampling":
        """Twice as dense along every axis."""
        return Sampling(*(max(stride // 2, 1) for stride in astuple(self)))

    @property
    def key(self) -> str:
        return "-".join(map(str, (FORMAT, *astuple(self))))


def working_size(width: int, height: int) -> tuple[int, int]:
    """The size at which a video is segmented: at most doubled, even, and 64 a side or more."""
    scale = min((PIXELS / (width * height)) ** 0.5, 2)
    return max(2 * round(width * scale / 2), 64), max(2 * round(height * scale / 2), 64)


def chunk_ranges(frame_count: int) -> list[range]:
    """Nearly equal stretches of frames. Each is described alone, so memory stays bounded."""
    count = -(-frame_count // CHUNK_FRAMES)
    return [range(a, b) for a, b in pairwise(k * frame_count // count for k in range(count + 1))]
