import numpy as np
import pytest

from annotator_app.core.check_clips import MOTIONS, pick_check_clip
from annotator_app.core.sheets import from_sheet, to_sheet


@pytest.mark.parametrize("shape", [(1, 5, 5), (2, 9, 9), (3, 7, 11, 3), (5, 100, 100), (7, 4, 6)])
def test_a_sheet_gives_its_frames_back_exactly(shape):
    frames = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    assert np.array_equal(from_sheet(to_sheet(frames), len(frames)), frames)


def test_check_clips_move_and_show_no_studied_action():
    clips = {pick_check_clip(str(seed), ["Slide", "Rowing"]) for seed in range(60)}
    assert {clip.motion for clip in clips} == set(MOTIONS) - {"sliding sideways"}
    assert all((clip.frames()[0] != clip.frames()[1]).any() for clip in clips)
