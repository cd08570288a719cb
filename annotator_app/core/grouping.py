"""Which tracks, in several labellings of one video, follow the same actor."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from annotator_app.core import geometry
from annotator_app.core.agreement import best_pairs, spread
from annotator_app.core.labels import Labelling, Track
from annotator_app.core.labels.checks import Extent

SAME_TRACK_IOU = 0.3  # Mean box overlap, over the frames on which both tracks are seen.
MATCH_FRAMES = 40
PERIODS = 64  # Two tracks are compared only if they come near each other in one of these.

Group = dict[int, Track]  # One actor's tracks, by the position of their labelling.


def group_tracks(
    labellings: Sequence[Labelling], video: Extent, progress: Callable[[float], None]
) -> list[Group]:
    groups: list[Group] = []
    placed: list[tuple[int, _Path]] = []
    for position, labelling in enumerate(labellings):
        paths = [_Path(track, video.frame_count) for track in labelling.tracks]
        reaches = np.reshape([path.reach for path in paths], (-1, 4, PERIODS))
        overlaps = np.zeros((len(groups), len(paths)))
        for done, (row, member) in enumerate(placed):
            progress((position + done / len(placed)) / len(labellings))
            for column in np.flatnonzero(member.comes_near(reaches)).tolist():
                overlaps[row, column] = max(overlaps[row, column], member.overlap(paths[column]))
        homes = {column: row for row, column in best_pairs(overlaps, SAME_TRACK_IOU)}
        for column, track in enumerate(labelling.tracks):
            if (row := homes.get(column, len(groups))) == len(groups):
                groups.append({})
            groups[row][position] = track
            placed.append((row, paths[column]))
    return groups


class _Path:
    """Where a track goes, as boxes. `reach` is the box around all of them in each period."""

    def __init__(self, track: Track, frame_count: int) -> None:
        self.ranges = track.visible_ranges(frame_count)
        ends = [frame for stretch in self.ranges for frame in stretch]
        keys = sorted({*ends, *track.boxes.frames.tolist(), *(k.frame for k in track.outlines)})
        self.boxes = track.boxes if len(track.boxes) else track.boxes_at(keys)

        # A box moves in straight lines, so it is farthest out on a key frame or a period's edge.
        length = -(-frame_count // PERIODS)
        starts = np.arange(0, frame_count, length)
        frames = np.unique(np.concatenate([keys, starts, starts + length - 1]).astype(int))
        is_seen = np.searchsorted(np.add(ends, [0, 1] * len(self.ranges)), frames, "right") % 2 == 1
        seen = self.boxes.at(frames[is_seen])
        low, high = np.full((PERIODS, 2), np.inf), np.full((PERIODS, 2), -np.inf)
        np.minimum.at(low, seen.frames // length, seen.xyxy[:, :2])
        np.maximum.at(high, seen.frames // length, seen.xyxy[:, 2:])
        self.reach = np.hstack([low, high]).T

    def comes_near(self, reaches: NDArray[np.float64]) -> NDArray[np.bool_]:
        meets = (reaches[:, :2] < self.reach[2:]) & (self.reach[:2] < reaches[:, 2:])
        return np.asarray(np.any(np.all(meets, axis=1), axis=1))

    def overlap(self, other: "_Path") -> float:
        both = (
            range(max(a, c), min(b, d) + 1)
            for a, b in self.ranges
            for c, d in other.ranges
            if a <= d and c <= b
        )
        frames = spread(
            [n for stretch in both for n in spread(stretch, MATCH_FRAMES)], MATCH_FRAMES
        )
        first, second = self.boxes.at(frames), other.boxes.at(frames)
        _, i, j = np.intersect1d(first.frames, second.frames, True, return_indices=True)
        return float(geometry.box_iou(first.xyxy[i], second.xyxy[j]).mean()) if len(i) else 0
