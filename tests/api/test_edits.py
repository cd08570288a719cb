from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import numpy as np
import pytest
from django.db import connection
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotator_app.core import geometry
from annotator_app.core.errors import ConflictError, ForbiddenError, InputError
from annotator_app.core.labels import wire
from annotator_app.models.edits import EditReceipt
from annotator_app.services.labelling import edits
from annotator_app.services.workspace import taxonomy
from tests.support.factories import annotate, api_for, member, square, track, video_row


def box(frame, left=10):
    return {"frame": frame, "xyxy": [left, 10, 50, 40]}


def put(number=1, **fields):
    return {"op": "track", "id": number, "actor": "dog", **fields}


@pytest.fixture
def draft(project, owner):
    return annotate(video_row(project), [], labelled_frames=(), status="draft", user=owner)


@pytest.fixture
def url(draft):
    return f"/api/v1/annotations/{draft.pk}/edits/"


@pytest.fixture
def send(api, url):
    def post(name, version, *ops):
        return api.post(url, {"id": name, "version": version, "ops": ops})

    return post


def test_keys_are_put_and_dropped_by_frame(api, url, send):
    running = [{"start": 0, "end": 9, "action": "running"}]
    outline = {"frame": 3, "rings": [square(5, 5, 9)]}
    send("a", 0, put(boxes=[box(0), box(20), box(30)], polygons=[outline], actions=running))
    change = {"op": "track", "id": 1, "boxes": [box(20, left=15), box(10)], "drop_boxes": [30]}
    assert send("b", 1, change, {"op": "complete", "frames": [3, 4]}).json() == {"version": 2}
    send("c", 2, {"op": "reopen", "frames": [4]}, put(2, boxes=[box(1)]), {"op": "delete", "id": 2})

    state = api.get(url).json()
    (dog,) = state["tracks"]
    assert [(key["frame"], key["xyxy"][0]) for key in dog["boxes"]] == [(0, 10), (10, 10), (20, 15)]
    assert (dog["actor"], dog["actions"]) == ("dog", running)
    assert dog["polygons"][0]["rings"] == outline["rings"]
    assert (state["version"], state["labelled_frames"]) == (3, [3])
    assert "tracks" not in api.get(url, {"known": 3}).json()


@pytest.mark.parametrize(
    ("fields", "meant"),
    [
        ({"boxes": [box(0) | {"ocluded": True}]}, "occluded"),
        ({"polygons": [{"frame": 3, "rings": [square(5, 5, 9)], "outsde": True}]}, "outside"),
        ({"drop_box": [3]}, "drop_boxes"),
    ],
)
def test_a_misspelt_field_is_refused_by_name(send, fields, meant):
    assert f"Did you mean “{meant}”?" in send("a", 0, put(**fields)).json()["error"]["message"]


def test_a_retry_changes_nothing_even_after_later_edits(api, url, send):
    send("a", 0, put(boxes=[box(0)]))
    send("b", 1, put(boxes=[box(0, left=20)]))
    assert send("a", 0, put(boxes=[box(0)])).json() == {"version": 1}
    state = api.get(url).json()
    assert (state["version"], state["tracks"][0]["boxes"][0]["xyxy"][0]) == (2, 20)


def test_a_stale_edit_is_told_and_overwrites_nothing(api, url, send):
    send("a", 0, put(boxes=[box(0)]))
    answer = send("b", 0, {"op": "delete", "id": 1})
    assert (answer.status_code, answer.json()["error"]["details"]) == (409, {"version": 1})
    assert len(api.get(url).json()["tracks"]) == 1


def test_an_id_is_not_used_for_a_second_edit(api, url, send):
    send("a", 0, put(boxes=[box(0)]))
    assert send("a", 1, {"op": "delete", "id": 1}).status_code == 409
    assert len(api.get(url).json()["tracks"]) == 1


