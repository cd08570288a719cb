"""A pass is one run of a follower from a key frame, forwards or backwards. Passes are cached.

A pass depends on its own key frame alone. So when a person corrects a frame, the passes from the
key frames on either side are still good, and only the two from the new one are made.
"""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

import numpy as np

from annotator_app.core.assist.follower import Follower
from annotator_app.core.assist.seed import NEIGHBOURS, Seeder
from annotator_app.core.assist.sighting import Sighting
from annotator_app.core.assist.window import Window
from annotator_app.core.geometry import Mask
from annotator_app.core.video import Reader

BOX_SIDE = 112  # the window's side when a box is followed
OUTLINE_SIDE = 176
LONGEST_SIDE = 1280  # larger videos are tracked at this size
RUN = 24  # frames decoded in one go, since decoding backwards is slow
PICTURE_BYTES = 256 * 2**20
KEPT_SIGHTINGS = 2000
KEPT_PASSES = 32


@dataclass(frozen=True)
class Pictures:
    """A video's frames in any order, at the size at which they are tracked."""

    frame: Callable[[int], np.ndarray]
    count: int
    size: tuple[int, int]
    name: Hashable = None  # tells one video's cached passes from another's

    @classmethod
    def of(cls, reader: Reader, name: Hashable = None) -> "Pictures":
        index = reader.index
        zoom = min(LONGEST_SIDE / max(index.width, index.height), 1)
        size = max(round(index.width * zoom), 1), max(round(index.height * zoom), 1)

        @lru_cache(maxsize=max(PICTURE_BYTES // (3 * RUN * size[0] * size[1]), 2))
        def run(start: int) -> list[np.ndarray]:
            return list(reader.frames(start, min(start + RUN, index.frame_count), size=size))

        return cls(lambda n: run(n - n % RUN)[n % RUN], index.frame_count, size, name)

    def neighbours(self, frame: int) -> list[np.ndarray]:
        return [self.frame(frame + n) for n in NEIGHBOURS if 0 <= frame + n < self.count]


@dataclass(frozen=True)
class Key:
    """Where a pass starts, in the pictures' pixels. Without a mask, one is found in the box."""

    frame: int
    box: np.ndarray
    mask: Mask | None = None


class Follows(Protocol):
    """It has seen the key frame, and is then shown each frame in turn."""

    first: Sighting

    def step(self, picture: np.ndarray) -> Sighting: ...


Follow = Callable[[Pictures, Key], Follows]


def flow_follower(pictures: Pictures, key: Key) -> Follower:
    """The follower that needs no model."""
    picture = pictures.frame(key.frame)
    if key.mask is None:
        seeder = Seeder(picture, pictures.neighbours(key.frame), key.box, BOX_SIDE)
        return Follower(picture, key.box, seeder.window, seeder.mask(), BOX_SIDE)
    window = Window.around(key.box, OUTLINE_SIDE)
    mask = window.cut(key.mask.astype(np.float32)) * window.seen_of(picture)
    return Follower(picture, key.box, window, mask, OUTLINE_SIDE)


class Passes:
    """The most recently used passes. One that is asked to go further carries on where it was."""

    def __init__(self, follow: Follow = flow_follower) -> None:
        self._follow = follow
        self._kept: OrderedDict[Hashable, tuple[Follows, list[Sighting]]] = OrderedDict()

    def run(self, pictures: Pictures, key: Key, direction: int, steps: int) -> list[Sighting]:
        """The sightings on the key frame and on the `steps` frames after it."""
        shape = None if key.mask is None else hash(np.packbits(key.mask).tobytes())
        name = (pictures.name, key.frame, direction, key.box.tobytes(), shape)
        # Taken out while it grows, so that a failure half way through a step leaves no trace.
        kept = self._kept.pop(name, None)
        follower, sightings = kept or self._begin(pictures, key)
        while len(sightings) <= steps:
            sightings.append(follower.step(pictures.frame(key.frame + direction * len(sightings))))
        self._make_room()
        self._kept[name] = follower, sightings
        return sightings[: steps + 1]

    def _begin(self, pictures: Pictures, key: Key) -> tuple[Follows, list[Sighting]]:
        follower = self._follow(pictures, key)
        return follower, [follower.first]

    def _make_room(self) -> None:
        while (
            len(self._kept) >= KEPT_PASSES
            or sum(len(sightings) for _, sightings in self._kept.values()) > KEPT_SIGHTINGS
        ):
            self._kept.popitem(last=False)
