"""The real clips with a true mask on every frame, which simulated annotators copy from."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from annotator_app.core.assist.passes import Pictures
from annotator_app.core.video import open_video
from benchmarks.report import real_data


@dataclass(frozen=True)
class Clip:
    name: str
    path: Path
    pictures: list[np.ndarray]
    instances: np.ndarray  # (frames, height, width); 0 is the background

    @property
    def size(self) -> tuple[int, int]:
        return self.instances.shape[2], self.instances.shape[1]

    def frames(self) -> Pictures:
        return Pictures(self.pictures.__getitem__, len(self.pictures), self.size)

    def actors(self) -> Iterator[tuple[str, np.ndarray]]:
        """Each actor's name, and its masks."""
        for number in range(1, self.instances.max() + 1):
            yield f"{self.name} {number}", self.instances == number


def clips(split: str, only: str = "") -> Iterator[Clip]:
    folder = real_data() / "clips"
    with (folder / "labels.csv").open() as table:
        names = dict.fromkeys(
            row["video"] for row in csv.DictReader(table) if row["split"] == split
        )
    for name in [only] if only else names:
        path = folder / "videos" / f"{name}.mp4"
        with open_video(path) as reader:
            pictures = list(reader.frames())
        masks = sorted((folder / "masks" / name).glob("*.png"))
        yield Clip(name, path, pictures, np.array([Image.open(mask) for mask in masks]))