def test_old_receipts_are_let_go(monkeypatch, send):
    monkeypatch.setattr(edits, "RECEIPTS_KEPT", 2)
    for version in range(4):
        send(f"edit {version}", version, put(boxes=[box(version)]))
    assert sorted(EditReceipt.objects.values_list("version", flat=True)) == [3, 4]
    assert send("edit 0", 0, put(boxes=[box(0)])).status_code == 409


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"polygons": [{"frame": 0, "rings": [[[1, 1], [5, 5], [1, 1]]]}]}, "three distinct"),
        ({"boxes": [box(60)]}, "frames are 0 to 59"),
        ({"boxes": [box(1), box(1)]}, "given twice"),
        ({"boxes": [box(1, left=50)]}, "no width"),
        ({"drop_boxes": ["first"]}, "whole number"),
    ],
)
def test_a_bad_track_is_named_and_nothing_is_saved(api, url, send, fields, complaint):
    error = send("a", 0, put(1, boxes=[box(0)]), put(2, **fields)).json()["error"]
    assert complaint in error["message"]
    assert error["details"] == {"track": 2}
    assert api.get(url).json()["tracks"] == []


def test_a_label_that_the_project_lacks_is_kept_for_relabelling(api, url, send):
    send("a", 0, put(1, actor="horse", boxes=[box(0)]), put(2, boxes=[box(0)]))
    assert [row["actor"] for row in api.get(url).json()["tracks"]] == ["horse", "dog"]


ANYTHING = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**40), 2**40)
    | st.floats(-9, 99)
    | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(st.sampled_from(["frame", "size", "start", "end", "counts"]), inner)
    ),
    max_leaves=6,
)


@settings(suppress_health_check=list(HealthCheck))
@given(
    st.sampled_from(["op", "id", "actor", "boxes", "polygons", "actions", "drop_polygons"]),
    ANYTHING,
)
def test_malformed_input_is_never_a_server_error(api, url, draft, field, value):
    draft.refresh_from_db()
    edit = {"id": f"e{draft.version}", "version": draft.version, "ops": [put()]}
    ops = [put() | {field: value}, {"op": "complete", "frames": value}, value]
    bodies = [edit | {key: value} for key in edit] + [edit | {"ops": [op]} for op in ops]
    assert all(api.post(url, body).status_code in (200, 400, 409) for body in bodies)
    for path, key in ("blends", "pairs"), ("outlines", "mask"):
        assert api.post(f"/api/v1/geometry/{path}/", {key: value}).status_code in (200, 400)


def test_only_the_author_edits_and_only_until_submitted(project, api, url, send, draft):
    other = api_for(member(project, "reviewer"))
    edit = {"id": "a", "version": 0, "ops": [put(boxes=[box(0)])]}
    assert other.post(url, edit).status_code == 403
    api.post(url, edit)
    api.post(f"/api/v1/annotations/{draft.pk}/submit/")
    assert send("b", 1, {"op": "delete", "id": 1}).status_code == 403
    assert api.post(url, edit).json() == {"version": 1}


def test_a_task_without_a_user_is_held_to_its_frames(project):
    task = annotate(video_row(project), [], (), "draft", author_kind="crowd", author_name="w1")

    def apply(version, op):
        edit = {"id": f"e{version}", "version": version, "ops": [op]}
        return edits.apply_edit(annotation=task, edit=edit, frames=range(10, 20))

    assert apply(0, put(boxes=[box(19)])) == 1
    span = {"start": 9, "end": 12, "action": "running"}
    for op in put(boxes=[box(20)]), put(actions=[span]), {"op": "complete", "frames": [9]}:
        with pytest.raises(InputError, match="not part of this task"):
            apply(1, op)
    type(task).objects.update(status="submitted")
    with pytest.raises(ForbiddenError):
        apply(1, put())


