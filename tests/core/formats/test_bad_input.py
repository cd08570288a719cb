"""Bad files get a message that names the place; archives stay within their limits."""

import json

import pytest

from annotator_app.core.errors import InputError, LimitError
from annotator_app.core.formats import sources
from annotator_app.core.formats.naming import UnknownLabelsError
from tests.support.formats import read, remarks, save, seen_boxes, zipped

MOT = "1,1,17,13,32,48,1,-1,-1,-1\n"
BOX = 'xtl="1" ytl="1" xbr="9" ybr="9"'
COCO = {"images": [{"id": 1}], "categories": [{"id": 1, "name": "dog"}]}
SHORT_RUNS = {"image_id": 1, "category_id": 1, "segmentation": {"size": [2, 2], "counts": [1, 1]}}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("gt.txt", MOT + "2,1,x,13,32,48,1,-1,-1,-1", "line 2: expected a number, found 'x'"),
        ("gt.txt", MOT + "\n2,1,17,13", "line 3: expected 10 columns, found 4"),
        ("gt.txt", MOT + "2,1,nan,13,32,48,1,-1,-1,-1", "line 2: expected a number"),
        ("gt.csv", "1;1;1,686;13;32;48", "line 1: the comma in 1,686 could mark decimals or"),
        ("gt.csv", "1;1;1.686;13;32,5;48", "line 1: the comma in 32,5 could mark decimals or"),
        ("gt.txt", "x" + MOT + MOT, "line 1: expected a number, found 'x1'"),
        ("gt.txt", "", "gt.txt is empty"),
        ("gt.txt", MOT + MOT, "line 2: this object already has a box on this frame"),
        ("gt.txt", "0" + MOT[1:], "line 1: this frame comes before the format's first"),
        ("gt.txt", MOT + "1" + MOT, "line 2: this is frame 10, counting from 0, but “clip” has"),
        ("gt.csv", "id,frame,x,y,w,h\n1,1,2,2,5,5", "line 1: the columns must be frame, id"),
        ("gt.txt", MOT.encode("utf-16"), "gt.txt, line 1: not UTF-8"),
        ("a.txt", '0 1 1 9 9 0 0 0 0 "dog"\n0 1 1 9', "line 2: expected at least 10 fields"),
        ("a.xml", f'<annotations>\n<track label="dog">\n<box {BOX}/></track></annotations>',
         "a.xml, line 3: 'frame' is missing"),
        ("a.xml", "<annotations>\n<track>", "a.xml, line 2: not valid XML"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY e "x">]><annotations>&e;</annotations>', "entity"),
        ("a.xml", "<annotations>" + "<a>" * 100, "nested at most 64 deep"),
        ("a.json", '{"shapes":\n[', "a.json, line 2: not valid JSON"),
        ("a.json", '{"shapes": [\n\n{"label": "dog"}]}', r"line 3 \(shapes\[0\]\): 'points'"),
        ("a.json", json.dumps(COCO | {"annotations": [SHORT_RUNS]}), "do not add up to 2 x 2"),
        ("a.json", '{"hello": 1}', "no annotation format was recognised"),
        ("00001.mat", b"MATLAB 5.0", "00001.mat: not a complete MATLAB 7.3 file"),
        ("00000.png", b"\x89PNG", "00000.png: not a complete PNG"),
        ("a.zip", zipped({"gt.txt": MOT})[:-30], "a.zip: not a complete zip"),
        ("a.zip", zipped({"../gt.txt": MOT}), "points outside the archive"),
        ("a.zip", zipped({"a/gt.txt": MOT, "b.xml": "<annotations/>"}), "several formats"),
        ("a.zip", zipped({"c/1.json": '{"shapes": []}', "c/2.json": ""}), "c/2.json, line 1"),
    ],
    ids=lambda value: ascii(value)[:20],
)  # fmt: skip
def test_errors_name_the_file_and_line(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(save(tmp_path, {name: content}))


def test_zips_nest_to_a_limit(tmp_path):
    content = zipped({"gt.txt": MOT, "__MACOSX/._gt.txt": "junk"})
    for _ in range(sources.MAX_ZIP_DEPTH - 1):
        content = zipped({"inner.zip": content})
    assert len(read(save(tmp_path, {"a.zip": content}))[0].tracks) == 1
    with pytest.raises(LimitError, match="nested at most 3 deep"):
        read(save(tmp_path, {"a.zip": zipped({"inner.zip": content})}))


def test_a_zip_that_expands_too_far_is_refused_unread(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "FREE_EXPANSION", 1000)
    with pytest.raises(LimitError, match="more than 200 times its size"):
        read(save(tmp_path, {"a.zip": zipped({"gt.txt": "\n" * 2_000_000})}))


ROWS = (
    '0 1 1 9 9 0 0 0 0 "Person" "Standing"\n1 1 1 9 9 0 0 0 0 "car" "eating"\n'
    '2 1 1 9 9 0 0 0 0 "DOG_running"\n'
)


def test_unknown_labels_are_listed_and_never_dropped(tmp_path):
    with pytest.raises(UnknownLabelsError) as refusal:
        read(save(tmp_path, {"a.txt": ROWS}), add=False)
    unknown = [(row["kind"], row["label"]) for row in refusal.value.details["unknown"]]
    assert unknown == [("actor", "Person"), ("action", "Standing"), ("pair", "car-eating")]


def test_labels_are_mapped_or_left_out_on_request(tmp_path):
    path = save(tmp_path, {"a.txt": ROWS})
    mapping = {"person": "adult", "standing": "none", "car-eating": "car-rolling"}
    labelling, _ = read(path, mapping=mapping, add=False)
    assert [(track.actor, track.action_at(0)) for track in labelling.tracks] == [
        ("adult", "none"),
        ("car", "rolling"),
        ("dog", "running"),
    ]
    labelling, found = read(path, mapping={"person": "", "eating": ""}, add=False)
    assert [(t.actor, t.action_at(0)) for t in labelling.tracks] == [
        ("car", None),
        ("dog", "running"),
    ]
    assert remarks(found.skipped)["Tracks labelled “Person”, as you chose"] == 1


def test_spellings_of_one_label_become_one(tmp_path):
    rows = '0 1 1 9 9 0 0 0 0 "Caf\u00e9"\n1 1 1 9 9 0 0 0 0 " cafe\u0301\0"\n'
    labelling, _ = read(save(tmp_path, {"a.txt": rows}))
    assert [track.actor for track in labelling.tracks] == ["Café", "Café"]


def test_shapes_past_the_edge_are_kept_and_flat_ones_skipped(tmp_path):
    rows = "1,1,-19,1,40,40\n2,1,1,1,0,40\n"
    labelling, found = read(save(tmp_path, {"gt.txt": rows}))
    assert seen_boxes(labelling.tracks[0], 10) == {0: [-20, 0, 20, 40]}
    assert remarks(found.skipped) == {"Boxes with no area": 1}
    assert list(remarks(found.notes).values()) == [1]


def test_a_stated_size_and_offset_move_the_labels(tmp_path):
    path = save(tmp_path, {"a.txt": '0 10 10 20 20 2000 0 0 0 "dog"'})
    labelling, _ = read(path, size=(160, 120), frame_offset=-1997, annotated_size=(80, 60))
    assert seen_boxes(labelling.tracks[0], 10) == {3: [20, 20, 40, 40]}


def test_labels_are_not_stretched_onto_a_video_found_only_by_name(tmp_path):
    path = save(tmp_path, {"a.json": '{"shapes": [], "imageWidth": 120, "imageHeight": 160}'})
    with pytest.raises(InputError, match="stretched from 120 x 160 to 160 x 120"):
        read(path)
