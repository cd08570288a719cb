"""What was found, laid onto a real video: its frame numbers and its pixels."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from annotator_app.core.errors import InputError
from annotator_app.core.formats.building import closed
from annotator_app.core.formats.found import END, Found, FoundTrack, FoundVideo, Size
from annotator_app.core.geometry import Mask, RunLengths
from annotator_app.core.labels import ActionSpan, Boxes, Labelling, Outline, Track
from annotator_app.core.labels.checks import check_labelling, count_beyond_edge

SHAPE_TOLERANCE = 0.02  # Two sizes whose proportions differ by less are one picture, resized.

Renumber = Callable[[int], int]


@dataclass(frozen=True)
class Target:
    """The video that the labels go onto, and what the user said about the file."""

    name: str
    width: int
    height: int
    frame_count: int
    times: Callable[[], np.ndarray]  # of each frame, in seconds
    rate: float | None = None  # if it is steady
    chosen: bool = False  # by the user, and not by its name
    annotated_size: Size | None = None
    frame_offset: int = 0


def fit(found: Found, video: FoundVideo, target: Target) -> Labelling:
    """Shapes past the picture's edge are kept and reported. Frames past the end are an error."""
    size = _annotated_size(found, video, target)
    renumber = _numbering(found, video, target)
    tracks: list[Track] = []
    for track in video.tracks:
        _scale(found, track, video, size, target)
        _end_at(track, video.stop, renumber, target)
        if renumber:
            _renumber(track, renumber)
        _keep_within(found, track, target)
        if track.outlines or not track.boxes.outside.all():
            tracks.append(track)
    if len({track.id for track in tracks if 0 < track.id < END}) < len(tracks):
        for number, kept in enumerate(tracks, start=1):
            kept.id = number
    frames = sorted(set(map(renumber or int, video.labelled_frames)))
    labelling = Labelling(tracks, frames)
    try:
        check_labelling(labelling, target)
    except InputError as error:
        raise type(error)(f"{video.place}: {error}") from error
    beyond = count_beyond_edge(labelling, target)
    found.notes.add(
        "Shapes that reach past the picture's edge, kept as they are", video.place, beyond
    )
    return labelling


def resized(mask: Mask, width: int, height: int) -> Mask:
    """Nearest neighbour, by pixel centres. A mask is never smoothed."""
    if mask.shape == (height, width):
        return mask
    picture = Image.fromarray(mask.astype(np.uint8))
    return np.asarray(picture.resize((width, height), Image.Resampling.NEAREST)) != 0


def _annotated_size(found: Found, video: FoundVideo, target: Target) -> Size:
    if video.in_percent:
        return 100, 100
    own = target.width, target.height
    size = target.annotated_size or video.size or own
    if size != own:
        sizes = f"{size[0]:g} x {size[1]:g} to {own[0]} x {own[1]}"
        stretched = abs(size[0] * own[1] / (size[1] * own[0]) - 1) > SHAPE_TOLERANCE
        if stretched and not (target.chosen or target.annotated_size):
            raise video.place.error(
                f"these labels would be stretched from {sizes} to fit “{target.name}”. "
                "If it is the right video, choose it or state the size annotated"
            )
        found.notes.add(f"Videos whose labels were scaled from {sizes}", video.place)
    return size


def _scale(found: Found, track: FoundTrack, video: FoundVideo, size: Size, target: Target) -> None:
    if len(track.boxes):
        frames = track.boxes.frames.tolist() if video.frame_sizes else [0]
        sizes = [video.frame_sizes.get(frame, size) for frame in frames]
        track.boxes.rows["xyxy"] *= [(target.width / w, target.height / h) * 2 for w, h in sizes]
    outlines = []
    for key in track.outlines:
        factor = np.divide((target.width, target.height), video.frame_sizes.get(key.frame, size))
        mask = key.mask
        if mask and (mask.width, mask.height) != (target.width, target.height):
            mask = RunLengths.encode(resized(mask.decode(), target.width, target.height))
        if mask and not mask.area:
            found.skipped.add("Masks that vanish at the video's size", track.place)
        else:
            parts = [[ring * factor for ring in rings] for rings in key.parts]
            outlines.append(replace(key, parts=parts, mask=mask))
    track.outlines = outlines


def _numbering(found: Found, video: FoundVideo, target: Target) -> Renumber | None:
    """From the file's frames to the video's. None if they are the same."""
    offset, listed = target.frame_offset, video.listed
    if video.rate and (timed := _by_time(video, video.rate, target)):
        found.notes.add(f"Videos whose frames were counted at {video.rate:g} a second", video.place)
        return lambda frame: timed(frame) + offset
    if offset:
        return lambda frame: frame + offset
    if len(listed) == target.frame_count and listed[-1] >= len(listed):
        return lambda frame: bisect_left(listed, frame)  # One picture for each frame, in order.
    return None