@pytest.mark.django_db(transaction=True)
def test_of_edits_on_one_version_exactly_one_wins(draft):
    def apply(number):
        edit = {"id": f"e{number}", "version": 0, "ops": [put(number, boxes=[box(0)])]}
        try:
            return edits.apply_edit(annotation=draft, edit=edit)
        except ConflictError:
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(apply, range(1, 5)), key=bool) == [None, None, None, 1]
    assert draft.tracks.count() == 1


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has one writer at a time")
@pytest.mark.django_db(transaction=True)
def test_an_edit_made_during_a_renaming_is_kept_or_refused(project, owner, api, monkeypatch):
    draft = annotate(video_row(project), [track("dog", "running")], (), "draft", user=owner)
    eating = [{"start": 0, "end": 59, "action": "eating"}]
    edit = {"id": "e", "version": 1, "ops": [{"op": "track", "id": 1, "actions": eating}]}
    answers, update_rows = [], taxonomy.update_rows

    def save():
        with closing(connection):
            return api_for(owner).post(f"/api/v1/annotations/{draft.pk}/edits/", edit).status_code

    def update_after_an_edit(*args):
        if not answers:
            answers.append(pool.submit(save))
            wait(answers, timeout=1)
        update_rows(*args)

    monkeypatch.setattr(taxonomy, "update_rows", update_after_an_edit)
    address = f"/api/v1/projects/{project.pk}/taxonomy/"
    with ThreadPoolExecutor(1) as pool:
        renaming = api.get(address).json() | {"renamed_actors": {"dog": "cat"}}
        assert api.put(address, renaming).status_code == 200
    stored = draft.tracks.get().actions[0]["action"]
    assert (answers[0].result(), stored) in [(200, "eating"), (409, "running")]


def test_a_save_takes_the_same_queries_however_many_tracks(
    project, owner, api, django_assert_max_num_queries
):
    crowded = annotate(video_row(project), [track()] * 50, (), "draft", user=owner)
    url = f"/api/v1/annotations/{crowded.pk}/edits/"
    api.post(url, {"id": "a", "version": 1, "ops": []})
    with django_assert_max_num_queries(9):
        answer = api.post(
            url, {"id": "b", "version": 2, "ops": [put(n, boxes=[box(0)]) for n in range(1, 30)]}
        )
    assert answer.json() == {"version": 3}


def test_matched_outlines_keep_their_pixels(api):
    start, end = [[square(10, 10, 30)]], [[[[60, 20], [90, 50], [50, 70]]], [square(0, 0, 9)]]
    answer = api.post("/api/v1/geometry/blends/", {"pairs": [{"start": start, "end": end}]})
    (pair,) = answer.json()["pairs"]
    sizes = [[[len(ring) for ring in part] for part in shape] for shape in pair.values()]
    assert sizes[0] == sizes[1]
    for sent, matched in (start, pair["start"]), (end, pair["end"]):
        masks = [geometry.rasterise(wire.read_parts(parts), 100, 100) for parts in (sent, matched)]
        assert geometry.mask_iou(*masks) > 0.99


def test_a_mask_becomes_an_outline_with_its_hole(api):
    radius = np.hypot(*(np.indices((90, 90)) - 45))
    ring = (radius < 40) & (radius > 15)
    mask = {"size": [90, 90], "counts": geometry.RunLengths.encode(ring).counts}
    parts = api.post("/api/v1/geometry/outlines/", {"mask": mask}).json()["parts"]
    assert [len(part) for part in parts] == [2]
    assert len(parts[0][0]) < 100
    assert geometry.mask_iou(geometry.rasterise(wire.read_parts(parts), 90, 90), ring) > 0.97


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"actor": "unicorn"}, "unicorn"),
        ({"actor": "car", "actions": [{"start": 0, "end": 5, "action": "eating"}]}, "car-eating"),
    ],
)
def test_accepted_work_takes_no_label_that_the_taxonomy_lacks(api, url, send, change, named):
    send("a", 0, put(boxes=[box(0)]), {"op": "complete", "frames": [0]})
    error = send("b", 1, put(**change)).json()["error"]
    assert named in error["message"]
    assert error["details"] == {"track": 1}
    state = api.get(url).json()
    assert (state["status"], state["tracks"][0]["actor"]) == ("accepted", "dog")
