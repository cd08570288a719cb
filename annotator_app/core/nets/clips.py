"""Everything that a model is shown in one run, and how the clips are made and split."""

import io
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from PIL import Image

from annotator_app.core.errors import InputError, LimitError
from annotator_app.core.formats.sources import Source
from annotator_app.core.reduction import cut_root
from annotator_app.core.results.published import grey_frames

FOLDS = 5
MOST_EXAMPLES = 2_000
WIDEST_SQUARE = 0.6  # Of a frame's shorter side. The published squares reach about this.


@dataclass(eq=False)
class Clip:
    """`role` is full, stimulus or root in a family; or positive, negative or supplied in test 2.

    `asked` is the class whose score is wanted. Clips of a `group` come from the same footage.
    """

    id: str
    role: str
    asked: str
    group: str
    label: str
    frames: np.ndarray
    side: str = ""  # train or test, in a split that came with the examples
    fold: int = 0


@dataclass(eq=False)
class Material:
    """A family has a name, a `full` clip's id or None, and `members` by role: [id, rate, mark]."""

    classes: list[str]
    target: str
    clips: list[Clip] = field(default_factory=list)
    families: list[dict[str, Any]] = field(default_factory=list)
    roots: dict[str, int] = field(default_factory=dict)  # From a root's clip to its search.

    def having(self, *roles: str) -> np.ndarray:
        return np.array([clip.role in roles for clip in self.clips], bool)

    def to_bytes(self) -> bytes:
        clips = [vars(clip) | {"frames": clip.frames.shape} for clip in self.clips]
        pixels = np.concatenate([clip.frames.ravel() for clip in self.clips])
        np.savez(
            out := io.BytesIO(),
            notes=json.dumps(vars(self) | {"clips": clips}).encode(),
            pixels=pixels,
        )
        return out.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        stored = np.load(io.BytesIO(data))
        notes = json.loads(stored["notes"].item())
        ends = np.cumsum([np.prod(clip["frames"]) for clip in notes["clips"]])
        clips = [
            Clip(**clip | {"frames": pixels.reshape(clip["frames"])})
            for clip, pixels in zip(notes["clips"], np.split(stored["pixels"], ends), strict=False)
        ]
        return cls(**notes | {"clips": clips})


def named_group(name: str) -> str | None:
    """UCF101 cuts the clips v_Rowing_g10_c01, c02... from one video: their group is Rowing_g10."""
    match = re.search(r"v_([a-z]+_g\d+)_c\d+", name, re.IGNORECASE)
    return match[1].lower() if match else None


def read_examples(source: Source) -> Iterator[tuple[str, str, np.ndarray]]:
    """Each GIF's name, side and frames. Where there are train and test folders, only they count."""
    sides = {
        file: next((p.lower() for p in file.path.parts[::-1] if p.lower() in ("train", "test")), "")
        for file in source.ending(".gif")
    }
    if {"train", "test"} <= {*sides.values()}:
        sides = {file: side for file, side in sides.items() if side}
    else:
        sides = dict.fromkeys(sides, "")
    if not sides:
        raise InputError("Examples are GIF files, in a folder or a zip, and there are none.")
    if len(sides) > MOST_EXAMPLES:
        raise LimitError(f"A run takes at most {MOST_EXAMPLES:,} examples of each kind.")
    for file, side in sides.items():
        try:
            yield file.path.stem, side, np.stack(list(grey_frames(file)))
        except ValueError as error:
            raise InputError(f"{error}.") from error


def cut_like(
    model: np.ndarray, pictures: Sequence[np.ndarray], rng: np.random.Generator
) -> np.ndarray:
    """A random square of random pictures, with the size, length and colour of the clip `model`."""
    count, side = model.shape[:2]
    height, width = pictures[0].shape[:2]
    least = min(side, height, width)
    most = max(least, WIDEST_SQUARE * min(height, width))
    extent = round(float(np.exp(rng.uniform(np.log(least), np.log(most)))))
    x, y = rng.integers(width - extent + 1), rng.integers(height - extent + 1)
    chosen = np.sort(rng.choice(len(pictures), count, replace=count > len(pictures)))
    return cut_root([pictures[n] for n in chosen], int(x), int(y), extent, side, model.ndim == 3)


def assign_folds(clips: Sequence[Clip]) -> None:
    """Deal whole groups, largest first, to the emptiest fold: positives, negatives, the rest."""
    sizes = [Counter(c.group for c in clips if c.role == role) for role in ("positive", "negative")]
    count = max(min(FOLDS, *map(len, sizes)), 1)
    folds: dict[str, int] = {}
    for groups in (*sizes, Counter(clip.group for clip in clips)):
        loads = [0] * count
        for group, size in groups.most_common():
            loads[folds.setdefault(group, loads.index(min(loads)))] += size
    for clip in clips:
        clip.fold = folds[clip.group]


def augmented(frames: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Mirrored, played backwards and lit anew, at random. Never cropped: test 3 measures that."""
    frames = frames[:: rng.choice([-1, 1]), :, :: rng.choice([-1, 1])]
    light = 255 * (frames / 255) ** np.exp(rng.uniform(-0.4, 0.4))
    light = (light - light.mean()) * rng.uniform(0.6, 1.2) + light.mean() + rng.uniform(-20, 20)
    return light.clip(0, 255).round().astype(np.uint8)


def grey_square(frames: np.ndarray, side: int) -> np.ndarray:
    pictures = (Image.fromarray(frame).convert("L") for frame in frames)
    return np.array([p.resize((side, side), Image.Resampling.BICUBIC) for p in pictures])
