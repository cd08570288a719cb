import csv
import io
import random

import numpy as np
import pytest
from PIL import Image, ImageSequence

from annotator_app.core.errors import InputError
from annotator_app.core.reduction import Rules, Stimulus, cut_root, enlarge, render, to_gif
from annotator_app.core.reduction.stimulus import DEFAULT_RULES, route

ROOT = Stimulus(0, 0, 50, 50, (0, 1, 2))


def square(side, frames=(0, 1)):
    return Stimulus(0, 0, side, side, frames)


def follow(stimulus, *cuts, rules=DEFAULT_RULES):
    for cut in cuts:
        stimulus = stimulus.children(rules)[cut]
    return stimulus


@pytest.mark.parametrize("sides", [(30, 26, 23), (22, 19, 16, 14, 12, 10, 8), (20, 17), (11, 9)])
def test_a_crop_keeps_four_fifths_of_the_area(sides):
    assert [follow(square(side), "TL").side for side in sides[:-1]] == list(sides[1:])


def test_a_crop_can_keep_four_fifths_of_the_side():
    assert follow(ROOT, "TL", rules=Rules(crop="side")) == Stimulus(10, 10, 40, 40, (0, 1, 2))


def test_children_are_four_crops_a_resolution_step_and_each_dropped_frame():
    assert ROOT.children() == {
        "TL": Stimulus(6, 6, 44, 44, (0, 1, 2)),
        "TR": Stimulus(0, 6, 44, 44, (0, 1, 2)),
        "BL": Stimulus(6, 0, 44, 44, (0, 1, 2)),
        "BR": Stimulus(0, 0, 44, 44, (0, 1, 2)),
        "scale": Stimulus(0, 0, 50, 40, (0, 1, 2)),
        "drop0": Stimulus(0, 0, 50, 50, (1, 2)),
        "drop1": Stimulus(0, 0, 50, 50, (0, 2)),
        "drop2": Stimulus(0, 0, 50, 50, (0, 1)),
    }


def test_floors_stop_the_cuts_and_name_the_result():
    assert set(square(5).children()) == {"drop0", "drop1"}
    assert square(5, (1,)).children() == {}
    kinds = [square(6).kind(), square(5).kind(), square(20, (1,)).kind()]
    assert kinds == ["minimal", "floor", "single_frame"]
    assert square(6).kind(Rules(crop="side")) == "floor"


def test_two_orders_of_the_same_cuts_are_one_node():
    low = follow(ROOT, "BR", "scale")  # its pixels are 44/36 wide, so rounding creeps in
    assert len({follow(low, "TL", "drop1", "BR"), follow(low, "BR", "TL", "drop1")}) == 1


@pytest.mark.parametrize("rules", [Rules(), Rules(crop="side"), Rules(exact_scale=True)])
def test_any_descendant_is_smaller_and_has_a_route(rules):
    chance = random.Random(0)
    for _ in range(5):
        node = ROOT
        while children := list(node.children(rules).values()):
            parent, node = node, chance.choice(children)
            assert node.side**2 * len(node.frames) < parent.side**2 * len(parent.frames)
            assert rules.exact_scale or node.x + node.extent < parent.x + parent.extent + 1e-9
            assert follow(ROOT, *route(ROOT, node, rules), rules=rules) == node
            assert route(node, parent, rules) is None


def test_a_crop_is_exactly_its_parents_pixels():
    frames = np.random.default_rng(0).integers(0, 256, (3, 50, 50), dtype=np.uint8)
    assert np.array_equal(render(frames, follow(ROOT, "TR", "drop1")), frames[[0, 2], 6:, :44])
    low = follow(ROOT, "BR", "scale")
    difference = render(frames, low)[:, 4:, 4:].astype(int) - render(frames, follow(low, "TL"))
    assert np.abs(difference).max() <= 1


def test_the_root_is_cut_from_a_square_of_any_size():
    frame = np.zeros((240, 320, 3), np.uint8)
    frame[20:120, 30:130] = (255, 0, 0)
    assert np.array_equal(cut_root([frame], 30, 20, 100), np.full((1, 50, 50), 76))
    colour = cut_root([frame, frame], 30, 20, 100, grey=False)
    assert enlarge(render(colour, square(50))).shape == (2, 100, 100, 3)
    with pytest.raises(InputError, match="inside the 320x240"):
        cut_root([frame], 300, 0, 50)


def test_a_gif_keeps_every_grey_and_the_rate():
    frames = np.random.default_rng(1).integers(0, 256, (3, 20, 20), dtype=np.uint8)
    gif = Image.open(io.BytesIO(to_gif(frames, hz=4)))
    assert (gif.info["duration"], gif.info["loop"]) == (250, 0)
    assert np.array_equal([frame.convert("L") for frame in ImageSequence.Iterator(gif)], frames)


def test_children_match_the_published_ones(real_data):
    folder = real_data / "minimal"
    rows = {row["file"]: row for row in csv.DictReader((folder / "families.csv").open())}

    def native(row):
        size = (int(row["side_px"]),) * 2
        frames = ImageSequence.Iterator(Image.open(folder / row["file"]))
        small = [f.convert("L").convert("F").resize(size, Image.BICUBIC) for f in frames]
        return np.clip(np.round(small), 0, 255).astype(np.uint8)

    cuts = {"scl": "scale", "frame1": "drop1", "frame2": "drop0"}
    errors = {"crop": [], "scale": [], "drop": []}
    for row in rows.values():
        if not row["parent"] or (row["family"], row["reduction"]) == ("PlayingPiano1", "scl"):
            continue  # that one file has a size that fits no rule
        parent = native(rows[row["parent"]])
        if row["family"] == "Rowing7":  # published as the mirror image of its children
            parent = parent[:, :, ::-1]
        cut = cuts.get(row["reduction"], row["reduction"])
        assert follow(square(parent.shape[1]), cut).side == int(row["side_px"])
        child = follow(square(parent.shape[1]), cut, rules=Rules(exact_scale=True))
        error = np.sqrt(np.mean((render(parent, child).astype(float) - native(row)) ** 2))
        errors["crop" if cut.isupper() else cut.rstrip("01")].append(error)

    assert {kind: len(found) for kind, found in errors.items()} == {
        "crop": 67,
        "scale": 9,
        "drop": 40,
    }
    assert max(errors["crop"]) < 3.8
    assert max(errors["scale"]) < 4.1
    assert max(errors["drop"]) < 5.2
