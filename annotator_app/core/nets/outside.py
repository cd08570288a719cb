"""For a model that runs elsewhere: the clips as files, and its scores back as a table."""

import io
from collections.abc import Iterator
from functools import cache

import numpy as np

from annotator_app.core.errors import InputError
from annotator_app.core.formats.archives import Entry
from annotator_app.core.grading.text import folded
from annotator_app.core.nets.clips import Clip, Material
from annotator_app.core.nets.experiment import Answers
from annotator_app.core.spreadsheet import csv_chunks, read_table

COLUMNS = ["clip", "role", "class", "group", "fold", "side", "source"]


def clip_files(material: Material) -> Iterator[Entry]:
    clips = [clip for clip in material.clips if clip.role != "root"]
    rows = [(c.id, c.role, c.asked, c.group, c.fold, c.side, c.label) for c in clips]
    yield Entry("clips.csv", "".join(csv_chunks(COLUMNS, rows)).encode())
    yield Entry("classes.txt", "\n".join(material.classes).encode())
    for clip in clips:
        np.save(out := io.BytesIO(), clip.frames)
        yield Entry(f"clips/{clip.id}.npy", out.getvalue())


def read_scores(data: bytes, name: str, material: Material) -> Answers:
    """A row for each clip and class. Leaving out some of a test's clips is an error."""
    clips = {clip.id: n for n, clip in enumerate(material.clips)}
    classes = {folded(name): n for n, name in enumerate(material.classes)}
    key_of = cache(folded)
    named = np.full((len(clips), len(classes)), np.nan)
    for line, row in read_table(data, name, ["clip", "class", "score"]):
        place = f"{name}, line {line}"
        clip, column = (
            clips.get(row["clip"].lower().removesuffix(".npy")),
            classes.get(key_of(row["class"])),
        )
        if clip is None:
            raise InputError(f"{place}: this run has no clip “{row['clip'][:80]}”.")
        if column is None:
            raise InputError(f"{place}: “{row['class'][:80]}” is not in classes.txt.")
        score = _probability(row["score"], place)
        if not np.isnan(named[clip, column]) and named[clip, column] != score:
            raise InputError(f"{place}: this clip and class already have another score.")
        named[clip, column] = score
    answers = Answers.from_names(material, named)
    scored = ~np.isnan(answers.scores)
    if not scored.any():
        raise InputError(f"{name}: no clip has a score for its class in clips.csv.")
    started = {_test_of(material.clips[n]) for n in np.flatnonzero(scored)}
    unscored = (material.clips[n] for n in np.flatnonzero(~scored))
    if missing := [clip for clip in unscored if _test_of(clip) in started]:
        raise InputError(
            f"{name}: {len(missing):,} of the clips lack a score, such as {missing[0].id} for "
            f"{missing[0].asked}. Score all of an action's clips in a test, or none."
        )
    return answers


def _test_of(clip: Clip) -> tuple[str, str]:
    return "positive" if clip.role == "negative" else clip.role, clip.asked


def _probability(text: str, place: str) -> float:
    try:
        score = float(text.replace(",", ".").removesuffix("%")) / (100 if "%" in text else 1)
    except ValueError:
        score = np.nan
    if not 0 <= score <= 1:
        raise InputError(f"{place}: a score is a probability from 0 to 1, not “{text[:80]}”.")
    return score
