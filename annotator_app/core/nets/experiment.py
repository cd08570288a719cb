"""Put a run's clips to a model. No learner scores a clip whose source group it has trained on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from annotator_app.core.errors import InputError
from annotator_app.core.nets.catalogue import Learner, Namer, Scorer
from annotator_app.core.nets.clips import Clip, Material, augmented

COPIES = 11  # Augmented copies of each positive,
MOST_COPIES = 1_000  # and of all of them together.

Progress = Callable[[float, str], None]
Judge = Callable[[Clip, list[np.ndarray]], np.ndarray]  # Scores for reductions of a root.


@dataclass(eq=False)
class Answers:
    """For each clip, NaN where it was not scored."""

    scores: np.ndarray  # Of the class that it is asked about.
    named: np.ndarray | None = None  # Of every class.
    given_split: np.ndarray | None = None  # By a learner trained on the examples' own train side.
    judge: Judge | None = None

    @classmethod
    def from_names(
        cls, material: Material, named: np.ndarray, judge: Judge | None = None
    ) -> "Answers":
        asked = [material.classes.index(clip.asked) for clip in material.clips]
        return cls(named[np.arange(len(asked)), asked], named, judge=judge)


def ask_namer(namer: Namer, material: Material, progress: Progress) -> Answers:
    classes, clips = material.classes, material.clips

    def name(frames: list[np.ndarray]) -> np.ndarray:
        named = np.asarray(namer([clip.copy() for clip in frames], list(classes)), float)
        if named.shape != (len(frames), len(classes)) or not ((named >= 0) & (named <= 1)).all():
            raise InputError(
                "The model must give a probability from 0 to 1 for each clip and class: "
                f"an array of shape {(len(frames), len(classes))}. Its shape was {named.shape}."
            )
        return named

    named = np.full((len(clips), len(classes)), np.nan)
    wanted = np.flatnonzero(~material.having("root"))
    for start in range(0, len(wanted), 8):
        progress(start / len(wanted), f"Scoring clip {start + 1:,} of {len(wanted):,}")
        batch = wanted[start : start + 8]
        named[batch] = name([clips[n].frames for n in batch])
    return Answers.from_names(
        material, named, lambda root, frames: name(frames)[:, classes.index(root.asked)]
    )


def train_learner(learner: Learner, material: Material, seed: int, progress: Progress) -> Answers:
    """Cross-validation over source groups; then once more on the examples' own split, if any."""
    clips, rng = material.clips, np.random.default_rng(seed)
    positive, negative = material.having("positive"), material.having("negative")
    asked = np.array([clip.asked == material.target for clip in clips])
    asked &= ~material.having("full", "root")
    folds, sides = (np.array([getattr(c, name) for c in clips]) for name in ("fold", "side"))

    copies = min(COPIES, MOST_COPIES // int(positive.sum()))
    originals = np.flatnonzero(positive).repeat(copies)
    frames = {int(n): clips[n].frames for n in np.flatnonzero(asked)}
    frames |= {len(clips) + k: augmented(clips[n].frames, rng) for k, n in enumerate(originals)}
    described = dict(zip(frames, _described(learner, list(frames.values()), progress), strict=True))
    origin = np.concatenate([np.arange(len(clips)), originals])

    def fit(train: np.ndarray) -> Scorer:
        used = np.flatnonzero(train[origin])
        return learner.fit([described[int(n)] for n in used], positive[origin[used]], seed)

    def score(scorer: Scorer, test: np.ndarray, into: np.ndarray) -> None:
        for batch in np.array_split(np.flatnonzero(test), test.sum() // 256 + 1):
            into[batch] = scorer([described[int(n)] for n in batch])

    answers, scorers = Answers(np.full(len(clips), np.nan)), []
    for fold in range(count := folds.max() + 1):
        progress(0.6 + 0.4 * fold / (count + 1), f"Training fold {fold + 1} of {count}")
        scorers.append(fit((positive | negative) & (folds != fold)))
        score(scorers[-1], asked & (folds == fold), answers.scores)
    if (positive & (sides == "test")).any():
        progress(0.6 + 0.4 * count / (count + 1), "Training on the examples' own split")
        answers.given_split = np.full(len(clips), np.nan)
        scorer = fit(positive & (sides == "train") | negative & (folds != 0))
        score(scorer, positive & (sides == "test") | negative & (folds == 0), answers.given_split)
    answers.judge = lambda root, frames: scorers[root.fold](learner.describe(frames))
    return answers


def _described(learner: Learner, clips: Sequence[np.ndarray], progress: Progress) -> list[Any]:
    described: list[Any] = []
    for start in range(0, len(clips), 64):
        progress(0.6 * start / len(clips), f"Describing clip {start + 1:,} of {len(clips):,}")
        described += learner.describe(clips[start : start + 64])
    return described
