"""Generated labels in the shapes that strain a format. Each has one size that can be turned up."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from annotator_app.core.geometry import Ring, RunLengths, rasterise
from annotator_app.core.labels import ActionSpan, Boxes, Labelling, Outline, Track

WIDTH, HEIGHT = 568, 320
ACTIONS = ("running", "walking")


@dataclass(frozen=True)
class Labels:
    """A labelling for each of some videos that have the same length."""

    frames: int
    labellings: list[Labelling]


@dataclass(frozen=True)
class Shape:
    small: int
    unit: str
    make: Callable[[int], Labels]
    has_outlines: bool = True


def many_videos(count: int) -> Labels:
    """As in A2D: two actors, outlined on three frames of 60."""
    random, frames = np.random.default_rng(count), [10, 30, 50]
    casts = ([_outlined(n, frames, 30, random) for n in (1, 2)] for _ in range(count))
    return Labels(60, [Labelling(tracks, frames) for tracks in casts])


def many_tracks(count: int) -> Labels:
    """A street: every fifth frame another actor comes, has a box for 30 frames, and leaves."""
    random = np.random.default_rng(count)
    tracks = [_boxed(n + 1, range(5 * n, 5 * n + 31, 3), random) for n in range(count)]
    return Labels(5 * count + 30, [Labelling(tracks)])


def long_tracks(frames: int) -> Labels:
    """Five actors, with a key frame every tenth frame and another action every fiftieth."""
    random = np.random.default_rng(frames)
    return Labels(
        frames, [Labelling([_boxed(n, range(0, frames, 10), random) for n in range(1, 6)])]
    )


def dense_masks(frames: int) -> Labels:
    """As in DAVIS: three actors with a mask on every frame."""
    random = np.random.default_rng(frames)
    tracks = [_outlined(n, list(range(frames)), 60, random) for n in (1, 2, 3)]
    for track in tracks:
        pixels = (rasterise(key.parts, WIDTH, HEIGHT) for key in track.outlines)
        track.outlines = [Outline(n, mask=RunLengths.encode(mask)) for n, mask in enumerate(pixels)]
    return Labels(frames, [Labelling(tracks, list(range(frames)))])


def many_vertices(count: int) -> Labels:
    """Two actors, traced on every fifth frame of 60."""
    random, frames = np.random.default_rng(count), list(range(0, 60, 5))
    return Labels(60, [Labelling([_outlined(n, frames, count, random) for n in (1, 2)], frames)])


SHAPES = {
    "many videos": Shape(20, "videos", many_videos),
    "many tracks": Shape(60, "tracks", many_tracks, has_outlines=False),
    "long tracks": Shape(400, "frames", long_tracks, has_outlines=False),
    "dense masks": Shape(30, "frames of masks", dense_masks),
    "many vertices": Shape(500, "vertices", many_vertices),
}


def _actions(first: int, last: int) -> list[ActionSpan]:
    starts = enumerate(range(first, last + 1, 50))
    return [ActionSpan(start, min(start + 49, last), ACTIONS[n % 2]) for n, start in starts]


def _boxed(number: int, frames: range, random: np.random.Generator) -> Track:
    corners = random.uniform(0, (WIDTH - 100, HEIGHT - 100), (len(frames), 2))
    xyxy = np.hstack([corners, corners + random.uniform(20, 100, corners.shape)]).round(2)
    boxes = Boxes.of(frames, xyxy, outside=np.equal(frames, frames[-1]))
    return Track(number, "dog", _actions(frames[0], frames[-1]), boxes=boxes)


def _outlined(number: int, frames: list[int], vertices: int, random: np.random.Generator) -> Track:
    outlines = [Outline(frame, [[_blob(140 * number, vertices, random)]]) for frame in frames]
    return Track(number, "dog", _actions(frames[0], frames[-1]), outlines)


def _blob(x: float, vertices: int, random: np.random.Generator) -> Ring:
    turns = np.linspace(0, 2 * np.pi, vertices, endpoint=False)
    radii = 60 + 15 * np.sin(3 * turns + random.uniform(0, 6)) + random.uniform(-2, 2, vertices)
    centre = random.uniform(-10, 10, 2) + np.array([x, HEIGHT / 2])
    return (centre + radii[:, None] * np.column_stack([np.cos(turns), np.sin(turns)])).round(2)
