"""The models and statistics of the minimal-video tests, without Django."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator_app.core import metrics, pretrained
from annotator_app.core.bootstrap import average_precisions, draws, estimate
from annotator_app.core.nets import catalogue
from annotator_app.core.nets.classes import UCF101, class_of, with_actions
from annotator_app.core.nets.clips import Clip, Material, assign_folds, cut_like, named_group
from annotator_app.core.nets.experiment import train_learner
from tests.support.models import needs_model
from tests.support.video_models import stripes


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 4), st.integers(0, 3)), min_size=1))
def test_a_weighted_average_precision_is_that_of_the_repeated_items(items):
    relevant, scores, weights = map(np.array, zip(*items, strict=True))
    expected = metrics.average_precision(relevant.repeat(weights), scores.repeat(weights))
    [found] = average_precisions(weights[None].astype(float), relevant, scores)
    assert found == pytest.approx(expected, nan_ok=True)


def test_the_interval_of_a_mean_is_the_normal_one_and_one_video_has_none():
    values = np.random.default_rng(1).normal(size=400)
    found = estimate(draws(400) @ values / 400)
    assert found["value"] == pytest.approx(values.mean())
    assert found["high"] - found["low"] == pytest.approx(2 * 1.96 * values.std() / 20, rel=0.1)
    assert estimate(draws(1) @ np.array([3.0])) == {"value": 3, "low": None, "high": None}


def test_actions_find_their_classes():
    assert len(set(UCF101)) == 101
    found = [class_of(action, UCF101) for action in ("mopping", "Playing_Violin", "Basketball")]
    assert found == ["MoppingFloor", "PlayingViolin", "Basketball"]
    assert with_actions(UCF101, ["Playing", "Row", "rowing"])[101:] == ["Playing", "Row"]
    assert named_group("v_Rowing_g10_c05_size_30") == named_group("v_Rowing_g10_c01") != None  # noqa: E711


def test_a_negative_has_the_style_of_its_model():
    pictures = [np.full((30, 50, 3), 10 * n, np.uint8) for n in range(9)]
    for shape in ((2, 14, 14), (3, 40, 40, 3)):
        clip = cut_like(np.zeros(shape), pictures, np.random.default_rng(0))
        assert clip.shape == shape
        assert clip[0].mean() < clip[1].mean()


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 8)), min_size=4, max_size=30))
def test_no_clip_is_scored_by_a_model_that_saw_its_group(items):
    class Spy:
        """A clip's length tells its group, through any augmentation."""

        def describe(self, clips):
            return [len(clip) for clip in clips]

        def fit(self, described, positive, seed):
            assert positive.any() and not positive.all()
            return lambda more: np.isin(more, described).astype(float)

    items = [
        (role, 2 * group + role)
        for role, group in [*items, *zip([0, 0, 1, 1], [0, 1] * 2, strict=True)]
    ]
    clips = [
        Clip(
            str(n),
            ("negative", "positive")[role],
            "A",
            str(group),
            "",
            np.ones((group + 1, 2, 2), np.uint8),
        )
        for n, (role, group) in enumerate(items)
    ]
    assign_folds(clips)
    material = Material.from_bytes(Material(["A"], "A", clips).to_bytes())
    assert not train_learner(Spy(), material, 0, lambda *_: None).scores.any()


@needs_model(pretrained.BACKBONE)
@pytest.mark.parametrize("family", ["conv3d", "two_stream", "recurrent"])
def test_each_family_learns_from_a_few_positives(family, monkeypatch):
    monkeypatch.setattr("annotator_app.core.nets.networks.UPDATES", 25)
    clips = [stripes(n) if n % 4 == 0 else stripes(n).swapaxes(1, 2) for n in range(24)]
    network = catalogue.load_learner(family, steps=2)
    described, positive = network.describe([*clips, clips[0][:1]]), np.arange(24) % 4 == 0
    scores = network.fit(described[:16], positive[:16], seed=0)(described[16:])
    assert ((scores[:-1] > 0.5) == positive[16:]).all()
    assert 0 <= scores[-1] <= 1  # A single frame fits too.


@needs_model(pretrained.ZERO_SHOT)
def test_x_clip_s_shortcut_gives_what_the_whole_model_gives():
    import torch

    from annotator_app.core.nets.zero_shot import pixels_of, steps_of

    xclip, clip, classes = catalogue.load_namer("xclip"), stripes(0), ["Rowing", "PlayingViolin"]
    pixels = pixels_of(clip[steps_of(2)])[None].to(xclip.model.device)
    with torch.inference_mode():
        whole = xclip.model(pixel_values=pixels, **xclip.tokens(classes)).logits_per_video
    assert xclip([clip], classes) == pytest.approx(whole.softmax(1).cpu().numpy(), abs=2e-3)
