"""The tracker with the real model, on a few generated frames."""

from dataclasses import replace

import numpy as np
import pytest

from annotator_app.core import pretrained
from annotator_app.core.assist.passes import Key
from annotator_app.core.assist.tracker import Tracker
from annotator_app.core.geometry import box_iou
from annotator_app.core.labels import Boxes, Track
from tests.support.models import needs_model
from tests.support.walker import SIZE, walker

pytestmark = needs_model(pretrained.OUTLINER)


@pytest.fixture
def passes():
    from worker_tasks.handlers.assist import _passes

    return _passes(with_model=True)


def test_it_reports_a_hidden_actor_and_finds_it_again(passes):
    clip = walker(hidden=range(2, 4))
    sightings = passes.run(replace(clip.frames(), name="hidden"), Key(0, clip.box(0)), 1, 5)
    assert [s.steadiness > 0.5 for s in sightings] == [True, True, False, False, True, True]
    assert min(box_iou(sightings[n].box, clip.box(n)) for n in (1, 4, 5)) > 0.8


@pytest.mark.parametrize("box", [[0, 0, *SIZE], [191, 127, 192, 128], [-20, 60, 250, 61]])
def test_an_odd_box_on_a_blank_picture_gives_no_box_off_the_picture(passes, box):
    blank = replace(walker().frames(), frame=lambda n: walker().pictures[n] * 0, count=2)
    track = Track(1, "dog", boxes=Boxes.of([0], [box]))
    result = Tracker(blank, SIZE, passes).track(track, "boxes", 0)
    found = result.found.boxes
    assert [*found.frames, *result.unsure] == [1]
    assert np.all((found.xyxy >= 0) & (found.xyxy <= SIZE * 2))
