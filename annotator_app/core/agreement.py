"""How closely two labellings of one video agree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from annotator_app.core.geometry import box_iou, mask_iou
from annotator_app.core.labels import Labelling, Outline
from annotator_app.core.labels.checks import Extent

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
    """Who is in view on each frame. An outline goes before a box of the same track."""
    found: dict[int, list[Sighting]] = {frame: [] for frame in frames}
    for track in labelling.tracks:
        outlines = {outline.frame: outline for outline in track.outlines_at(frames)}
        seen = track.boxes.at(frames)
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
    if frames is None:
        frames = frames_of_interest([first, second], video, MAX_FRAMES)
    ours, theirs = sightings(first, frames), sightings(second, frames)
    pairs: list[tuple[float, bool]] = []
    shapes = 0
    for frame in frames:
        a, b = ours[frame], theirs[frame]
        shapes += len(a) + len(b)
        overlaps = _overlaps(a, b, video)
        for i, j in best_pairs(overlaps, SAME_ACTOR_IOU):
            same = (a[i].actor, a[i].action) == (b[j].actor, b[j].action)
            pairs.append((float(overlaps[i, j]), same))
    if not (actors := shapes - len(pairs)):
        return Agreement(1, 1, 1)
    return Agreement(
        overlap=sum(iou for iou, _ in pairs) / actors,
        labels=sum(same for _, same in pairs) / max(len(pairs), 1),
        score=sum(iou for iou, same in pairs if same) / actors,
    )


def _overlaps(first: list[Sighting], second: list[Sighting], video: Extent) -> NDArray[np.float64]:
    a, b = (np.reshape([seen.box for seen in side], (-1, 4)) for side in (first, second))
    overlaps = box_iou(a[:, None], b[None])
    for i, j in np.argwhere(overlaps > 0):
        if (ours := first[i].outline) and (theirs := second[j].outline):
            size = video.width, video.height
            overlaps[i, j] = mask_iou(ours.to_mask(*size), theirs.to_mask(*size))
    return overlaps
