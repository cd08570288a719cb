"""Each format on its first and last frame, against a literal file: a round trip hides an offset."""

import io
import json

import numpy as np
import pytest
from PIL import Image

from annotator_app.core.formats.coco import rle
from annotator_app.core.labels.wire import read_labelling
from tests.support.formats import labelled, read, remarks, save, seen_boxes, write

FIRST, LAST = [16, 12, 48, 60], [32, 24, 80, 72]  # In a video of 160 x 120 and ten frames.
DOG = {
    "id": 1,
    "actor": "dog",
    "actions": [{"start": 0, "end": 9, "action": "running"}],
    "boxes": [
        {"frame": 0, "xyxy": FIRST},
        {"frame": 1, "xyxy": FIRST, "outside": True},
        {"frame": 9, "xyxy": LAST},
    ],
}


def corners(box):
    return dict(zip(("xtl", "ytl", "xbr", "ybr"), box, strict=True))


def xml_box(frame, box, extra=""):
    sides = " ".join(f'{name}="{value}"' for name, value in corners(box).items())
    return f'<box frame="{frame}" {sides} {extra}/>'


def ls_key(frame, x, y, width, height, rate=25, enabled=False):
    box = {"x": x, "y": y, "width": width, "height": height}
    return {"frame": frame, "time": frame / rate, "enabled": enabled} | box


def ls_task(*keys, **value):
    result = {"type": "videorectangle", "value": {"labels": ["dog"], "sequence": keys} | value}
    task = {"data": {"video": "/data/upload/1/0a1b2c3d-clip.mp4"}}
    return json.dumps([task | {"annotations": [{"result": [result]}]}])


def rectangle(box):
    shape = {"label": "dog", "shape_type": "rectangle", "group_id": 0}
    return json.dumps({"shapes": [shape | {"points": [box[2:], box[:2]]}]})


def points(box, extra=""):
    x1, y1, x2, y2 = box
    pairs = (x1, y1), (x1, y2), (x2, y2), (x2, y1)
    return "".join(f"<pt><x>{x}</x><y>\n{y}\n</y>{extra}</pt>" for x, y in pairs)


def labelme(box):
    return (
        "<annotation><object><name>dog</name><type>bounding_box</type><attributes>track=1"
        f"</attributes><polygon>{points(box)}</polygon></object><imagesize/></annotation>"
    )


def mask_png(box, mode="P"):
    pixels = np.zeros((120, 160), np.uint8)
    pixels[box[1] : box[3], box[0] : box[2]] = 1 if mode == "P" else 255
    image, out = Image.fromarray(pixels), io.BytesIO()
    if mode == "P":
        image.putpalette([0, 0, 0, 128, 0, 0])
    image.save(out, "PNG")
    return out.getvalue()


