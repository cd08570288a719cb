"""Write CVAT's XML, one file for each video.

CVAT keeps only key frames when it imports, so each row that must survive is marked as one. Its
tracks hold one shape a frame, so an actor's box, polygons and masks become tracks of one group.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import count, repeat
from xml.sax.saxutils import escape, quoteattr

import numpy as np

from annotator_app.core.formats.cvat.reader import INSTANCE, UNSET
from annotator_app.core.formats.found import NO_LABEL
from annotator_app.core.formats.notes import plain
from annotator_app.core.formats.sightings import action_texts, box_rows, bridged, lacks_frames
from annotator_app.core.formats.writing import Entry, Export, LabelledVideo, fill_rows, to_json
from annotator_app.core.geometry import RunLengths
from annotator_app.core.labels import Track
from annotator_app.core.labels.keyframes import OutlineRun
from annotator_app.core.taxonomy import Taxonomy

BOX = (
    '    <box frame="%s" keyframe="%s" outside="%s" occluded="%s" '
    'xtl="%s" ytl="%s" xbr="%s" ybr="%s" z_order="{z}">{instance}'
    '<attribute name="action">%s</attribute></box>\n'
)
OUTLINE = (
    '    <{tag} frame="%d" keyframe="%d" outside="%d" occluded="%d" %b z_order="{z}">{instance}'
    '<attribute name="action">%b</attribute></{tag}>\n'
)

Labels = dict[str, tuple[str, ...]]  # Each actor's actions.
Lane = dict[int, tuple[bytes, bool]]  # For each frame, a shape's attributes and if it is occluded.


def write(export: Export) -> Iterator[Entry]:
    labels = _labels_of(export.taxonomy)
    for video in export.each(lacks_frames):
        yield Entry(f"{video.stem}.xml", _document(video, labels))
        yield from export.pictures(video, range(video.frame_count), "frame_{:06d}.jpg", "images/")


def _document(video: LabelledVideo, labels: Labels) -> Iterator[bytes]:
    yield _head(video, labels).encode()
    tracks = video.labelling.tracks
    spare_ids = count(max((track.id for track in tracks), default=0))
    for z, track in enumerate(tracks):
        lanes = [_boxes(track, video, z)] if len(track.boxes) else []
        lanes += _outline_lanes(track, video, z)
        for index, lane in enumerate(lanes):
            number = next(spare_ids) if index else track.id - 1
            group = f' group_id="{track.id}"' if len(lanes) > 1 else ""
            label = quoteattr(track.actor or NO_LABEL)
            yield f'  <track id="{number}" label={label} source="manual"{group}>\n'.encode()
            yield lane
            yield b"  </track>\n"
    yield b"</annotations>\n"


def _labels_of(taxonomy: Taxonomy) -> Labels:
    return {
        actor: (UNSET, *(pair.action for pair in taxonomy.pairs if pair.actor == actor))
        for actor in taxonomy.actors
    }


def _head(video: LabelledVideo, known: Labels) -> str:
    actions = dict(known)
    for track in video.labelling.tracks:
        actor, own = track.actor or NO_LABEL, (span.action for span in track.actions)
        actions[actor] = tuple(dict.fromkeys([*actions.get(actor, [UNSET]), *own]))
    labels = "".join(map(_label, actions, actions.values()))
    name = escape(plain(video.name))
    return f"""<?xml version="1.0" encoding="utf-8"?>
<annotations>
  <version>1.1</version>
  <meta>
    <task>
      <id>{video.number}</id>
      <name>{name}</name>
      <size>{video.frame_count}</size>
      <mode>interpolation</mode>
      <start_frame>0</start_frame>
      <stop_frame>{video.frame_count - 1}</stop_frame>
      <frame_filter></frame_filter>
      <labels>
{labels}      </labels>
      <original_size><width>{video.width}</width><height>{video.height}</height></original_size>
    </task>
    <labelled_frames>{" ".join(map(str, video.labelling.labelled_frames))}</labelled_frames>
  </meta>
