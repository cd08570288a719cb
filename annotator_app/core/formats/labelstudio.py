"""Label Studio video JSON. Coordinates are percent; frames count from 1 at the project's rate.

A key frame is always in view itself, and `enabled: false` hides the box from the next frame on.
Actions are timeline labels whose parent is the track.
"""

import re
from collections.abc import Iterator
from itertools import chain
from operator import itemgetter
from typing import Any
from urllib.parse import parse_qs, quote, unquote
from xml.sax.saxutils import quoteattr

import numpy as np
from orjson import Fragment

from annotator_app.core.formats.building import closed
from annotator_app.core.formats.found import NO_LABEL, Found, FoundTrack, FoundVideo
from annotator_app.core.formats.parsing import (
    MAX_NUMBER,
    Place,
    last_part,
    number,
    read_json,
    whole,
)
from annotator_app.core.formats.sightings import box_rows
from annotator_app.core.formats.sources import File, Source
from annotator_app.core.formats.writing import (
    Entry,
    Export,
    LabelledVideo,
    fill_rows,
    lacks_tracks,
    to_json,
)
from annotator_app.core.labels import ActionSpan, Boxes, Track

DEFAULT_RATE = 24.0
EXACT = "frames_are_exact"  # Our own mark in a task's `meta`: no conversion by time is needed.
KEY_FIELDS = ("frame", "x", "y", "width", "height", "enabled", "rotation")
KEY_DEFAULTS = {"enabled": True, "rotation": 0}
UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")
ROW = b'{"frame":%s,"x":%s,"y":%s,"width":%s,"height":%s,"time":%s,"rotation":0,"enabled":%s'
ROW_ENDS = np.array([b'true,"auto":true},', b"true},", b"false},"], dtype=object)


def read(source: Source, files: list[File], found: Found) -> None:
    for file in files:
        data, root = read_json(file)
        tasks = enumerate(file.paced(data)) if isinstance(data, list) else [(None, data)]
        for index, task in tasks:
            with root if index is None else root.at(index) as place:
                _read_task(task, place, found)


def _read_task(task: Any, place: Place, found: Found) -> None:
    results, model = _results(task, place, found)
    if results is None:
        found.skipped.add("Tasks with no annotation", place)
        return
    video = found.add_video(place, *_names(task.get("data") or task) or [place.file.path.stem])
    video.in_percent, video.model = True, model
    tracks: dict[Any, FoundTrack] = {}
    timelines = []
    for where, result in results:
        with where:
            if result["type"] == "timelinelabels":
                timelines.append((where, result))
            elif result["type"] != "videorectangle":
                found.skipped.add(f"Results of the type “{str(result['type'])[:40]}”", where)
            elif result["value"]["sequence"]:
                tracks[result.get("id")] = _read_track(result["value"], where, found, video)
                numbered = re.fullmatch(r"track_([0-9]{1,9})", str(result.get("id")))
                video.tracks[-1].id = int(numbered[1]) if numbered else 0
    for where, result in timelines:
        with where:
            if result.get("parentID") and (track := tracks.get(result["parentID"])):
                action = str(result["value"]["timelinelabels"][0])
                ends = [(whole(r["start"]), whole(r["end"])) for r in result["value"]["ranges"]]
                track.actions += [ActionSpan(start - 1, end - 1, action) for start, end in ends]
            else:
                found.skipped.add("Timeline labels that belong to no track", where)
    if (task.get("meta") or {}).get(EXACT):
        video.rate = None


def _results(task: Any, place: Place, found: Found) -> tuple[list[tuple[Place, Any]] | None, str]:
    """The results of one annotation or prediction, and the model's name if it is the latter."""
    order = (
        ["predictions", "annotations"]
        if found.predictions_wanted
        else ["annotations", "predictions"]
    )
    for kind in order:
        rows = [
            (i, row) for i, row in enumerate(task.get(kind) or []) if not row.get("was_cancelled")
        ]
        if rows:
            found.skipped.add(f"Earlier {kind} of the same task", place, len(rows) - 1)
            index, chosen = max(rows, key=lambda row: (bool(row[1].get("ground_truth")), row[0]))
            model = str(chosen.get("model_version") or "model") if kind == "predictions" else ""
            return _listed(chosen["result"], place.at(kind, index, "result")), model
    if "result" in task:
        return _listed(task["result"], place.at("result")), str(task.get("model_version") or "")
    minimal = [  # JSON-MIN: the values stand in a list that is named after their control.
        (place.at(name, index), {"type": "videorectangle", "value": value})
        for name, values in task.items()
        if isinstance(values, list)
        for index, value in enumerate(values)
        if isinstance(value, dict) and "sequence" in value
    ]
    return minimal or None, ""


def _listed(results: list[Any], place: Place) -> list[tuple[Place, Any]]:
    return [(place.at(index), result) for index, result in enumerate(results)]


def _names(data: dict[str, Any]) -> list[str]:
    """The stem of the video's address, with and without the prefix that an upload gets."""
    addresses = (v for k, v in data.items() if isinstance(v, str) and "video" in k.lower())
    path, _, query = next(addresses, "").partition("?")
    path = parse_qs(query).get("d", [unquote(path)])[0] if query else unquote(path)
    stem = last_part(path).rsplit(".", 1)[0]
    return [stem, UPLOAD_PREFIX.sub("", stem)] if stem else []