COCO = {
    "categories": [{"id": 0, "name": "dog"}],
    "images": [{"id": 7, "frame_id": 9}, {"id": 3, "frame_id": 0}],
    "annotations": [
        {"image_id": 3, "category_id": 0, "instance_id": 4, "bbox": [16, 12, 32, 48]},
        {"image_id": 7, "category_id": 0, "instance_id": 4, "bbox": [32, 24, 48, 48]},
    ],
}
VIS = {
    "categories": [{"id": 1, "name": "dog"}],
    "videos": [{"id": 1, "file_names": ["clip/00000.jpg", "clip/00005.jpg", "clip/00009.jpg"]}],
    "annotations": [
        {"video_id": 1, "category_id": 1, "bboxes": [[16, 12, 32, 48], None, [32, 24, 48, 48]]}
    ],
}
FILES = {
    "mot": {"gt.txt": "1,1,17,13,32,48,1,-1,-1,-1\n10,1,33,25,48,48,1,-1,-1,-1\n"},
    "mot as a spreadsheet saves it": {
        "GT.CSV": "\ufeffMy boxes;;;;;\r\nFrame;Id;Left;Top;Width;Height\r\n\r\n"
        "10;1;33,0;25;48;48\r\n;;;;;\r\n1;1;17;13;32;48\r\n"
    },
    "vatic": {"clip.txt": '0 16 12 48 60 0 0 0 0 "dog"\r\n\r\n0 32 24 80 72 9 0 0 0 "Dog"\r\n'},
    "vatic json": {
        "clip.json": json.dumps(
            {"0": {"label": "dog", "boxes": {"9": corners(LAST), "0": corners(FIRST)}}}
        )
    },
    "vatic xml": {
        "clip.xml": '<annotations count="1"><track id="0" label="cat & dog">'
        f"{xml_box(0, FIRST)}{xml_box(9, LAST)}</track></annotations>"
    },
    "vatic labelme": {
        "clip.xml": "<annotation><object><name>dog</name>"
        f"<polygon><t>0</t>{points(FIRST, '<l>1</l>')}"
        f"</polygon><polygon><t>9</t>{points(LAST, '<l>1</l>')}</polygon></object></annotation>"
    },
    "cvat": {
        "annotations.xml": '<annotations><track label="dog">'
        + xml_box(0, FIRST) + xml_box(1, FIRST, 'outside="1"') + xml_box(9, LAST)
        + "</track></annotations>"
    },
    "coco": {"a.json": json.dumps(COCO)},
    "youtube-vis": {"a.json": json.dumps(VIS)},
    "labelstudio": {"a.json": ls_task(ls_key(1, 10, 10, 20, 40), ls_key(10, 50, 60, -30, -40))},
    "labelme-json": {"clip/f0.json": rectangle(FIRST), "clip/f9.json": rectangle(LAST)},
    "labelme": {"clip/00000.xml": labelme(FIRST), "clip/00009.xml": labelme(LAST)},
    "davis": {"clip/00000.png": mask_png(FIRST), "clip/00009.png": mask_png(LAST)},
    "davis 2016": {"clip/00000.png": mask_png(FIRST, "L"), "clip/00009.png": mask_png(LAST, "L")},
}  # fmt: skip


@pytest.mark.parametrize("kind", FILES)
def test_reads_the_first_and_last_frame(kind, tmp_path):
    labelling, _ = read(save(tmp_path, FILES[kind]))
    (track,) = labelling.tracks
    assert seen_boxes(track, 10) == {0: FIRST, 9: LAST}


@pytest.fixture
def written(tmp_path):
    def run(name, **options):
        write(name, [labelled(read_labelling({"tracks": [DOG]}))], tmp_path / name, **options)
        return tmp_path / name

    return run


def test_writes_mot_from_one(written):
    assert (written("mot") / "clip/gt/gt.txt").read_text().splitlines() == [
        "1,1,17.0,13.0,32.0,48.0,1,7,1.0",
        "10,1,33.0,25.0,48.0,48.0,1,7,1.0",
    ]


def test_writes_vatic_from_zero_with_lost_rows(written):
    rows = (written("vatic") / "clip.txt").read_text().splitlines()
    assert rows[0] == '0 16 12 48 60 0 0 0 0 "dog" "running"'
    assert rows[9:] == ['0 32 24 80 72 9 0 0 0 "dog" "running"']
    assert [row.split()[6] for row in rows] == list("0111111110")


def test_writes_cvat_from_zero(written):
    text = (written("cvat") / "clip.xml").read_text()
    assert 'frame="0" keyframe="1" outside="0" occluded="0" xtl="16.0" ytl="12.0"' in text
    assert 'frame="1" keyframe="1" outside="1"' in text
    assert 'frame="9" keyframe="1" outside="0" occluded="0" xtl="32.0" ytl="24.0"' in text
    assert text.count("<box ") == 3


def test_writes_coco_and_vis_from_zero(written):
    coco = json.loads((written("coco") / "annotations.json").read_text())
    assert [image["frame_id"] for image in coco["images"]] == [0, 9]
    assert [row["bbox"] for row in coco["annotations"]] == [[16, 12, 32, 48], [32, 24, 48, 48]]
    vis = json.loads((written("youtube-vis") / "annotations.json").read_text())
    assert vis["videos"][0]["file_names"] == ["clip/00000.jpg", "clip/00009.jpg"]
    assert vis["annotations"][0]["bboxes"] == [[16, 12, 32, 48], [32, 24, 48, 48]]


def test_writes_label_studio_from_one_in_percent(written):
    (task,) = json.loads((written("labelstudio") / "tasks.json").read_text())
    assert task["annotations"][0]["result"][0]["value"]["sequence"] == [
        ls_key(1, 10, 10, 20, 40) | {"rotation": 0},
        ls_key(10, 20, 20, 30, 40, enabled=True) | {"rotation": 0},
    ]


