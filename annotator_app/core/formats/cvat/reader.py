"""Read CVAT's XML: the tracks of a task, a job or a project, or the shapes on its images."""

import re
from collections import Counter, defaultdict
from pathlib import PurePosixPath

import numpy as np

from annotator_app.core.formats.building import TrackBuilder, TrackSet
from annotator_app.core.formats.coco.rle import checked
from annotator_app.core.formats.found import Found, FoundVideo
from annotator_app.core.formats.parsing import (
    Node,
    check_mask_size,
    flag,
    last_part,
    number,
    points,
    read_size,
    read_xml,
    whole,
)
from annotator_app.core.formats.sources import File, Source
from annotator_app.core.geometry import RunLengths
from annotator_app.core.labels import Outline

INSTANCE = "praxino_track"  # Our attribute on the CVAT tracks that together are one actor.
UNSET = "__undefined__"


def read(source: Source, files: list[File], found: Found) -> None:
    for file in files:
        root = read_xml(file)
        tasks = root.all("meta/project/tasks/task")
        offsets: Counter[str] = Counter()  # A project's frames count on through each subset.
        nodes = defaultdict(list)
        for node in root.children():
            nodes[node.get("task_id") if tasks else None].append(node)
        for task in tasks or root.all("meta/task") or root.all("meta/job") or [root]:
            with task.place:
                own = nodes[task.words("id") if tasks else None]
                subset = task.words("subset")
                offsets[subset] += _read_task(root, task, own, offsets[subset], found)


def _read_task(root: Node, task: Node, nodes: list[Node], offset: int, found: Found) -> int:
    """Returns how many frame numbers the task takes up."""
    path = task.place.file.path
    source = PurePosixPath(last_part(task.words("source") or root.words("meta/source"))).stem
    name = task.words("name")
    video = found.add_video(
        task.place, name, source, PurePosixPath(name).stem, path.stem, path.parent.name
    )
    for size in task.all("original_size") or root.all("meta/original_size"):
        video.size = read_size(size.words("width"), size.words("height"))
    step = whole("".join(re.findall(r"\d+", task.words("frame_filter"))) or 1)
    length = whole(task.words("start_frame") or 0) + whole(task.words("size") or 0) * step
    if task.words("stop_frame") or length:
        video.stop = whole(task.words("stop_frame") or length - step)
    tracks = TrackSet(found, video)
    for node in root.file.paced(nodes, start=0.5):
        with node.place:
            if node.tag == "track":
                _read_track(node, offset, tracks)
            elif node.tag == "image":
                _read_image(node, tracks)
    tracks.finish(sorted(video.labelled_frames) or None)
    _set_labelled_frames(root, video)
    return length


def _read_track(node: Node, offset: int, tracks: TrackSet) -> None:
    instance = node.words(f"*/attribute[@name='{INSTANCE}']")
    number = whole(instance) if instance.isdigit() else whole(node.get("id", -1)) + 1
    track = tracks.get(instance or None, node.get("label"), node.place, number)
    for shape in node.children():
        with shape.place:
            if shape.tag != "attribute":
                _read_shape(shape, whole(shape.attrib["frame"]) - offset, track, tracks.video)


def _read_image(node: Node, tracks: TrackSet) -> None:
    video, frame = tracks.video, whole(node.attrib["id"])
    video.labelled_frames.append(frame)
    video.stop = None
    if size := read_size(node.get("width"), node.get("height")):
        video.size = video.size or size
        video.frame_sizes[frame] = size
    for shape in node.children():
        with shape.place:
            _read_shape(shape, frame, tracks.get(None, shape.get("label"), shape.place), video)


def _read_shape(shape: Node, frame: int, track: TrackBuilder, video: FoundVideo) -> None:
    place, found = shape.place, track.found
    outside, occluded = flag(shape.get("outside")), flag(shape.get("occluded"))
    key = flag(shape.get("keyframe", 1))
    flags = {"occluded": occluded, "outside": outside, "source": "person" if key else "tracker"}
    if shape.tag == "box":
        xyxy = [number(shape.attrib[side]) for side in ("xtl", "ytl", "xbr", "ybr")]
        track.add_box(place, frame, xyxy, occluded, outside, key)
        if number(shape.get("rotation", 0)):
            found.notes.add("Rotated boxes, imported upright", place)
    elif outside and shape.tag in ("polygon", "mask"):
        track.outlines.setdefault(frame, Outline(frame, outside=True))
    elif shape.tag == "polygon":
        ring = points(shape.attrib["points"].strip("; ").replace(";", ",").split(","))
        track.add_rings(place, frame, [ring], **flags)
    elif shape.tag == "mask" and (size := video.frame_sizes.get(frame, video.size)):
        track.add_mask(place, frame, _read_mask(shape, *map(int, size)), **flags)
    elif not outside:
        found.skip_shape(shape.tag, place)
    if not outside:
        track.actions[frame] = ""
    for attribute in shape.all("attribute"):
        name, value = attribute.get("name", ""), (attribute.text or "").strip()
        if name.strip().lower() == "action" and not outside:
            track.actions[frame] = "" if value == UNSET else value
        elif name not in (INSTANCE, "action") and value not in ("", UNSET):
            found.skipped.add(f"Values of the attribute “{name}”", attribute.place)


def _read_mask(shape: Node, width: int, height: int) -> RunLengths:
    """CVAT's runs go along the rows of a patch."""
    left, top, across, down = (whole(shape.attrib[k]) for k in ("left", "top", "width", "height"))
    check_mask_size(width, height)
    if not (0 <= left <= width - across and 0 <= top <= height - down and min(across, down) > 0):
        raise ValueError(f"the mask reaches past the picture of {width} x {height}")
    runs = checked([whole(count) for count in shape.attrib["rle"].split(",")], down, across)
    mask = np.zeros((height, width), bool)
    mask[top : top + down, left : left + across] = runs.decode().T
    return RunLengths.encode(mask)


def _set_labelled_frames(root: Node, video: FoundVideo) -> None:
    """Our own files list them. In others, they are the frames on which an outline was drawn."""
    for listing in root.all("meta/labelled_frames"):
        with listing.place:
            video.labelled_frames = [whole(frame) for frame in (listing.text or "").split()]
        return
    keys = (key for track in video.tracks for key in track.outlines)
    video.labelled_frames += [
        key.frame for key in keys if key.source == "person" and not key.outside
    ]
