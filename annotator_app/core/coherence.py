"""Point a reviewer at likely slips: an actor that vanishes, changes class or jumps."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from annotator_app.core.agreement import Sighting, sightings
from annotator_app.core.geometry import box_iou
from annotator_app.core.labels import Labelling, Track
from annotator_app.core.labels.checks import Extent
from annotator_app.core.taxonomy import Taxonomy

SAME_PLACE_IOU = 0.3
EDGE = 0.03  # An actor this near the border, as a share of the picture, may simply have left.
JUMP_SIZES = 1.0  # A jump is a move of more than this many of the actor's own diagonals,
JUMP_SIZES_PER_FRAME = 0.1  # plus this many for each frame that has passed.


@dataclass(frozen=True, order=True)
class Break:
    frame: int
    kind: str  # vanishes, changes_class, jumps or incomplete.
    track: int
    message: str


def find_breaks(labelling: Labelling, taxonomy: Taxonomy, video: Extent) -> list[Break]:
    """Hints, in frame order. Each may well be right in the video."""
    found = [
        Break(frame, "incomplete", 0, f"The frame is marked complete, but {gap}.")
        for frame, gap in labelling.gaps(labelling.labelled_frames, taxonomy).items()
    ]
    seen = sightings(labelling, labelling.labelled_frames)
    tracks = {track.id: track for track in labelling.tracks}
    for before, after in pairwise(labelling.labelled_frames):
        old, new = ({s.track_id for s in seen[frame]} for frame in (before, after))
        newcomers = [s for s in seen[after] if s.track_id not in old]
        for gone in (s for s in seen[before] if s.track_id not in new):
            found += _departure(gone, newcomers, tracks[gone.track_id], before, after, video)
    for track in labelling.tracks:
        found += _jumps(track)
    return sorted(found)


def _departure(
    gone: Sighting, newcomers: list[Sighting], track: Track, before: int, after: int, video: Extent
) -> Iterator[Break]:
    name = f"{gone.actor} {gone.track_id}"
    for heir in newcomers:
        if box_iou(gone.box, heir.box) >= SAME_PLACE_IOU:
            if heir.actor != gone.actor:
                message = f"{heir.actor} {heir.track_id} is where {name} was on frame {before}."
                yield Break(after, "changes_class", heir.track_id, message)
            return
    outside = [key.frame for key in track.outlines if key.outside]
    outside += track.boxes.frames[track.boxes.outside].tolist()
    share = gone.box / ([video.width, video.height] * 2)
    at_edge = share[:2].min() < EDGE or share[2:].max() > 1 - EDGE
    replaced = any(heir.actor == gone.actor for heir in newcomers)
    if not (at_edge or replaced or any(before < frame <= after for frame in outside)):
        message = f"{name} is in the middle of frame {before}, and missing here."
        yield Break(after, "vanishes", gone.track_id, message)


def _jumps(track: Track) -> Iterator[Break]:
    keys = sorted({*track.boxes.frames.tolist(), *(key.frame for key in track.outlines)})
    boxes = track.boxes_at(keys)
    centres = (boxes.xyxy[:, :2] + boxes.xyxy[:, 2:]) / 2
    sizes = np.hypot(*(boxes.xyxy[:, 2:] - boxes.xyxy[:, :2]).T)
    moved = np.hypot(*np.diff(centres, axis=0).T)
    allowed = (JUMP_SIZES + JUMP_SIZES_PER_FRAME * np.diff(boxes.frames)) * np.maximum(
        sizes[1:], sizes[:-1]
    )
    unbroken = np.diff(np.searchsorted(keys, boxes.frames)) == 1
    for index in np.flatnonzero((moved > allowed) & unbroken):
        before, after = boxes.frames[index : index + 2].tolist()
        message = f"{track.actor} {track.id} moves {moved[index]:.0f} px from frame {before}."
        yield Break(after, "jumps", track.id, message)
