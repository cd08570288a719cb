"""What every kind of video offers: its frames, by number."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import Self

import numpy as np
from numpy.typing import NDArray

from annotator_app.core.video.index import FrameIndex

Picture = NDArray[np.uint8]  # (height, width, 3), RGB.
Size = tuple[int, int]  # (width, height).
Progress = Callable[[float], object]  # Told the share of the work that is done.


class Reader(ABC):
    """An open video, for one thread at a time. Reading forward is cheapest."""

    index: FrameIndex

    def frame(self, number: int, size: Size | None = None) -> Picture:
        """Frame `number`, at the video's own size unless another is given."""
        if not 0 <= number < self.index.frame_count:
            raise IndexError(f"Frame {number} is not in 0 to {self.index.frame_count - 1}.")
        return self._read(int(number), size or self.index.size)

    def frames(
        self, start: int = 0, stop: int | None = None, step: int = 1, size: Size | None = None
    ) -> Iterator[Picture]:
        """The frames of the slice `start:stop:step`."""
        return self.pick(range(self.index.frame_count)[start:stop:step], size)

    def pick(self, numbers: Iterable[int], size: Size | None = None) -> Iterator[Picture]:
        return (self.frame(number, size) for number in numbers)

    def effort(self, number: int) -> int:
        """How many pictures this reader would have to decode to reach a frame."""
        return 1

    @abstractmethod
    def _read(self, number: int, size: Size) -> Picture: ...

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
