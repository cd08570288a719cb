"""Whatever is done to a sound file, reading it gives labels or a message, and never a crash."""

import contextlib
import json
import random
import re

import numpy as np
import pytest

from annotator_app.core.errors import InputError
from annotator_app.core.formats.registry import FORMATS, REPORT
from annotator_app.core.geometry import RunLengths
from annotator_app.core.labels import ActionSpan, Boxes, Labelling, Outline, Track
from tests.support.formats import labelled, read, write

TRIES = 60
SIZE, FRAMES = (16, 12), 4
ODD_VALUES = [None, True, -1, 0, 0.5, 10**9, 1e300, "", "x", "\0", [], [[]], [None], {}, {"a": 1}]
ODD_WORDS = ["", "-1", "0", "0.5", "999999999", "1e999", "nan", "x", "²", '"', "<", "\n"]


def sample():
    triangle = Outline(0, [[np.array([[1.0, 1], [9, 2], [4, 9]])]])
    mask = Outline(2, mask=RunLengths.encode(np.eye(*SIZE[::-1], dtype=bool)))
    boxes = Boxes.of([0, 2, 3], [[1, 1, 9, 9]] * 3, outside=[False, False, True])
    track = Track(1, "dog", [ActionSpan(0, 3, "running")], [triangle, mask], boxes)
    return labelled(Labelling([track], [0, 2]), SIZE, FRAMES)


def damaged(content, suffix, rng):
    if suffix == ".json":
        data = json.loads(content)
        parent, key = rng.choice(list(slots(data)))
        parent[key] = rng.choice(ODD_VALUES)
        return json.dumps(data).encode()
    if suffix in (".png", ".mat"):
        at = rng.randrange(len(content))
        return content[:at] if rng.random() < 0.5 else content[:at] + b"\x7f" + content[at + 1 :]
    word = rng.choice(list(re.finditer(rb"-?[\d.]+|[a-z]+", content)))
    return content[: word.start()] + rng.choice(ODD_WORDS).encode() + content[word.end() :]


def slots(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield value, key
        yield from slots(value[key])


@pytest.mark.parametrize("name", FORMATS)
def test_damage_never_crashes_a_reader(name, tmp_path):
    rng = random.Random(0)
    write(name, [sample()], tmp_path / "out")
    files = [p for p in sorted(tmp_path.rglob("*.*")) if p.suffix != ".mp4" and p.name != REPORT]
    files = [path for path in files if path.stat().st_size]
    for path in rng.choices(files, k=TRIES):
        sound = path.read_bytes()
        path.write_bytes(damaged(sound, path.suffix, rng))
        with contextlib.suppress(InputError):
            read(tmp_path / "out", SIZE, FRAMES, chosen=True)
        path.write_bytes(sound)
    assert read(tmp_path / "out", SIZE, FRAMES, chosen=True)[0].tracks
