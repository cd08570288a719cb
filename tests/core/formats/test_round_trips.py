"""Export then import keeps what the format can hold."""

import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator_app.core.geometry import RunLengths
from annotator_app.core.labels import ActionSpan, Boxes, Labelling, Outline, Track
from tests.support.formats import labelled, read, write

SIZE, FRAMES = (40, 30), 12
ALL = range(FRAMES)
QUICK = settings(max_examples=20, deadline=None, derandomize=True, database=None)
PER_FRAME = ["coco", "youtube-vis", "labelme", "labelme-json"]

frame_sets = st.sets(st.integers(0, FRAMES - 1), min_size=1, max_size=5).map(sorted)
generators = st.integers(0, 2**32).map(np.random.default_rng)


def actions(rng):
    cut = int(rng.integers(1, FRAMES))
    return [ActionSpan(0, cut - 1, "running"), ActionSpan(cut, FRAMES - 1, "none")]


def box_track(number, frames, rng):
    corners = rng.uniform(-5, 30, (len(frames), 2))
    xyxy = np.hstack([corners, corners + rng.uniform(2, 15, corners.shape)]).round(2)
    outside = rng.random(len(frames)) < 0.3
    outside[0] = False
    boxes = Boxes.of(frames, xyxy, (rng.random(len(frames)) < 0.3) & ~outside, outside)
    return Track(number, "dog", actions(rng), boxes=boxes)


def outline_track(number, frames, rng, masks=False):
    def outline(frame):
        if masks:
            return Outline(frame, mask=RunLengths.encode(rng.random(SIZE[::-1]) < 0.4))
        rings = [rng.uniform(0, 30, (rng.integers(3, 7), 2)).round(2) for _ in range(3)]
        return Outline(frame, [[rings[:1]], [rings[:2]], [rings[:1], rings[1:]]][rng.integers(3)])

    return Track(number, "cat", actions(rng), [outline(frame) for frame in frames])


def round_trip(name, labelling, **options):
    with tempfile.TemporaryDirectory() as folder:
        write(name, [labelled(labelling, SIZE, FRAMES)], Path(folder, "out.zip"), **options)
        back, _ = read(Path(folder, "out.zip"), SIZE, FRAMES, add=False)
    assert sorted(track.id for track in back.tracks) == [track.id for track in labelling.tracks]
    back.tracks.sort(key=lambda track: track.id)
    return back


@pytest.mark.parametrize("name", ["vatic", "cvat", "mot", "labelstudio", *PER_FRAME])
@QUICK
@given(st.lists(frame_sets, min_size=1, max_size=3), generators)
def test_boxes_are_the_same_on_every_frame(name, key_frames, rng):
    tracks = [box_track(2 * n + 1, frames, rng) for n, frames in enumerate(key_frames)]
    for before, after in zip(tracks, round_trip(name, Labelling(tracks)).tracks, strict=True):
        old, new = before.boxes.at(ALL), after.boxes.at(ALL)
        assert (after.actor, new.frames.tolist()) == ("dog", old.frames.tolist())
        np.testing.assert_allclose(new.xyxy, old.xyxy, atol=0.52 if name == "vatic" else 0.012)
        if name != "labelstudio":
            assert new.occluded.tolist() == old.occluded.tolist()
        if name != "mot":
            frames = old.frames.tolist()
            assert list(map(after.action_at, frames)) == list(map(before.action_at, frames))


@pytest.mark.parametrize("name", ["vatic", "cvat", *PER_FRAME])
@QUICK
@given(frame_sets, generators)
def test_a_persons_key_frames_stay_key_frames(name, frames, rng):
    track = box_track(1, frames, rng)
    track.actions = []
    (after,) = round_trip(name, Labelling([track])).tracks
    by_hand = after.boxes[(after.boxes.source == 0) & ~after.boxes.outside]
    assert by_hand.frames.tolist() == track.boxes.frames[~track.boxes.outside].tolist()


@pytest.mark.parametrize("name", ["cvat", "davis", *PER_FRAME])
@QUICK
@given(frame_sets, generators, st.booleans())
def test_outlines_cover_the_same_pixels(name, frames, rng, masks):
    track = outline_track(5, frames, rng, masks)
    if not any(key.to_mask(*SIZE).any() for key in track.outlines):
        return
    back = round_trip(name, Labelling([track], frames))
    assert back.labelled_frames == frames
    for key in track.outlines:
        outline = back.tracks[0].outline_at(key.frame)
        pixels = outline.to_mask(*SIZE) if outline else np.zeros(SIZE[::-1], bool)
        assert np.array_equal(pixels, key.to_mask(*SIZE))
        assert not outline or back.tracks[0].action_at(key.frame) == track.action_at(key.frame)


@pytest.mark.parametrize("name", ["cvat", "coco", "labelme", "labelme-json"])
def test_an_actor_keeps_its_box_its_polygons_and_the_gap_between_them(name):
    triangle = np.array([[1, 1], [20.5, 3], [8, 25]])
    outlines = [Outline(2, [[triangle]]), Outline(6, [[triangle + 4]]), Outline(7, outside=True)]
    outlines.append(Outline(10, [[triangle]]))
    track = Track(1, "dog", outlines=outlines, boxes=Boxes.of([0], [[0, 0, 30, 28]]))
    back = round_trip(name, Labelling([track], [2]))
    (after,) = back.tracks
    assert [key.frame for key in after.outlines if not key.outside] == [2, 6, 10]
    assert [key.frame for key in after.outlines_at(ALL)] == [2, 3, 4, 5, 6, 10]
    assert np.array_equal(after.outlines[0].parts[0][0], triangle)
    assert (after.boxes.frames.tolist(), back.labelled_frames) == ([0], [2])


@pytest.mark.parametrize("name", ["cvat", "vatic", "davis", "labelstudio", *PER_FRAME])
def test_labels_stay_text(name):
    label = "=<b> & %s {0}"
    outline = Outline(0, [[np.array([[1.0, 1], [20, 3], [8, 25]])]])
    track = Track(1, label, [ActionSpan(0, 0, label)], [outline])
    with tempfile.TemporaryDirectory() as folder:
        write(name, [labelled(Labelling([track], [0]), SIZE, FRAMES)], Path(folder, "out"))
        (after,) = read(Path(folder, "out"), SIZE, FRAMES)[0].tracks
    assert (after.actor, after.action_at(0)) == (label, label)
