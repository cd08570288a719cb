"""What a run learns from and is scored on."""

import hashlib
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self

from annotator_app.core.errors import InputError
from annotator_app.core.labels import Labelling
from annotator_app.core.labels.labelling import LONG_FRAMES
from annotator_app.core.segmentation.classes import Names
from annotator_app.core.segmentation.features.sampling import Sampling
from annotator_app.core.taxonomy import Taxonomy
from annotator_app.core.video import Reader

FOLDS = 3
MIN_TRAINING_VIDEOS = 2
MAX_SHORT_FRAMES = 1_200  # a short video is solved as one graph
MAX_CLASSES = 200  # pairs in use; time and memory grow with their number


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    long_frames: int = LONG_FRAMES  # a video with more frames than this is long
    dense: bool = False  # sample twice as densely
    unlabelled: bool = False  # also segment the videos that have no accepted annotation

    @property
    def sampling(self) -> Sampling:
        return Sampling().doubled() if self.dense else Sampling()


@dataclass(frozen=True)
class Clip:
    """A video as a run sees it. Plain values only, so that a run can record it."""

    id: int
    name: str
    content: str  # a hash of the file, which names its cached features
    width: int
    height: int
    frame_count: int
    split: str  # "train", "test", or "" for a video that is segmented but not scored
    group: str  # videos cut from one source share it, and stay in one fold
    primary: Names | None = None
    pairs: tuple[Names, ...] = ()  # every valid pair that it shows
    partial: bool = False  # some actor has no valid pair, so `pairs` is not all that it shows
    complete_frames: int = 0
    outlined: bool = False  # whether any complete frame shows an actor

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        primary = tuple(data["primary"]) if data["primary"] else None
        return replace(cls(**data), primary=primary, pairs=tuple(map(tuple, data["pairs"])))


def label_facts(labelling: Labelling, taxonomy: Taxonomy, frame_count: int) -> dict[str, Any]:
    """The fields of a `Clip` that come from its labels."""
    found = [(row.actor, row.action) for row in labelling.summary(frame_count)]
    pairs = tuple(names for names in found if taxonomy.pair(*names))
    frames = labelling.complete_frames(taxonomy)
    return {
        "pairs": pairs,
        "partial": len(pairs) < len(found) or not (pairs or frames),
        "complete_frames": len(frames),
        "outlined": any(labelling.instances(frame, taxonomy) for frame in frames),
    }


class Source(Protocol):
    """Where a clip's frames and labels come from. Called from several threads."""

    taxonomy: Taxonomy

    def reader(self, clip: Clip) -> AbstractContextManager[Reader]: ...

    def labelling(self, clip: Clip) -> Labelling: ...


class Plan:
    """Which video does what. The order is by name, so that equal data gives an equal run."""

    def __init__(self, clips: Iterable[Clip], settings: Settings) -> None:
        self.settings = settings
        self.clips = sorted(clips, key=lambda clip: (clip.name, clip.content))
        train = [clip for clip in self.clips if clip.split == "train"]
        self.train = [c for c in train if not self.is_long(c) and (c.pairs or c.complete_frames)]
        self.outputs = [clip for clip in self.clips if clip.split != "train"]
        any_long = any(map(self.is_long, self.outputs))
        self.validation = [c for c in train if any_long and self.is_long(c) and c.pairs]
        self.test = [clip for clip in self.outputs if clip.split == "test"]

    def is_long(self, clip: Clip) -> bool:
        return clip.frame_count > self.settings.long_frames

    @property
    def used(self) -> list[Clip]:
        return [*self.train, *self.validation, *self.outputs]

    def check(self) -> None:
        """Refuse data that cannot give a score, and say what it lacks."""
        require_enough(
            training=sum(clip.outlined for clip in self.train),
            long_training=sum(c.split == "train" and self.is_long(c) for c in self.clips),
            test=sum(bool(clip.pairs or clip.complete_frames) for clip in self.test),
            long_frames=self.settings.long_frames,
        )
        if (count := len({pair for clip in self.used for pair in clip.pairs})) > MAX_CLASSES:
            raise InputError(f"The baselines take at most {MAX_CLASSES} pairs; {count} are in use.")

    def folds(self) -> list[int]:
        """Each training video's fold. Groups stay whole, and each class is dealt round evenly."""
        place = _dealing_order(self.train, self.settings.seed)
        return [place[clip.group] % FOLDS for clip in self.train]


def _dealing_order(clips: list[Clip], seed: int) -> dict[str, int]:
    """Each group's place in a seeded shuffle that keeps the videos of one class together."""

    def key(clip: Clip) -> tuple[Names, bytes]:
        shuffled = hashlib.sha256(f"{seed} {clip.content}".encode()).digest()
        return clip.primary or (*clip.pairs, ("", ""))[0], shuffled

    groups = dict.fromkeys(clip.group for clip in sorted(clips, key=key))
    return {group: place for place, group in enumerate(groups)}


def own_split(clips: list[Clip], seed: int) -> list[Clip]:
    """For a project that has no split: about every fourth group of each class is a test group."""
    place = _dealing_order(clips, seed)
    return [replace(c, split="test" if place[c.group] % 4 == 2 else "train") for c in clips]


def require_enough(*, training: int, long_training: int, test: int, long_frames: int) -> None:
    """Raise an error that lists all that is missing, given the counts of usable videos."""
    missing = []
    if training < MIN_TRAINING_VIDEOS:
        missing.append(
            f"Training needs {MIN_TRAINING_VIDEOS} videos in the train split, each with an accepted"
            " annotation in which a labelled frame has its actors outlined and their actions set;"
            f" there {'is' if training == 1 else 'are'} {training}."
        )
        if long_training:
            missing.append(
                f"Videos of more than {long_frames} frames ({long_training} here) are not trained"
                " on: trim them into clips, or raise the limit for long videos."
            )
    if not test:
        missing.append(
            "Scoring needs a video in the test split with an accepted annotation; there is none."
        )
    if missing:
        raise InputError(" ".join(["This project is too small to train on.", *missing]))