def _by_time(video: FoundVideo, rate: float, target: Target) -> Renumber | None:
    """Each frame of the file goes to the video's frame that is nearest in time."""
    if target.rate and abs(rate / target.rate - 1) * target.frame_count < 0.5:
        return None
    times = target.times()
    if np.abs(times * rate - np.arange(len(times))).max() < 0.5:
        return None
    step = float(times[-1] - times[-2])
    middles = ((times[1:] + times[:-1]) / 2).tolist()

    def nearest(frame: int) -> int:
        past_end = int((frame / rate - times[-1]) / step - 1e-6)  # The last frame lasts a step.
        return bisect_left(middles, frame / rate) + max(past_end, 0)

    return nearest


def _end_at(track: Track, stop: int | None, renumber: Renumber | None, target: Target) -> None:
    """A track that is still in view on its last key frame lasts until `stop`."""
    if stop is None:
        return
    boxes = track.boxes
    cut_short = (renumber or int)(stop + 1) < target.frame_count
    if cut_short and len(boxes) and not boxes.outside[-1]:
        last = boxes.rows[-1:].copy()
        last["frame"] = max(stop, boxes.frames[-1])
        track.boxes = Boxes(np.concatenate([boxes.rows, closed(Boxes(last)).rows[1:]]))
    stop = min(stop, target.frame_count - 1 - target.frame_offset)
    if (
        track.outlines
        and (key := track.outlines[-1]).parts
        and not key.outside
        and key.frame < stop
    ):
        track.outlines.append(replace(key, frame=stop, source="tracker"))


def _renumber(track: Track, renumber: Renumber) -> None:
    moves = _moves(track.boxes.frames.tolist(), track.boxes.outside.tolist(), renumber)
    track.boxes = track.boxes[np.array(list(moves.values()), dtype=np.intp)]
    track.boxes.rows["frame"] = list(moves)
    keys = track.outlines
    moves = _moves([key.frame for key in keys], [key.outside for key in keys], renumber)
    track.outlines = [keys[index].on(frame) for frame, index in moves.items()]
    track.actions = [
        ActionSpan(renumber(s.start), END if s.end == END else renumber(s.end + 1) - 1, s.action)
        for s in track.actions
    ]


def _moves(frames: Sequence[int], outside: Sequence[bool], renumber: Renumber) -> dict[int, int]:
    """For each new frame, the key that lands on it. A shape in view is never covered by none."""
    moves: dict[int, int] = {}
    for index, frame in enumerate(map(renumber, frames)):
        if outside[index] and frame in moves:
            frame += 1
        elif frame + 1 in moves:
            del moves[frame + 1]
        moves[frame] = index
    return moves


def _keep_within(found: Found, track: FoundTrack, target: Target) -> None:
    """Only what is not in view may lie outside the video, and it is dropped."""
    count = target.frame_count
    if len(boxes := track.boxes):
        flat = (boxes.xyxy[:, 2] == boxes.xyxy[:, 0]) | (boxes.xyxy[:, 3] == boxes.xyxy[:, 1])
        if flat.any():
            found.skipped.add("Boxes with no area", track.place, int((flat & ~boxes.outside).sum()))
            boxes.rows["outside"] |= flat
        if boxes.frames[0] < 0 or boxes.frames[-1] >= count:
            _refuse_strays(track, boxes.frames[~boxes.outside].tolist(), target)
            track.boxes = boxes[(boxes.frames >= 0) & (boxes.frames < count)]
    _refuse_strays(track, [key.frame for key in track.outlines if not key.outside], target)
    outlines: list[Outline] = [key for key in track.outlines if 0 <= key.frame < count]
    track.outlines = outlines if any(not key.outside for key in outlines) else []
    spans = (ActionSpan(max(s.start, 0), min(s.end, count - 1), s.action) for s in track.actions)
    track.actions = [span for span in spans if span.start <= span.end]


def _refuse_strays(track: FoundTrack, frames: list[int], target: Target) -> None:
    if frames and (frames[0] < 0 or frames[-1] >= target.frame_count):
        early = frames[0] < 0
        place = track.place if early else track.last_place or track.place
        raise place.error(
            f"this is frame {frames[0 if early else -1]}, counting from 0, but “{target.name}” has "
            f"frames 0 to {target.frame_count - 1}. Check the video, or give a frame offset"
        )
