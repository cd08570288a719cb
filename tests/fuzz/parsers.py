"""Coverage-guided fuzzing of the parsers written here. Anything but a user's error is a find.

An input's first byte chooses the parser. Finds are saved in .cache/fuzz/finds.
"""

import importlib
import io
import json
import pkgutil
import random
import shutil
import sys
import traceback
import warnings
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import atheris
import numpy as np
import orjson

from annotator_app.core.labels import reshaping

with atheris.instrument_imports(include=["annotator_app"]):
    from annotator_app import core
    from annotator_app.core import money, spreadsheet
    from annotator_app.core.errors import UserError
    from annotator_app.core.formats.registry import FORMATS, REPORT
    from annotator_app.core.formats.sources import open_source
    from annotator_app.core.grading import Words, answer_key, judge
    from annotator_app.core.labels import checks, edits, wire
    from annotator_app.core.reduction import enlarge, to_gif
    from annotator_app.core.results.published import read_families
    from annotator_app.core.video import probe
    from benchmarks.report import CACHE
    from tests.core.formats.test_damaged_files import FRAMES, SIZE, damaged, sample
    from tests.support import formats
    from tests.support.clips import clip_bytes

    for package in (core.formats, core.video):  # These load their readers on first use.
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            importlib.import_module(module.name)

FOLDER = CACHE / "fuzz"
VIDEO = SimpleNamespace(width=SIZE[0], height=SIZE[1], frame_count=FRAMES)
FAMILIES = b"""family,file,role,side_px,reduction,human_rate
Rowing1,a.gif,minimal,20,,80
Rowing1,a.gif,spatial,17,TL,30
"""


def annotation_file(folder, path, sound, data):
    """One file of a sound export is replaced."""
    path.write_bytes(data)
    try:
        formats.read(folder, SIZE, FRAMES, chosen=True)
    finally:
        path.write_bytes(sound)


def families(folder, data):
    (folder / "families.csv").write_bytes(data)
    with open_source([folder]) as source:
        read_families(source)


def labelling(data):
    checks.check_labelling(wire.read_labelling(data), VIDEO)


def edit(data):
    change = edits.read_edit(data)
    edits.edited_tracks(change, {track.id: track for track in sample().labelling.tracks}, VIDEO)
    edits.edited_frames(change, [0], VIDEO)


def in_json(parse, data):
    with suppress(orjson.JSONDecodeError):
        if isinstance(value := orjson.loads(data), dict):
            parse(value)


def typed(data):
    text = data.decode(errors="replace")
    judge(answer_key(text, text[::-1]), Words(objects=("boat",), actions=("rowing",)))
    money.to_minor(text)


def targets(scratch):
    """(parser, a sound input, its suffix)"""
    for name in FORMATS:
        formats.write(name, [sample()], folder := scratch / name)
        files = [path for path in sorted(folder.rglob("*.*")) if path.name != REPORT]
        for suffix, path in {path.suffix: path for path in files if path.stat().st_size}.items():
            if suffix != ".mp4":
                sound = path.read_bytes()
                yield partial(annotation_file, folder, path, sound), sound, suffix
    archive = formats.zipped({"a/gt.txt": "1,1,1,1,5,5", "b.zip": formats.zipped({"c.md": ""})})
    yield partial(annotation_file, *[scratch / "a.zip"] * 2, archive), archive, ".png"
    formats.save(scratch / "families", {"a.gif": to_gif(enlarge(np.zeros((2, 20, 20), np.uint8)))})
    yield partial(families, scratch / "families"), FAMILIES, ".csv"
    whole = json.loads(
        orjson.dumps(wire.write_labelling(sample().labelling), option=orjson.OPT_SERIALIZE_NUMPY)
    )
    (track,) = whole["tracks"]
    triangle, mask = track["polygons"]
    for parse, value in [
        (labelling, whole),
        (edit, {"id": "a", "version": 1, "ops": [track | {"op": "track", "drop_boxes": [2]}]}),
        (
            reshaping.blend_pairs,
            {"pairs": [{"start": [triangle["rings"]], "end": [triangle["rings"]] * 2}]},
        ),
        (reshaping.trace_mask, {"mask": mask["mask"]}),
    ]:
        yield partial(in_json, parse), json.dumps(value).encode(), ".json"
    yield partial(spreadsheet.read_table, name="a", required=["a"]), b'a;b\n1;"2"\n', ".csv"
    yield typed, b"1,250.50", ".txt"
    yield lambda data: probe(io.BytesIO(data)), clip_bytes(2, SIZE), ".png"


def keep(data, error):
    """The first input for each kind of error on each of our lines. Fuzzing goes on."""
    frames = traceback.extract_tb(error.__traceback__)
    place = [frame for frame in frames if "site-packages" not in frame.filename][-1]
    find = FOLDER / f"finds/{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}"
    if not find.exists():
        find.write_bytes(data)
        print(find, "".join(traceback.format_exception(error)), sep="\n", flush=True)


def main(seconds):
    warnings.simplefilter("ignore")
    for name in ("finds", "scratch"):
        shutil.rmtree(FOLDER / name, ignore_errors=True)
    (scratch := FOLDER / "scratch").mkdir(parents=True)
    parsers, sounds, suffixes = zip(*targets(scratch), strict=True)
    for name in ("corpus", "finds"):
        (FOLDER / name).mkdir(exist_ok=True)
    for number, sound in enumerate(sounds):
        (FOLDER / f"corpus/sound-{number}").write_bytes(bytes([number]) + sound)

    def run(data):
        try:
            if data and data[0] < len(parsers):
                parsers[data[0]](data[1:])
        except UserError:
            pass
        except Exception as error:
            keep(data, error)

    def mutate(data, most, seed):
        """Half of the changes keep the syntax, and put an odd value in a word's place."""
        if seed % 2 and data and data[0] < len(parsers):
            with suppress(ValueError, IndexError, RecursionError):
                return (
                    data[:1] + damaged(data[1:], suffixes[data[0]], random.Random(seed))[: most - 1]
                )
        return data[:1] + atheris.Mutate(data[1:], most - 1)

    limits = ["-timeout=20", "-rss_limit_mb=2000", f"-artifact_prefix={FOLDER}/finds/"]
    work = [f"-max_total_time={seconds}", f"{FOLDER}/corpus"]
    atheris.Setup(
        ["fuzz", "-verbosity=0", "-print_final_stats=1", *limits, *work], run, custom_mutator=mutate
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main(sys.argv[1])
