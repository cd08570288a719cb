"""The tracker, on a generated clip and on a real one."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator_app.core.assist.fusion import onward_boxes
from annotator_app.core.assist.passes import Pictures
from annotator_app.core.assist.plan import REACH, Leg, Mark, marks_of, plan
from annotator_app.core.assist.sighting import Sighting
from annotator_app.core.assist.tracker import Tracker
from annotator_app.core.errors import InputError
from annotator_app.core.geometry import box_iou, mask_iou
from annotator_app.core.labels import Boxes, Outline, Track
from annotator_app.core.labels.checks import check_track
from annotator_app.core.video import open_video
from benchmarks.masked_clips import clips
from benchmarks.tracker import key_frames_needed, pressing, true_boxes
from tests.support.clips import make_clip, read_number
from tests.support.walker import FRAMES, SIZE, walker


def boxed(*frames, **flags):
    return Track(1, "dog", boxes=Boxes.of(frames, [walker().box(n) for n in frames], **flags))


def overlaps(boxes, zoom=1):
    return box_iou(boxes.xyxy, [walker().box(n) * zoom for n in boxes.frames])


@pytest.fixture(scope="module")
def tracker():
    return Tracker(walker().frames(), SIZE)


@pytest.mark.parametrize(("key", "backward"), [(0, False), (FRAMES - 1, True)])
def test_a_box_stays_tight_on_an_actor_that_changes_shape(tracker, key, backward):
    result = tracker.track(boxed(key), "boxes", key, backward)
    assert len(result.found.boxes) == FRAMES - 1 and result.unsure == []
    assert overlaps(result.found.boxes).min() > 0.8


def test_key_frames_on_both_sides_are_met_and_left_alone(tracker):
    track = boxed(0, FRAMES - 1, occluded=[True, False])
    found = tracker.track(track, "boxes", 0).found.boxes
    assert found.frames.tolist() == list(range(1, FRAMES - 1)) and found.occluded.all()
    assert overlaps(found).min() > 0.8 > 0.5 > overlaps(track.boxes.at(found.frames)).min()


def test_outlines_are_tracked_between_key_frames_and_beyond(tracker):
    track = Track(1, "dog", outlines=[Outline(n, walker().parts(n)) for n in (8, 18)])
    found = tracker.track(track, "polygons", 8).found.outlines
    assert [key.frame for key in found] == [n for n in range(9, FRAMES) if n != 18]
    assert min(mask_iou(key.to_mask(*SIZE), walker().masks[key.frame]) for key in found) > 0.8
    assert {key.source for key in found} == {"tracker"}


def test_it_stops_where_the_actor_vanishes():
    result = Tracker(walker(hidden=range(8, FRAMES)).frames(), SIZE).track(boxed(0), "boxes", 0)
    assert result.unsure == [8] and result.found.boxes.frames.tolist() == list(range(1, 8))


def test_the_key_frame_ahead_recovers_an_actor_that_was_hidden():
    tracker = Tracker(walker(hidden=range(8, 14)).frames(), SIZE)
    result = tracker.track(boxed(0, FRAMES - 1), "boxes", 0)
    assert result.unsure == [8]
    assert result.found.boxes.frames.tolist() == [*range(1, 8), *range(14, FRAMES - 1)]
    assert overlaps(result.found.boxes).min() > 0.75


@pytest.mark.parametrize(("area", "left_edge"), [(950, 2), (400, 60)])
def test_a_stick_that_the_mask_drops_stays_in_the_box_but_a_hidden_half_does_not(area, left_edge):
    key, velocity = np.array([0.0, 0, 100, 100]), np.array([2.0, 0])
    first = Sighting(None, None, key, 1, 2, 1000, velocity * 0)
    second = Sighting(None, None, np.array([60.0, 0, 102, 100]), 0.9, 2, area, velocity)
    assert onward_boxes([first, second], key)[1].tolist() == [left_edge, 0, 102, 100]


def test_a_complete_frame_keeps_the_shape_it_showed(tracker):
    track = boxed(0, 6)
    found = tracker.track(track, "boxes", 0, complete=[3]).found.boxes
    assert found[found.frames == 3].xyxy.tolist() == track.boxes.at([3]).xyxy.tolist()
    outlined = Track(1, "dog", outlines=[Outline(0, walker().parts(0))])
    assert tracker.track(outlined, "polygons", 0, complete=[3]).frames == [1, 2]


def test_a_second_run_reads_no_frame_and_gives_the_same_answer():
    read = []
    pictures = Pictures(lambda n: read.append(n) or walker().pictures[n], FRAMES, SIZE)
    tracker = Tracker(pictures, SIZE)
    first = tracker.track(boxed(16, 20), "boxes", 16)
    read.clear()
    second = tracker.track(boxed(16, 20), "boxes", 16)
    assert read == [] and first.found.boxes.to_bytes() == second.found.boxes.to_bytes()


def test_a_large_video_is_tracked_small_and_answered_in_its_own_pixels():
    track = boxed(18)
    track.boxes.xyxy[:] *= 10
    found = Tracker(walker().frames(), (1920, 1280)).track(track, "boxes", 18).found
    assert overlaps(found.boxes, zoom=10).min() > 0.8


def test_pictures_come_in_any_order(tmp_path):
    with open_video(make_clip(tmp_path / "a.mp4", frames=30)) as reader:
        pictures = Pictures.of(reader)
        assert [read_number(pictures.frame(n)) for n in (29, 24, 23, 0)] == [29, 24, 23, 0]


@given(
    corner=st.tuples(st.floats(-20, 190), st.floats(-20, 126)),
    size=st.tuples(st.floats(1, 250), st.floats(1, 250)),
    flat=st.booleans(),
)
def test_any_box_gives_sound_boxes_or_a_message(corner, size, flat):
    pictures = [picture * (not flat) for picture in walker().pictures[:3]]
    track = Track(1, "dog", boxes=Boxes.of([0], [*corner, *np.add(corner, size)]))
    try:
        result = Tracker(Pictures(pictures.__getitem__, 3, SIZE), SIZE).track(track, "boxes", 0)
    except InputError as error:
        assert "no shape on frame 0" in str(error)
    else:
        video = type("Video", (), {"width": 192, "height": 128, "frame_count": 3})
        check_track(result.found, video)


@given(
    keys=st.dictionaries(st.integers(0, 700), st.sampled_from(["person", "tracker", "outside"])),
    place=st.integers(0, 700),
    backward=st.booleans(),
)
def test_no_plan_covers_a_persons_key_frame_or_an_absence(keys, place, backward):
    keys |= {place: "person"}
    kinds = np.array(list(keys.values()))
    boxes = Boxes.of(
        list(keys),
        [[0, 0, 9, 9]] * len(keys),
        outside=kinds == "outside",
        source=kinds == "tracker",
    )
    try:
        legs = plan(marks_of(Track(1, "dog", boxes=boxes), "boxes"), place, 701, backward)
    except InputError:
        return
    frames = [n for leg in legs for n in leg.frames]
    assert len(set(frames)) == len(frames) <= 2 * REACH and 0 <= min(frames) <= max(frames) <= 700
    assert {keys.get(n, "tracker") for n in frames} == {"tracker"}
    since_first_key = [n for n in frames if n > min(keys)]
    assert len(boxes.at(since_first_key)) == len(since_first_key)


def test_a_correction_retracks_the_frames_before_it_too():
    marks = [Mark(0), *(Mark(n, tracked=True) for n in range(1, 5)), Mark(5), Mark(20, empty=True)]
    assert plan(marks, 5, 99) == [Leg(0, 5, closed=True), Leg(5, 19, closed=False)]
    assert plan([Mark(0), Mark(5)], 5, 999) == [Leg(5, 5 + REACH, closed=False)]


def test_a_real_dancer_needs_half_the_key_frames(real_data):
    (clip,) = clips("train", only="dance-twirl")
    truth = true_boxes(clip.instances == 1)
    helped = key_frames_needed(truth, pressing(Tracker(clip.frames(), clip.size), []))
    assert 2 * helped <= key_frames_needed(truth, lambda track, frame: None)
