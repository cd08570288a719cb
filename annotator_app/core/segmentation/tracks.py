"""Label maps as tracks: exactly, for an export, or tidied, for a person to correct."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from annotator_app.core.geometry import RunLengths, box_iou, mask_bounds, trace
from annotator_app.core.labels import ActionSpan, Labelling, Outline, Track, frames_to_label
from annotator_app.core.labels.track import joined
from annotator_app.core.taxonomy import Pair

SPECK = 0.002  # of the frame: a smaller region is left out of a draft
TOLERANCE = 0.003  # of the frame's longer side: how far a draft's polygon may stray
LONG_STEP = 24  # frames between the key frames of a long video's draft
MOST_KEY_FRAMES = 100

Maps = Iterable[tuple[int, np.ndarray]]  # frame numbers, each with its pixels' pair ids


def as_masks(maps: Maps, pairs: Mapping[int, Pair], frame_count: int) -> Labelling:
    """A track for each pair, with its mask on each frame. Ids not in `pairs` are background."""
    tracks: dict[int, Track] = {}
    frames = []
    for frame, ids in maps:
        frames.append(frame)
        for pair_id in np.unique(ids[ids > 0]).tolist():
            if pair := pairs.get(pair_id):
                spans = [ActionSpan(0, frame_count - 1, pair.action)]
                track = tracks.setdefault(pair_id, Track(len(tracks) + 1, pair.actor, spans))
                mask = RunLengths.encode(ids == pair_id)
                track.outlines.append(Outline(frame, mask=mask, source="model"))
    return Labelling(list(tracks.values()), frames)


def draft_frames(frame_count: int, long: bool) -> list[int]:
    """The frames that a person would label."""
    step = max(LONG_STEP, -(-frame_count // MOST_KEY_FRAMES))
    return list(range(0, frame_count, step)) if long else frames_to_label(frame_count)


@dataclass(eq=False)
class _Region:
    """A connected piece of foreground, followed from one key frame to the next."""

    box: np.ndarray
    outlines: list[Outline] = field(default_factory=list)
    votes: list[Counter[Pair]] = field(default_factory=list)  # pixels, for each outline


def as_draft(maps: Maps, pairs: Mapping[int, Pair], frame_count: int, long: bool) -> Labelling:
    """A track of polygons for each region. No frame is marked complete: that is a person's word."""
    regions: list[_Region] = []
    live: list[_Region] = []
    for frame, ids in maps:
        waiting, live = live, []
        for mask in _pieces(np.isin(ids, list(pairs))):
            box, parts = mask_bounds(mask), trace(mask, max(TOLERANCE * max(ids.shape), 0.5))
            if box is None or not parts:
                continue
            if region := _nearest(waiting, box):
                waiting.remove(region)
            else:
                regions.append(region := _Region(box))
            found, pixels = np.unique(ids[mask], return_counts=True)
            region.box = box
            region.outlines.append(Outline(frame, parts, source="model"))
            region.votes.append(Counter({pairs[i]: n for i, n in zip(found, pixels, strict=True)}))
            live.append(region)
    return Labelling([_track(n, region, frame_count, long) for n, region in enumerate(regions, 1)])


def _pieces(foreground: np.ndarray) -> Iterable[np.ndarray]:
    """The connected regions that are more than specks, largest first."""
    import cv2

    _, numbers, stats, _ = cv2.connectedComponentsWithStats(foreground.view(np.uint8))
    areas = stats[1:, cv2.CC_STAT_AREA]
    order = np.argsort(-areas, kind="stable")
    return (numbers == k + 1 for k in order if areas[k] >= SPECK * foreground.size)


def _nearest(regions: list[_Region], box: np.ndarray) -> _Region | None:
    """The region whose box overlaps most, when both are tripled to allow for motion."""

    def overlap(region: _Region) -> float:
        first, second = (2 * b - np.roll(b, 2) for b in (region.box, box))
        return float(box_iou(first, second))

    best = max(regions, key=overlap, default=None)
    return best if best and overlap(best) > 0.1 else None


def _track(number: int, region: _Region, frame_count: int, long: bool) -> Track:
    """Most pixels name the actor. In a short video they name its one action too."""
    usual = sum(region.votes, Counter()).most_common(1)[0][0]
    spans = [ActionSpan(0, frame_count - 1, usual.action)]
    if long:
        keys = [outline.frame for outline in region.outlines]
        ends = [*(key - 1 for key in keys[1:]), keys[-1]]
        actions = [
            next((p.action for p, _ in votes.most_common() if p.actor == usual.actor), usual.action)
            for votes in region.votes
        ]
        spans = joined(map(ActionSpan, keys, ends, actions))
    return Track(number, usual.actor, spans, region.outlines)