def _read_track(value: Any, place: Place, found: Found, video: FoundVideo) -> FoundTrack:
    keys = _key_table(value["sequence"], place)
    frames, enabled = keys[:, 0], keys[:, 5]
    keys[:, 3:5] += keys[:, 1:3]
    boxes = Boxes.of(frames - 1, keys[:, 1:5])
    if not enabled.all():
        boxes = closed(boxes, ends=enabled[np.argsort(frames, kind="stable")] == 0)
    found.notes.add("Rotated boxes, imported upright", place, int(np.count_nonzero(keys[:, 6])))
    label, *others = value.get("labels") or value.get("videorectanglelabels") or [NO_LABEL]
    for other in others:
        found.skipped.add(f"The label “{other}” on a track that already has one", place)
    last = int(frames.argmax())
    track = FoundTrack(0, str(label), boxes=boxes, place=place)
    track.last_place = place.at("value", "sequence", last)
    video.tracks.append(track)
    if video.rate is None or frames[last] > video.tracks[0].boxes.frames[-1] + 1:
        video.rate = _rate(value, value["sequence"][last])
    if value.get("framesCount"):
        video.stop = whole(value["framesCount"]) - 1
    return track


def _key_table(sequence: list[Any], place: Place) -> np.ndarray:
    """KEY_FIELDS as columns: all at once if they are sound, else one by one to find the fault."""
    pick = itemgetter(*KEY_FIELDS)
    try:
        flat = chain.from_iterable(map(pick, sequence))
        table = np.fromiter(flat, float, len(sequence) * len(KEY_FIELDS))
        if np.abs(table).max() <= MAX_NUMBER and not (table[:: len(KEY_FIELDS)] % 1).any():
            return table.reshape(len(sequence), -1)
    except (KeyError, TypeError, ValueError):
        pass
    rows = []
    for index, key in enumerate(sequence):
        with place.at("value", "sequence", index):
            frame, *rest = pick(KEY_DEFAULTS | {k: v for k, v in key.items() if v is not None})
            rows.append([whole(frame), *map(number, rest)])
    return np.array(rows, dtype=float)


def _rate(value: Any, key: Any) -> float:
    """The project's frame rate, which the file gives only through its times."""
    if key.get("time"):
        frames, seconds, slack = number(key["frame"]), number(key["time"]), 0.05
    elif value.get("framesCount") and value.get("duration"):
        frames, seconds, slack = number(value["framesCount"]), number(value["duration"]), 1
    else:
        return DEFAULT_RATE
    rate = frames / seconds
    if not 0.01 <= rate <= 10_000:
        raise ValueError(f"the times give a frame rate of {rate:g}")
    return round(rate) if rate >= 1 and abs(round(rate) * seconds - frames) <= slack else rate


def write(export: Export) -> Iterator[Entry]:
    rates: set[float] = set()
    # Deflating interpolated rows would take longer than everything else together.
    yield Entry("tasks.json", _tasks(export, rates), compress=not export.interpolate)
    yield Entry("label_config.xml", _config(export, min(rates, default=DEFAULT_RATE)).encode())
    if len(rates) > 1:
        shown = ", ".join(f"{rate:g}" for rate in sorted(rates))
        export.notes.add(
            "Frame rates, each of which needs its own Label Studio project", shown, len(rates)
        )


def _tasks(export: Export, rates: set[float]) -> Iterator[bytes]:
    yield b"["
    for video in export.each(lacks_tracks):
        rates.add(round(video.rate, 3))
        data = {"video": f"{quote(video.stem)}.mp4"}
        task = to_json({"id": video.number, "data": data, "meta": {EXACT: True}})
        yield b"," * bool(export.written) + b"\n" + task[:-1] + b',"annotations":[{"result":['
        results = (_track_results(t, video, export.interpolate) for t in video.labelling.tracks)
        for index, text in enumerate(filter(None, results)):
            yield b"," + text if index else text
        yield b"]}]}"
    yield b"\n]\n"


def _track_results(track: Track, video: LabelledVideo, interpolate: bool) -> bytes:
    boxes, is_key = box_rows(track, video.frame_count)
    ends = np.append(boxes.outside[1:], False)[: len(boxes)]
    kept = ~boxes.outside & (is_key | ends | interpolate)
    if not kept.any():
        return b""
    frames = boxes.frames[kept] + 1
    x1, y1, x2, y2 = (boxes.xyxy[kept] * (100 / np.array([video.width, video.height] * 2))).T
    numbers = np.round([x1, y1, x2 - x1, y2 - y1, frames / video.rate], 5)
    endings = ROW_ENDS[np.where(ends, 2, is_key)[kept]].tolist()
    names = {"id": f"track_{track.id}", "to_name": "video"}
    value = {
        "labels": [track.actor or NO_LABEL],
        "framesCount": video.frame_count,
        "duration": video.frame_count / video.rate,
        "sequence": Fragment(b"[" + fill_rows(ROW, [frames, *numbers, endings])[:-1] + b"]"),
    }
    results: list[Any] = [names | {"from_name": "box", "type": "videorectangle", "value": value}]
    for index, span in enumerate(track.actions):
        ranges = [{"start": span.start + 1, "end": span.end + 1}]
        results.append(
            names
            | {"id": f"{names['id']}_{index}", "parentID": names["id"], "from_name": "action"}
            | {
                "type": "timelinelabels",
                "value": {"ranges": ranges, "timelinelabels": [span.action]},
            }
        )
    return b",".join(map(to_json, results))


def _config(export: Export, rate: float) -> str:
    actors, actions = (
        "".join(f"    <Label value={quoteattr(name)}/>\n" for name in names)
        for names in (export.taxonomy.actors, export.taxonomy.actions)
    )
    return (
        f'<View>\n  <Labels name="label" toName="video">\n{actors}  </Labels>\n'
        f'  <TimelineLabels name="action" toName="video">\n{actions}  </TimelineLabels>\n'
        f'  <Video name="video" value="$video" frameRate="{rate:g}"/>\n'
        '  <VideoRectangle name="box" toName="video"/>\n</View>\n'
    )
