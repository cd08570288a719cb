"""Generated clips that the baselines can learn from: a coloured square crosses a mottled ground."""

import io
from functools import cache

import cv2
import numpy as np

from annotator_app.core.labels import wire
from annotator_app.core.video import write_clip
from tests.support.factories import annotate, square
from tests.support.videos import ready_video

WIDTH, HEIGHT, SIDE = 96, 64, 24
COLOURS = {"dog": (200, 40, 40), "ball": (40, 60, 220), "cat": (230, 220, 40)}
ACTIONS = {"dog": "running", "ball": "jumping", "cat": "running"}


def corner(actor, frame):
    """Runners go to and fro, and jumpers up and down."""
    swing = abs(frame % 32 - 16)
    return (16 + 2 * swing, 20) if ACTIONS[actor] == "running" else (36, 4 + 2 * swing)


def _mottled(rng, width, height, colour):
    noise = cv2.resize(rng.normal(0, 22, (height // 4, width // 4)), (width, height))
    return np.clip(noise[..., None] + colour, 0, 255).astype(np.uint8)


def pictures(actor, frames=18, seed=0):
    rng = np.random.default_rng(seed)
    ground = _mottled(rng, WIDTH, HEIGHT, (90, 130, 90))
    body = _mottled(rng, SIDE, SIDE, COLOURS[actor])
    for frame in range(frames):
        (x, y), picture = corner(actor, frame), ground.copy()
        picture[y : y + SIDE, x : x + SIDE] = body
        yield picture


@cache
def scene_bytes(actor, frames, seed):
    file = io.BytesIO()
    write_clip(file, pictures(actor, frames, seed))
    return file.getvalue()


def scene_track(actor, frames):
    """In the REST shape, with an outline on every frame."""
    return {
        "actor": actor,
        "actions": [{"start": 0, "end": frames - 1, "action": ACTIONS[actor]}],
        "polygons": [
            {"frame": frame, "rings": [square(*corner(actor, frame), SIDE)]}
            for frame in range(frames)
        ],
    }


def scene_labelling(actor, frames):
    tracks = [scene_track(actor, frames)]
    return wire.read_labelling({"tracks": tracks, "labelled_frames": [3, 9, 15]})


def scene_video(project, actor, split, frames=18, labelled=True, **fields):
    seed = project.videos.count()
    data = scene_bytes(actor, frames, seed)
    video = ready_video(project, f"{actor}-{seed}", data=data, split=split)
    if labelled:
        annotate(video, [scene_track(actor, frames)], labelled_frames=(3, 9, 15), **fields)
    return video


def small_dataset(project):
    """The fewest videos that a run takes. Returns the test video."""
    scene_video(project, "dog", "train")
    scene_video(project, "ball", "train")
    return scene_video(project, "dog", "test")
