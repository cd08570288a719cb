"""The real clips as a run's data, and long videos made by joining them."""

import csv
import hashlib
from contextlib import AbstractContextManager
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from PIL import Image

from annotator_app.core.geometry import RunLengths, mask_bounds
from annotator_app.core.labels import ActionSpan, Boxes, Labelling, Outline, Track
from annotator_app.core.segmentation.dataset import Clip, label_facts
from annotator_app.core.taxonomy import A2D, NONE
from annotator_app.core.video import FrameIndex, Reader, open_reader, open_video, probe, write_clip
from benchmarks.report import CACHE, real_data

LABELLED_FRAMES = 5


class RealClips:
    """A `dataset.Source`. Only LABELLED_FRAMES evenly spaced masks of a clip are used."""

    taxonomy = A2D

    def __init__(self) -> None:
        self.folder = real_data() / "clips"
        with (self.folder / "labels.csv").open() as table:
            self._rows = list(csv.DictReader(table))
        self._files: dict[int, tuple[Path, FrameIndex]] = {}
        self._labellings: dict[int, Labelling] = {}

    def names(self, split: str) -> list[str]:
        return sorted({row["video"] for row in self._rows if row["split"] == split})

    def reader(self, clip: Clip) -> AbstractContextManager[Reader]:
        return open_reader(*self._files[clip.id])

    def labelling(self, clip: Clip) -> Labelling:
        return self._labellings[clip.id]

    def path(self, name: str) -> Path:
        return self.folder / "videos" / f"{name}.mp4"

    def mask(self, name: str, frame: int) -> np.ndarray:
        return np.asarray(Image.open(self.folder / "masks" / name / f"{frame:05d}.png"))

    def length(self, name: str) -> int:
        return len(list((self.folder / "masks" / name).glob("*.png")))

    def short(self, name: str, split: str) -> Clip:
        count = self.length(name)
        frames = [k * count // (LABELLED_FRAMES + 1) for k in range(1, LABELLED_FRAMES + 1)]
        masks = {frame: self.mask(name, frame) for frame in frames}
        tracks = []
        for instance, actor, action in self._actors(name):
            seen = {frame: mask == instance for frame, mask in masks.items()}
            outlines = [Outline(n, mask=RunLengths.encode(m)) for n, m in seen.items() if m.any()]
            tracks.append(Track(instance, actor, [ActionSpan(0, count - 1, action)], outlines))
        return self._add(self.path(name), split, Labelling(tracks, frames))

    def joined(self, names: list[str], frame_count: int, split: str) -> Clip:
        """The clips end to end, over and over, with a box around each mask."""
        every = [(name, frame) for name in names for frame in range(self.length(name))]
        shown = list(islice(cycle(every), frame_count))
        path = CACHE / "crf" / f"joined-{split}-{len(names)}-{frame_count}.mp4"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            pictures = (picture for name in cycle(names) for picture in self._pictures(name))
            write_clip(path.with_suffix(".part"), islice(pictures, frame_count), fps=24)
            path.with_suffix(".part").replace(path)
        tracks: list[Track] = []
        for start, name in ((n, name) for n, (name, frame) in enumerate(shown) if frame == 0):
            masks = [self.mask(name, n) for n in range(min(self.length(name), frame_count - start))]
            for instance, actor, action in self._actors(name):
                span = ActionSpan(start, start + len(masks) - 1, action)
                boxes = _boxes([mask == instance for mask in masks], start, frame_count)
                tracks.append(Track(len(tracks) + 1, actor, [span], boxes=boxes))
        return self._add(path, split, Labelling(tracks))

    def _pictures(self, name: str) -> list[np.ndarray]:
        with open_video(self.path(name)) as reader:
            return list(reader.frames())

    def _actors(self, name: str) -> list[tuple[int, str, str]]:
        rows = (row for row in self._rows if row["video"] == name)
        return [(int(row["instance"]), row["actor"], row["action"]) for row in rows]

    def _add(self, path: Path, split: str, labelling: Labelling) -> Clip:
        number, index = len(self._files) + 1, probe(path)
        self._files[number], self._labellings[number] = (path, index), labelling
        facts = label_facts(labelling, A2D, index.frame_count)
        primary = next((pair for pair in facts["pairs"] if pair[1] != NONE), None)
        content = hashlib.sha256(path.read_bytes()).hexdigest()
        size = index.width, index.height, index.frame_count
        return Clip(number, path.stem, content, *size, split, content, primary, **facts)


def _boxes(masks: list[np.ndarray], start: int, frame_count: int) -> Boxes:
    """A box for each mask; the track is outside wherever one is empty, and after the last."""
    bounds = [*map(mask_bounds, masks), None][: frame_count - start]
    xyxy = [(0, 0, 1, 1) if box is None else box for box in bounds]
    outside = [box is None for box in bounds]
    return Boxes.of(start + np.arange(len(bounds)), np.array(xyxy), outside=outside)
