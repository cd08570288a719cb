import json

import pytest

from annotator_app.core.errors import InputError
from annotator_app.core.taxonomy import A2D, Taxonomy


def test_a2d_has_43_valid_pairs():
    assert (len(A2D.actors), len(A2D.actions), len(A2D.pairs)) == (7, 9, 43)
    assert (A2D.pair("dog", "running").id, A2D.pair("dog", "running").rgb) == (77, (255, 103, 194))
    assert A2D.pair("car", "eating") is None
    assert Taxonomy.from_json(json.loads(json.dumps(A2D.to_json()))) == A2D


def test_adding_keeps_ids_and_knows_names_in_any_case():
    wider = A2D.adding([(" Dog ", "RUNNING"), ("horse", "Running"), ("HORSE", "running")])
    assert wider.pairs[:43] == A2D.pairs
    assert [(pair.id, pair.name) for pair in wider.pairs[43:]] == [(80, "horse-running")]


@pytest.mark.parametrize(
    "change",
    [
        {"actors": ["dog", "Dog"]},
        {"actors": ["dog", " "]},
        {"pairs": [{"actor": "cat", "action": "run"}]},
        {"pairs": [{"actor": "dog", "action": "run"}] * 2},
        {"pairs": [{"actor": "dog", "action": "run", "id": 70_000}]},
    ],
)
def test_a_taxonomy_that_contradicts_itself_is_refused(change):
    with pytest.raises(InputError):
        Taxonomy.from_json({"actors": ["dog"], "actions": ["run"], "pairs": []} | change)
