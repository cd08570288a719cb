"""Real files from each tool give the counts that come with them."""

import json
from collections import Counter

import numpy as np

from annotator_app.core.formats.mot import CLASSES
from tests.support.formats import read, remarks

NO_AREA = {"point", "points", "line", "linestrip", "polyline"}


def test_real_files_give_their_counts(real_data):
    folder = real_data / "formats"
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        got = summarise(folder / name, expected)
        assert got == {key: wanted(name, expected)[key] for key in got}, name


def wanted(name, expected):
    skipped = sum(n for kind, n in expected["shape_types"].items() if kind in NO_AREA)
    labels = expected["labels"] or {"object": expected["objects"]}
    if name.startswith("mot") and expected["labels"]:
        labels = {CLASSES[int(number) - 1]: count for number, count in labels.items()}
    labels = {label.lower(): count for label, count in labels.items()}
    without = {"cvat/frame_step.xml": {"ii": 1, "klhg": 1}}.get(name) or (
        {"line": 1, "line_strip": 1, "point": 1} if skipped else {}
    )
    return {
        "shapes": expected.get("shapes_after_interpolation", expected["shapes"]) - skipped,
        "skipped": skipped,
        "labels": Counter(labels) - Counter(without),
        "first_shape": True,
    }


def summarise(path, expected):
    size = expected.get("size") or expected.get("assumed_size")
    if "images" in expected:
        first = json.loads(path.read_text())["images"][0]
        size = first["width"], first["height"]
    frames = expected.get("frames_count", expected["frame_range"][1] + 1)
    if path.name == "frame_step.xml":
        frames = 11  # Its box blends on through frames that a step of three leaves unwritten.
    rate = expected.get("frame_rate", 25)
    labelling, found = read(path, size or (1920, 1080), frames, rate, chosen=True)
    seen = [track.boxes_at(range(frames)) for track in labelling.tracks]
    parts = sum(len(key.parts) - 1 for t in labelling.tracks for key in t.outlines if key.parts)
    skips = remarks(found.skipped)
    return {
        "shapes": sum(map(len, seen)) + (parts if path.parent.name == "labelme" else 0),
        "skipped": sum(count for what, count in skips.items() if "no area" in what),
        "labels": Counter(track.actor.lower() for track in labelling.tracks),
        "first_shape": any(has_shape(t, expected["first_shape"]) for t in labelling.tracks),
    }


def has_shape(track, shape):
    coordinates = np.array(shape["coordinates"])
    if shape["type"] == "polygon":
        outline = track.outline_at(shape["frame"])
        values = outline.parts[0][0].ravel() if outline and outline.parts else []
    else:
        values = track.boxes_at(shape["frame"]).xyxy.ravel()
    return len(values) == len(coordinates) and np.allclose(values, coordinates, atol=1e-3)
