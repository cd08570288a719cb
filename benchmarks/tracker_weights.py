"""Fit the flow follower's weights on the train clips, and print them for core/assist/weights.py.

Each round follows the actors with the weights of the round before, so that the weights are fitted
to the very mistakes that they lead to.
"""

from collections.abc import Iterator

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression

from annotator_app.core.assist.cues import Evidence
from annotator_app.core.assist.passes import BOX_SIDE, Key, Pictures, flow_follower
from annotator_app.core.assist.seed import Seeder
from annotator_app.core.assist.weights import SEED, STEP
from annotator_app.core.assist.window import Window
from annotator_app.core.geometry import mask_bounds
from benchmarks.masked_clips import clips

ROUNDS, STEPS, PIXELS = 3, 14, 150
STRUNG = ("kite", "paragliding")  # their true masks hold lines that are thinner than a pixel
RANDOM = np.random.default_rng(0)


def rows(evidence: Evidence, window: Window, mask: np.ndarray, where: np.ndarray) -> Iterator[dict]:
    """Some pixels' evidence, truth and importance. Limbs matter most: they set the box."""
    truth = window.cut(mask.astype(np.float32)) > 0.5
    carried = evidence.get("carried", truth)
    if where.any() and np.minimum(carried, truth).sum() > 0.35 * np.maximum(carried, truth).sum():
        x, y, width, height = cv2.boundingRect(truth.view(np.uint8))
        importance = np.where(truth, 2.5, 1)
        importance[y + height // 6 : y + height * 5 // 6, x + width // 6 : x + width * 5 // 6] = 1
        chosen = RANDOM.choice(np.flatnonzero(where), PIXELS)
        columns = evidence | {"truth": truth, "importance": importance}
        yield {name: values.ravel()[chosen] for name, values in columns.items()}


def sample(pictures: Pictures, masks: np.ndarray, frames: range, seeds: list, steps: list) -> None:
    first, box = frames[0], mask_bounds(masks[frames[0]])
    if box is None:
        return
    seeder = Seeder(pictures.frame(first), pictures.neighbours(first), box, BOX_SIDE)
    for guess in (seeder.inside * np.exp(-seeder.radius), seeder.mask()):
        evidence = seeder.evidence(guess, seeder.outside + 0.5 * seeder.inside * (1 - guess) ** 2)
        seeds += rows(evidence, seeder.window, masks[first], seeder.inside > 0)
    follower = flow_follower(pictures, Key(first, box))
    for frame in frames[1:]:
        look = follower.look(pictures.frame(frame))
        near = (look.evidence["distance from mask"] < 5) & (look.seen > 0)
        steps += rows(look.evidence, look.window, masks[frame], near)
        follower.step(pictures.frame(frame))


def fit(samples: list[dict], weights: dict[str, float]) -> None:
    columns = {name: np.concatenate([sample[name] for sample in samples]) for name in samples[0]}
    model = LogisticRegression(C=0.05, fit_intercept=False, solver="newton-cholesky")
    table = np.column_stack([columns[name] for name in weights])
    model.fit(table, columns["truth"], columns["importance"])
    weights.update(zip(weights, model.coef_[0].astype(float).round(2).tolist(), strict=True))


def main() -> None:
    seeds: list[dict] = []
    steps: list[dict] = []
    for offset in range(1, 3 * ROUNDS, 3):
        for clip in (clip for clip in clips("train") if not clip.name.startswith(STRUNG)):
            count = len(clip.pictures)
            for _, masks in clip.actors():
                for start in (offset, count // 2 + offset):
                    ahead = range(start, start + STEPS)
                    for frames in (ahead, range(count - 1 - start, count - 1 - ahead.stop, -1)):
                        sample(clip.frames(), masks, frames, seeds, steps)
        fit(seeds, SEED)
        fit(steps, STEP)
    print(f"{SEED = }\n{STEP = }")


if __name__ == "__main__":
    main()
