from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from annotator_app.core.split import Item, split


def videos(counts, first=1):
    pairs = [pair for pair, count in counts.items() for _ in range(count)]
    return [Item(n, f"file{n}", "", pair, "") for n, pair in enumerate(pairs, first)]


@given(
    st.dictionaries(st.text("abc", max_size=3), st.integers(1, 40), min_size=1), st.integers(0, 9)
)
def test_each_pair_is_within_one_video_of_its_share_and_can_be_learnt(counts, seed):
    items = videos(counts)
    sides = split(items, 0.25, seed)
    tested = Counter(item.pair for item in items if sides[item.id] == "test")
    for pair, count in counts.items():
        assert abs(tested[pair] - count / 4) <= 1
        assert tested[pair] < count


def test_many_rare_pairs_still_fill_the_test_side():
    sides = split(videos({str(n): 2 for n in range(30)}), 0.2, 0)
    assert 10 <= Counter(sides.values())["test"] <= 14


def test_the_seed_decides_and_new_videos_move_no_old_one():
    items = videos({"a": 20, "b": 20})
    sides = split(items, 0.2, 1)
    assert sides == split(reversed(items), 0.2, 1) != split(items, 0.2, 2)
    grown = [item._replace(side=sides[item.id]) for item in items] + videos({"a": 10}, first=100)
    after = split(grown, 0.2, 5)
    assert sides.items() <= after.items()
    assert Counter(after.values()) == {"train": 40, "test": 10}


@given(st.integers(0, 50))
def test_copies_and_trims_share_a_side(seed):
    relatives = [
        Item(101, "file1", "", "b", ""),
        Item(102, "clip", "file1", "a", ""),
        Item(103, "clip", "", "b", ""),
    ]
    sides = split(videos({"a": 6, "b": 6}) + relatives, 0.5, seed)
    assert sides[1] == sides[101] == sides[102] == sides[103]


def test_videos_in_the_bin_count_towards_no_share():
    binned = [item._replace(side="test", binned=True) for item in videos({"a": 5}, first=100)]
    sides = split(videos({"a": 10}) + binned, 0.2, 0)
    assert Counter(sides[n] for n in range(1, 11)) == {"train": 8, "test": 2}