"""


@lru_cache(maxsize=4096)
def _label(actor: str, actions: tuple[str, ...]) -> str:
    return (
        f"        <label><name>{escape(actor)}</name><type>any</type><attributes>"
        + _definition("action", True, "select", list(actions))
        + _definition(INSTANCE, False, "text", [""])
        + "</attributes></label>\n"
    )


def _definition(name: str, mutable: bool, kind: str, values: list[str]) -> str:
    listed = escape("\n".join(values))
    return (
        f"<attribute><name>{name}</name><mutable>{mutable}</mutable><input_type>{kind}</input_type>"
        f"<default_value>{values[0]}</default_value><values>{listed}</values></attribute>"
    )


def _instance(track: Track) -> str:
    return f'<attribute name="{INSTANCE}">{track.id}</attribute>'


def _action_changes(track: Track) -> set[int]:
    return {frame for span in track.actions for frame in (span.start, span.end + 1)}


def _boxes(track: Track, video: LabelledVideo, z: int) -> bytes:
    boxes, is_key = box_rows(track, video.frame_count)
    kept = is_key | ~boxes.outside
    is_key |= np.isin(boxes.frames, list(_action_changes(track)))
    boxes, is_key = boxes[kept], is_key[kept]
    flags = [column.astype(int) for column in (is_key, boxes.outside, boxes.occluded)]
    actions = [text or UNSET.encode() for text in action_texts(track, boxes.frames, "{}", escape)]
    template = BOX.format(z=z, instance=_instance(track)).encode()
    return fill_rows(template, [boxes.frames, *flags, *boxes.xyxy.round(3).T, actions])


def _outline_lanes(track: Track, video: LabelledVideo, z: int) -> list[bytes]:
    """A lane for the masks, and one for each part of the polygons. Each run ends outside."""
    ranges = Track(track.id, "", outlines=track.outlines).visible_ranges(video.frame_count)
    keys = {key.frame for key in track.outlines} | _action_changes(track)
    keys |= {end for _, end in ranges}
    lanes: dict[tuple[str, int], Lane] = {}
    for run in track.outline_runs(f for start, end in ranges for f in range(start, end + 1)):
        for index, (tag, geometries) in enumerate(_geometries(run)):
            shapes = zip(geometries, repeat(run.key.occluded))
            lanes.setdefault((tag, index), {}).update(zip(run.frames, shapes, strict=True))
    return [_rows(tag, shapes, keys, track, video, z) for (tag, _), shapes in lanes.items()]


def _rows(
    tag: str, shapes: Lane, keys: set[int], track: Track, video: LabelledVideo, z: int
) -> bytes:
    rows = []
    for frame, shape in shapes.items():
        last = frame + 1 not in shapes
        rows.append((frame, frame in keys or last or frame - 1 not in shapes, False, *shape))
        if last and frame + 1 < video.frame_count:
            rows.append((frame + 1, True, True, *shape))
    actions = action_texts(track, np.array([row[0] for row in rows]), "{}", escape)
    template = OUTLINE.format(tag=tag, z=z, instance=_instance(track)).encode()
    return b"".join(
        template % (frame, key, outside, occluded, geometry, action or UNSET.encode())
        for (frame, key, outside, geometry, occluded), action in zip(rows, actions, strict=True)
    )


def _geometries(run: OutlineRun) -> Iterator[tuple[str, list[bytes]]]:
    """For each part, its text on each of the run's frames. Only blends are rounded."""
    for rings in run.blends or run.key.parts:
        stack = bridged(rings).round(3) if run.blends else bridged(rings)[None]
        text = to_json(np.ascontiguousarray(stack))[3:-3]
        pairs = text.replace(b"]],[[", b" ").replace(b"],[", b";").split()
        yield "polygon", [b'points="%b"' % ring for ring in pairs] * (len(run.frames) // len(pairs))
    if mask := run.key.mask:
        x1, y1, x2, y2 = map(int, mask.bounds())
        runs = ", ".join(map(str, RunLengths.encode(mask.decode()[y1:y2, x1:x2].T).counts))
        patch = f'rle="{runs}" left="{x1}" top="{y1}" width="{x2 - x1}" height="{y2 - y1}"'
        yield "mask", [patch.encode()]
