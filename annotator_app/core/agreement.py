"""How closely two labellings of one video agree."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from annotator_app.core.geometry import box_iou
from annotator_app.core.labels import Labelling, Outline
from annotator_app.core.labels.checks import Extent
from annotator_app.core.labels.patches import Patch

MAX_FRAMES = 30  # Frames compared, evenly spread, when the caller names none.
SAME_ACTOR_IOU = 0.1  # Shapes that overlap less are taken to be of different actors.


@dataclass(frozen=True)
class Agreement:
    """Each figure is from 0 to 1. An actor that only one side has counts as an overlap of 0."""

    overlap: float  # Mean IoU over all actors.
    labels: float  # Of the actors that both have, the share with equal actor and action.
    score: float  # Mean IoU over all actors, counting 0 where the labels differ.


@dataclass(frozen=True)
class Sighting:
    """One actor on one frame."""

    track_id: int
    actor: str
    action: str | None
    box: NDArray[np.float64]
    outline: Outline | None


def sightings(labelling: Labelling, frames: Sequence[int]) -> dict[int, list[Sighting]]:
    """Who is in view on each frame. They must be in order. An outline goes before a box."""
    found: dict[int, list[Sighting]] = {frame: [] for frame in frames}
    for track in labelling.tracks:
        near = track.while_present(frames)
        outlines = {outline.frame: outline for outline in track.outlines_at(near)}
        seen = track.boxes.at(near)
        boxes = dict(zip(seen.frames.tolist(), seen.xyxy, strict=True))
        for frame, box in (
            boxes | {f: outline.bounds() for f, outline in outlines.items()}
        ).items():
            action = track.action_at(frame)
            found[frame].append(Sighting(track.id, track.actor, action, box, outlines.get(frame)))
    return found


def spread(frames: Sequence[int], most: int) -> list[int]:
    """At most so many of the frames, evenly picked."""
    picks = np.linspace(0, len(frames) - 1, min(most, len(frames))).round().astype(int)
    return [frames[index] for index in picks]


def frames_of_interest(labellings: Sequence[Labelling], video: Extent, most: int) -> list[int]:
    """The frames that all call complete; else that any does; else those with someone in view."""
    labelled = [set(labelling.labelled_frames) for labelling in labellings]
    if frames := set.intersection(*labelled) or set.union(*labelled):
        return spread(sorted(frames), most)
    in_view = np.zeros(video.frame_count, dtype=bool)
    for track in (track for labelling in labellings for track in labelling.tracks):
        for start, end in track.visible_ranges(video.frame_count):
            in_view[start : end + 1] = True
    return spread(np.flatnonzero(in_view).tolist(), most)


def best_pairs(overlaps: NDArray[np.float64], least: float) -> Iterator[tuple[int, int]]:
    """Pair rows with columns, each once, the greatest overlap first."""
    rows, columns = set[int](), set[int]()
    candidates = np.argwhere(overlaps >= least)
    for row, column in candidates[
        np.argsort(-overlaps[tuple(candidates.T)], kind="stable")
    ].tolist():
        if row not in rows and column not in columns:
            rows.add(row)
            columns.add(column)
            yield row, column


def agreement(
    first: Labelling, second: Labelling, video: Extent, frames: Sequence[int] | None = None
) -> Agreement:
    """Actors are paired frame by frame, by mask where both sides have one and else by box."""
    return agreements([first, second], video, frames)[0, 1]


def agreements(
    labellings: Sequence[Labelling], video: Extent, frames: Sequence[int] | None = None
) -> dict[tuple[int, int], Agreement]:
    """Of every two labellings, by their positions. Each outline becomes pixels only once."""
    tallies = {pair: _Tally() for pair in combinations(range(len(labellings)), 2)}
    compared: dict[int, list[tuple[int, int]]] = defaultdict(list)
    needed: list[set[int]] = [set() for _ in labellings]
    for a, b in tallies:
        for frame in frames or frames_of_interest(
            [labellings[a], labellings[b]], video, MAX_FRAMES
        ):
            compared[frame].append((a, b))
            needed[a].add(frame)
            needed[b].add(frame)
    seen = [sightings(work, sorted(own)) for work, own in zip(labellings, needed, strict=True)]
    for frame, pairs in sorted(compared.items()):
        pixels = cache(partial(Patch.of, video=video))
        for a, b in pairs:
            tallies[a, b].add(seen[a][frame], seen[b][frame], pixels)
    return {pair: tally.agreement() for pair, tally in tallies.items()}


@dataclass
class _Tally:
    """Two labellings' shapes so far, and for each pair of them its IoU and whether labels match."""

    shapes: int = 0
    pairs: list[tuple[float, bool]] = field(default_factory=list)

    def add(self, a: list[Sighting], b: list[Sighting], pixels: Callable[[Outline], Patch]) -> None:
        self.shapes += len(a) + len(b)
        first, second = (np.reshape([seen.box for seen in side], (-1, 4)) for side in (a, b))
        overlaps = box_iou(first[:, None], second[None])
        for i, j in np.argwhere(overlaps > 0).tolist():
            if (ours := a[i].outline) and (theirs := b[j].outline):
                overlaps[i, j] = pixels(ours).iou(pixels(theirs))
        for i, j in best_pairs(overlaps, SAME_ACTOR_IOU):
            same = (a[i].actor, a[i].action) == (b[j].actor, b[j].action)
            self.pairs.append((float(overlaps[i, j]), same))

    def agreement(self) -> Agreement:
        if not (actors := self.shapes - len(self.pairs)):
            return Agreement(1, 1, 1)
        return Agreement(
            overlap=sum(iou for iou, _ in self.pairs) / actors,
            labels=sum(same for _, same in self.pairs) / max(len(self.pairs), 1),
            score=sum(iou for iou, same in self.pairs if same) / actors,
        )
