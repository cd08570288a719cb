"""Write CVAT's XML, one file for each video.

CVAT keeps only key frames when it imports, so each row that must survive is marked as one. Its
tracks hold one shape a frame, so an actor's box, polygons and masks become tracks of one group.
"""

from collections.abc import Iterator
from itertools import count
from xml.sax.saxutils import escape, quoteattr

import numpy as np

from annotator_app.core.formats.cvat.reader import INSTANCE, UNSET
from annotator_app.core.formats.found import NO_LABEL
from annotator_app.core.formats.notes import plain
from annotator_app.core.formats.sightings import action_texts, box_rows, bridged, lacks_frames
from annotator_app.core.formats.writing import Entry, Export, LabelledVideo, fill_rows, to_json
from annotator_app.core.geometry import RunLengths
from annotator_app.core.labels import Outline, Track
from annotator_app.core.taxonomy import Taxonomy

BOX = (
    '    <box frame="%s" keyframe="%s" outside="%s" occluded="%s" '
    'xtl="%s" ytl="%s" xbr="%s" ybr="%s" z_order="{z}">{instance}'
    '<attribute name="action">%s</attribute></box>\n'
)


def write(export: Export) -> Iterator[Entry]:
    for video in export.each(lacks_frames):
        yield Entry(f"{video.stem}.xml", _document(video, export.taxonomy))
        yield from export.pictures(video, range(video.frame_count), "frame_{:06d}.jpg", "images/")


def _document(video: LabelledVideo, taxonomy: Taxonomy) -> Iterator[bytes]:
    yield _head(video, taxonomy).encode()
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


def _head(video: LabelledVideo, taxonomy: Taxonomy) -> str:
    actions = {actor: {UNSET: None} for actor in taxonomy.actors}
    for pair in taxonomy.pairs:
        actions[pair.actor][pair.action] = None
    for track in video.labelling.tracks:
        own = actions.setdefault(track.actor or NO_LABEL, {UNSET: None})
        own.update(dict.fromkeys(span.action for span in track.actions))
    labels = "".join(
        f"        <label><name>{escape(actor)}</name><type>any</type><attributes>"
        + _definition("action", True, "select", list(names))
        + _definition(INSTANCE, False, "text", [""])
        + "</attributes></label>\n"
        for actor, names in actions.items()
    )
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
    lanes: dict[tuple[str, int], dict[int, tuple[str, bool]]] = {}
    for outline in track.outlines_at(f for start, end in ranges for f in range(start, end + 1)):
        for index, (tag, geometry) in enumerate(_geometries(outline)):
            lanes.setdefault((tag, index), {})[outline.frame] = geometry, outline.occluded

    def row(tag: str, frame: int, geometry: str, occluded: bool, outside: bool, key: bool) -> str:
        action = escape(track.action_at(frame) or UNSET)
        return (
            f'    <{tag} frame="{frame}" keyframe="{key:d}" outside="{outside:d}" '
            f'occluded="{occluded:d}" {geometry} z_order="{z}">{_instance(track)}'
            f'<attribute name="action">{action}</attribute></{tag}>\n'
        )

    result = []
    for (tag, _), shapes in lanes.items():
        rows = []
        for frame, shape in shapes.items():
            last = frame + 1 not in shapes
            key = frame in keys or last or frame - 1 not in shapes
            rows.append(row(tag, frame, *shape, outside=False, key=key))
            if last and frame + 1 < video.frame_count:
                rows.append(row(tag, frame + 1, *shape, outside=True, key=True))
        result.append("".join(rows).encode())
    return result


def _geometries(outline: Outline) -> Iterator[tuple[str, str]]:
    for rings in outline.parts:
        pairs = to_json(bridged(rings).tolist())[2:-2].decode().replace("],[", ";")
        yield "polygon", f'points="{pairs}"'
    if outline.mask:
        x1, y1, x2, y2 = map(int, outline.bounds())
        runs = ", ".join(map(str, RunLengths.encode(outline.mask.decode()[y1:y2, x1:x2].T).counts))
        yield "mask", f'rle="{runs}" left="{x1}" top="{y1}" width="{x2 - x1}" height="{y2 - y1}"'