def test_writes_labelme_from_zero(written):
    folder = written("labelme-json") / "clip"
    assert sorted(path.name for path in folder.iterdir()) == ["00000.json", "00009.json"]
    assert json.loads((folder / "00009.json").read_text())["shapes"][0]["points"] == [
        [32, 24],
        [80, 72],
    ]
    assert "<pt><x>16.0</x><y>12.0</y></pt>" in (written("labelme") / "clip/00000.xml").read_text()


def test_writes_davis_with_the_voc_palette_and_only_labelled_frames(tmp_path):
    square = [[[16, 12], [48, 12], [48, 60], [16, 60]]]
    polygons = [{"frame": frame, "rings": square} for frame in (0, 4, 9)]
    data = {"labelled_frames": [0, 9], "tracks": [{"id": 3, "actor": "dog", "polygons": polygons}]}
    export = write("davis", [labelled(read_labelling(data))], tmp_path / "out")
    paths = sorted((tmp_path / "out/Annotations/Full-Resolution/clip").iterdir())
    assert [path.name for path in paths] == ["00000.png", "00009.png"]
    with Image.open(paths[1]) as image:
        assert (image.mode, image.getbbox(), np.asarray(image).max()) == ("P", tuple(FIRST), 3)
        assert image.getpalette()[3:12] == [128, 0, 0, 0, 128, 0, 128, 128, 0]
        assert image.getpalette()[24:27] == [64, 0, 0]
    assert remarks(export.notes) == {"Outlined frames left out as not complete": 1}


def test_label_studio_frames_count_at_its_own_rate(tmp_path):
    keys = ls_key(1, 10, 10, 20, 40, 24, enabled=True), ls_key(25, 20, 20, 30, 40, 24)
    labelling, found = read(save(tmp_path, {"a.json": ls_task(*keys)}), frames=60, rate=30)
    boxes = seen_boxes(labelling.tracks[0], 60)
    assert (max(boxes), boxes[30]) == (30, LAST)
    assert found.videos[0].names == ["0a1b2c3d-clip", "clip"]


def test_label_studio_holds_an_enabled_box_until_its_frame_count(tmp_path):
    task = ls_task(ls_key(3, 10, 10, 20, 40, enabled=True), framesCount=6)
    labelling, _ = read(save(tmp_path, {"a.json": task}))
    assert list(seen_boxes(labelling.tracks[0], 10)) == [2, 3, 4, 5]


def test_generated_vatic_rows_off_the_line_are_trusted(tmp_path):
    lefts = {0: 10, 1: 12, 2: 14, 3: 19, 4: 18}
    rows = "".join(f'0 {x} 0 50 50 {f} 0 0 {f % 2} "dog"\n' for f, x in lefts.items())
    (track,) = read(save(tmp_path, {"clip.txt": rows}))[0].tracks
    assert {frame: box[0] for frame, box in seen_boxes(track, 10).items()} == lefts
    assert track.boxes.frames.tolist() == [0, 2, 3, 4, 5]


def test_pictures_numbered_from_one_map_in_order_when_there_is_one_for_each_frame(tmp_path):
    files = {"clip/1.json": rectangle(FIRST), "clip/2.json": rectangle(LAST)}
    labelling, _ = read(save(tmp_path, files), frames=2)
    assert seen_boxes(labelling.tracks[0], 2) == {0: FIRST, 1: LAST}


def test_a_cvat_project_counts_its_frames_on_from_task_to_task(tmp_path):
    tasks = "".join(f"<task><id>{n}</id><name>v{n}</name><size>10</size></task>" for n in (1, 2))
    text = (
        f"<annotations><meta><project><tasks>{tasks}</tasks></project></meta>"
        f'<track label="dog" task_id="2">{xml_box(19, LAST)}</track></annotations>'
    )
    _, found = read(save(tmp_path, {"annotations.xml": text}))
    assert [video.names[0] for video in found.videos] == ["v1", "v2"]
    assert seen_boxes(found.videos[1].tracks[0], 10) == {9: LAST}


def test_packed_runs_match_a_worked_example():
    assert rle.pack([5, 40, 3, 2]) == "5X13jN"
    assert rle.unpack("5X13jN") == [5, 40, 3, 2]
