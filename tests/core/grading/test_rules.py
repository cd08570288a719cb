import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator_app.core.errors import InputError
from annotator_app.core.grading import Words, agreement, answer_key, judge

ROWING = Words.from_dict(
    {
        "objects": ["boat", "canoe", "oar"],
        "actions": ["Rowing", "paddle"],
        "rejected_objects": ["dog", "rowing machine"],
        "rejected_actions": ["swimming"],
    }
)


@pytest.mark.parametrize(
    ("thing", "action", "verdict"),
    [
        ("boat", "rowing", True),
        ("Two BOATS.", "he rows", True),
        ("a man rowing a boat", "", True),
        ("rowed", "oars", True),
        ("canoé", "paddling", True),
        ("baot", "rowign", True),
        ("boat", "rowng", True),
        ("boat", "padling", True),
        ("boat", "not sure, rowing?", True),
        ("", "", False),
        ("I don't know", "n/a", False),
        ("???", "no idea", False),
        ("dog", "rowing", False),
        ("boat", "swam", False),
        ("big dog", "jumping about", False),
        ("rowing machine", "rowing", False),
        ("boat", "not rowing", False),
        ("it isn't a boat", "rowing", False),
        ("boat", "not rowing but sculling", None),
        ("boat", "rowing or sailing", None),
        ("boat", "rowing/swimming", None),
        ("dog in a boat", "rowing", None),
        ("dog in a skiff", "rowing", None),
        ("boat", "sculling past a swimming duck", None),
        ("boat", "I don't believe he is rowing", None),
        ("boat", "not swimming", None),
        ("boat", "mowing", None),
        ("boat", "roping", None),
        ("coat", "rowing", None),
        ("boot", "rowing", None),
        ("person", "rowing", None),
        ("лодка", "гребля", None),
    ],
)
def test_what_the_words_settle(thing, action, verdict):
    assert judge(answer_key(thing, action), ROWING) is verdict


@pytest.mark.parametrize(
    ("listed", "typed", "matches"),
    [
        ("mopping", "mops", True),
        ("mop", "mopped", True),
        ("biking", "bikes", True),
        ("ride", "rode", True),
        ("fly", "flies", True),
        ("man", "men", True),
        ("skiing", "skis", True),
        ("playing violin", "plays the violin", True),
        ("vacuum", "vacum", True),
        ("hopping", "hoping", False),
        ("diving", "driving", False),
        ("biking", "baking", False),
        ("car", "caring", False),
        ("swing", "swig", False),
        ("horse", "hose", False),
        ("violin", "viola", False),
        ("playing", "praying", False),
    ],
)
def test_inflections_and_slips(listed, typed, matches):
    assert bool(judge(answer_key(typed, ""), Words(objects=(listed,)))) is matches


def test_one_word_does_not_name_both_object_and_action():
    words = Words(objects=("mop",), actions=("mopping",))
    assert judge(answer_key("mop", "mopping"), words) is True
    assert judge(answer_key("mop", "standing"), words) is None
    assert judge(answer_key("person", "mopping"), words) is None


def test_answers_that_differ_only_in_form_share_a_key():
    assert answer_key("  A Boat. ", "ROWING!") == answer_key("a  boat", "rowing")
    assert answer_key("a", "b c") != answer_key("a b", "c")


def test_words_that_contradict_each_other_are_refused():
    with pytest.raises(InputError, match="both accepted and rejected"):
        Words.from_dict({"objects": ["Boat"], "rejected_objects": ["boat "]})
    with pytest.raises(InputError, match="at least one"):
        Words.from_dict({"objects": [" ", "?"]})


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text(max_size=30), st.text(max_size=30))
def test_any_text_has_a_key_and_noise_is_never_right(thing, action):
    key = answer_key(thing, action)
    assert key.count("|") == 1
    assert not judge(key, ROWING)


def test_kappa():
    pairs = [(True, True)] * 20 + [(True, False)] * 5 + [(False, True)] * 10 + [(False, False)] * 15
    result = agreement(pairs)
    assert (result.answers, result.share, result.kappa) == (50, 0.7, pytest.approx(0.4))
    assert agreement([(True, True)]).kappa is None
    assert agreement([]) is None
