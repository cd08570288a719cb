from types import SimpleNamespace

import numpy as np
import pytest

from annotator_app.core.agreement import Agreement, agreement
from annotator_app.core.coherence import find_breaks
from annotator_app.core.consensus import consensus
from annotator_app.core.geometry import mask_iou
from annotator_app.core.grouping import _Path
from annotator_app.core.labels import ActionSpan, Boxes, Outline, Track, wire
from annotator_app.core.labels.checks import check_labelling
from annotator_app.core.labels.patches import Patch
from annotator_app.core.taxonomy import A2D
from tests.support.factories import square, track

VIDEO = SimpleNamespace(width=160, height=120, frame_count=60)


def labelling(*tracks, frames=(10,)):
    return wire.read_labelling({"tracks": list(tracks), "labelled_frames": list(frames)})


def boxed(*keys):
    boxes = [{"frame": f, "xyxy": [x, 0, x + 40, 40], "outside": bool(out)} for f, x, *out in keys]
    return track(frames=[], boxes=boxes)


def test_agreement_worked_by_hand():
    # The dogs overlap by 600 of 1,200 pixels, the cats differ in action, one side lacks the ball.
    first = labelling(track(), track("cat", at=(100, 20)), track("ball", "rolling", at=(60, 80)))
    second = labelling(track("cat", "walking", at=(100, 20)), track(at=(30, 20)))
    assert agreement(first, second, VIDEO) == Agreement(0.5, 0.5, pytest.approx(0.5 / 3))
    assert agreement(first, first, VIDEO) == Agreement(1, 1, 1)
    assert agreement(labelling(), labelling(), VIDEO).score == 1


def test_a_consensus_keeps_what_most_say():
    merged = consensus(
        [
            labelling(track("cat", "eating", at=(20, 20)), track("ball", "rolling", at=(100, 80))),
            labelling(track("dog", "running", at=(22, 20))),
            labelling(track("dog", "running", at=(28, 20)), frames=(10, 30)),
        ],
        VIDEO,
    )
    check_labelling(merged, VIDEO)
    [dog] = merged.tracks
    assert (dog.actor, dog.actions) == ("dog", [ActionSpan(0, 59, "running")])
    assert dog.outline_at(10).bounds().tolist() == [22, 20, 52, 50]
    assert merged.labelled_frames == [10]


def test_two_outlines_meet_halfway():
    merged = consensus([labelling(track(at=(20, 20))), labelling(track(at=(26, 20)))], VIDEO)
    assert merged.tracks[0].outline_at(10).bounds()[[0, 2]].tolist() == [23, 53]


def test_merged_boxes_are_the_median_and_end_when_most_do():
    tracks = [boxed((0, 0), (20, 0, "out")), boxed((0, 4), (30, 4, "out")), boxed((0, 12))]
    merged = consensus([labelling(one, frames=()) for one in tracks], VIDEO)
    check_labelling(merged, VIDEO)
    assert merged.tracks[0].visible_ranges(60) == [(0, 29)]
    assert merged.tracks[0].boxes.at([10, 25]).xyxy[:, 0].tolist() == [4, 8]


@pytest.mark.parametrize(
    ("tracks", "expected"),
    [
        ([track(frames=[10, 12])], []),
        ([track(frames=[10])], [(12, "vanishes")]),
        ([track(frames=[10], at=(0, 20))], []),
        ([track(frames=[10]), track("cat", frames=[12])], [(12, "changes_class")]),
        ([track(frames=[10, 12], end=10)], [(12, "incomplete")]),
        (
            [
                track(
                    polygons=[
                        {"frame": f, "rings": [square(x, 20, 20)]} for f, x in [(10, 10), (12, 120)]
                    ]
                )
            ],
            [(12, "jumps")],
        ),
    ],
)
def test_breaks_in_temporal_coherence(tracks, expected):
    breaks = find_breaks(labelling(*tracks, frames=(10, 12)), A2D, VIDEO)
    assert [(found.frame, found.kind) for found in breaks] == expected


def test_marking_an_outline_outside_is_a_vote():
    stays, leaves = track(frames=(10, 50)), track(frames=(10, 50))
    leaves["polygons"].append({"frame": 20, "outside": True})
    [dog] = consensus([labelling(stays), labelling(leaves), labelling(leaves)], VIDEO).tracks
    assert dog.visible_ranges(60) == [(10, 19), (50, 50)]


@pytest.mark.parametrize("seed", range(20))
def test_patches_overlap_as_whole_masks_do_even_past_the_edge(seed):
    rng = np.random.default_rng(seed)
    rings = rng.uniform(-30, 150, 2) + rng.uniform(0, 60, (2, 5, 2))
    a, b = (Outline(0, [[ring]]) for ring in rings)
    whole = mask_iou(*(outline.to_mask(VIDEO.width, VIDEO.height) for outline in (a, b)))
    assert Patch.of(a, VIDEO).iou(Patch.of(b, VIDEO)) == whole


@pytest.mark.parametrize("seed", range(20))
def test_tracks_that_overlap_at_all_are_never_passed_over(seed):
    rng, paths = np.random.default_rng(seed), []
    for _ in range(8):
        frames = rng.choice(1_000, 4, replace=False)
        corners = rng.uniform(0, 100, (4, 2))
        boxes = Boxes.of(frames, np.hstack([corners, corners + 10]), outside=rng.random(4) < 0.3)
        paths.append(_Path(Track(1, "dog", boxes=boxes), 1_000))
    for path in paths:
        near = path.comes_near(np.array([other.reach for other in paths]))
        assert all(near[n] for n, other in enumerate(paths) if path.overlap(other))
