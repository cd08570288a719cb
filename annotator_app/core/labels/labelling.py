"""A whole labelling, and what is derived from it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from annotator_app.core.labels.keyframes import Outline
from annotator_app.core.labels.track import Track
from annotator_app.core.taxonomy import Pair, Taxonomy

LONG_FRAMES = 500  # A video with more is long. A2D's short videos have up to 332.


@dataclass(frozen=True)
class Instance:
    """An outlined actor with a valid label, on one frame."""

    track: Track
    pair: Pair
    outline: Outline


@dataclass
class PairSummary:
    """A video-level label. An empty `action` is an actor whose action is unknown throughout."""

    actor: str
    action: str
    instances: int = 0
    frames: int = 0
    area: float = 0


@dataclass(eq=False)
class Labelling:
    """`labelled_frames` are those that a person has called complete, in order."""

    tracks: list[Track] = field(default_factory=list)
    labelled_frames: list[int] = field(default_factory=list)

    def instances(self, frame: int, taxonomy: Taxonomy) -> list[Instance]:
        """The outlined actors on a frame that have a valid label, back to front."""
        return [
            Instance(track, pair, outline)
            for track in self.tracks
            if (pair := taxonomy.pair(track.actor, track.action_at(frame)))
            and (outline := track.outline_at(frame))
        ]

    def gap_on(self, frame: int, taxonomy: Taxonomy) -> str | None:
        """Why a frame's pixels cannot all be given a label, or None if they can."""
        return self.gaps([frame], taxonomy).get(frame)

    def gaps(self, frames: Sequence[int], taxonomy: Taxonomy) -> dict[int, str]:
        """`gap_on` for many frames, in order. Frames without a gap are left out."""
        found: dict[int, str] = {}
        for track in self.tracks:
            near = track.while_present(frames)
            outlined = {frame for run in track.outline_runs(near) for frame in run.frames}
            for frame in near:
                if gap := _gap_of(track, frame, frame in outlined, taxonomy):
                    found.setdefault(frame, f"{track.actor or 'actor'} {track.id} {gap}")
        return found

    def complete_frames(self, taxonomy: Taxonomy) -> list[int]:
        """The labelled frames that may be exported or scored pixel by pixel."""
        gaps = self.gaps(self.labelled_frames, taxonomy)
        return [frame for frame in self.labelled_frames if frame not in gaps]

    def label_map(
        self, frame: int, taxonomy: Taxonomy, width: int, height: int
    ) -> NDArray[np.uint16]:
        """Each pixel's pair id, 0 for the background. Where actors overlap, the later wins."""
        ids = np.zeros((height, width), dtype=np.uint16)
        for instance in self.instances(frame, taxonomy):
            ids[instance.outline.to_mask(width, height)] = instance.pair.id
        return ids

    def summary(self, frame_count: int) -> list[PairSummary]:
        """The video-level labels, largest first. A track that is never in view gives none."""
        found: dict[tuple[str, str], PairSummary] = {}
        for track in self.tracks:
            lengths: dict[str, int] = {}
            for span in track.stretches(frame_count):
                lengths[span.action] = lengths.get(span.action, 0) + span.end - span.start + 1
            if not lengths and (ranges := track.visible_ranges(frame_count)):
                lengths[""] = sum(end - start + 1 for start, end in ranges)
            size, seen = track.mean_area(), sum(lengths.values())
            for action, length in lengths.items():
                row = found.setdefault((track.actor, action), PairSummary(track.actor, action))
                row.instances += 1
                row.frames += length
                row.area += size * length / seen
        return sorted(found.values(), key=lambda row: -row.area)


def _gap_of(track: Track, frame: int, is_outlined: bool, taxonomy: Taxonomy) -> str | None:
    if not is_outlined:
        return "has a box but no outline" if track.boxes.is_seen_on(frame) else None
    if (action := track.action_at(frame)) is None:
        return "has no action"
    if not taxonomy.pair(track.actor, action):
        return f"is {track.actor}-{action}, which is not a valid pair"
    return None


def frames_to_label(frame_count: int) -> list[int]:
    """Three to five evenly spaced frames, more for a longer clip, clear of both ends."""
    count = min(max(frame_count // 30, 3), 5)
    return sorted({k * frame_count // (count + 1) for k in range(1, count + 1)})
