"""Simulated annotators: the reference with slips added. They measure nobody."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from annotator_app.core.labels import Labelling, Outline, Track
from annotator_app.core.taxonomy import Taxonomy

# For each annotator: how far the hand strays, as a share of the actor's size, and how often an
# action is mistaken. An actor is overlooked a third as often.
HABITS = ((0.01, 0.05), (0.02, 0.12), (0.035, 0.2))


def simulated_work(
    reference: Labelling, taxonomy: Taxonomy, number: int, video_id: int, frames: Iterable[int]
) -> Labelling:
    """Annotator `number`, from 1. A frame comes out the same whichever others are asked for."""
    (stray, mistakes), frames = HABITS[number - 1], list(frames)
    tracks = []
    for track in reference.tracks:
        seed = [number, video_id, track.id]
        rng = np.random.default_rng(seed)
        if rng.random() < mistakes / 3:
            continue
        choices = [pair.action for pair in taxonomy.pairs if pair.actor == track.actor]
        actions = [
            replace(span, action=str(rng.choice(choices)))
            if choices and rng.random() < mistakes
            else span
            for span in track.actions
        ]
        outlines = [_redrawn(outline, stray, seed) for outline in track.outlines_at(frames)]
        tracks.append(Track(track.id, track.actor, actions, outlines, track.boxes))
    return Labelling(tracks, frames)


def _redrawn(outline: Outline, stray: float, seed: list[int]) -> Outline:
    rng, reach = np.random.default_rng([*seed, outline.frame]), stray * outline.area() ** 0.5
    parts = outline.to_parts(max(reach, 0.5))
    return Outline(
        outline.frame, [[r + rng.normal(0, reach, r.shape) for r in part] for part in parts]
    )
