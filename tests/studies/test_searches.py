import numpy as np
import pytest
from django.db.models import F

from annotator_app.core.sheets import from_sheet
from annotator_app.models.searches import Node
from annotator_app.models.visits import Response
from annotator_app.selectors.studies import demand, expected_visits
from annotator_app.services.studies.nodes import record_model_answers
from annotator_app.services.studies.planning import advance_search
from annotator_app.services.studies.studies import create_study
from annotator_app.services.workspace.projects import create_project
from tests.support.participants import frames_of
from tests.support.results import run_to_end
from tests.support.studies import (
    RIGHT,
    WORDS,
    WRONG,
    add_search,
    answer_all,
    arrival,
    cliff_at,
    live_study,
)
from tests.support.videos import ready_video


def tree(api, search):
    return api.get(f"/api/v1/searches/{getattr(search, 'pk', search)}/tree/").json()


@pytest.fixture
def finished(project, run_jobs):
    """A search whose root is minimal."""
    study = live_study(project, panel=1)
    answer_all(study, run_jobs, cliff_at(20))
    return study.searches.get()


def test_a_minimal_video_has_five_spatial_and_two_temporal_children(finished, api):
    root, *children = tree(api, finished)["nodes"]
    assert (root["result"], root["rate"], root["exploratory"]) == ("minimal", 1, False)
    assert sorted((n["temporal"], n["side"]) for n in children) == [
        (False, 16), *[(False, 17)] * 4, *[(True, 20)] * 2,
    ]  # fmt: skip
    assert {(node["parent"], node["state"]) for node in children} == {(root["id"], "unrecognised")}
    assert demand(finished.study).finished
    [answer] = api.get(f"/api/v1/nodes/{root['id']}/responses/").json()["results"]
    assert (answer["object_text"], answer["verdict"]) == ("a boat", True)


def test_the_researcher_is_told_when_the_root_is_not_recognised(project, run_jobs, api):
    study = live_study(project)
    answer_all(study, run_jobs, lambda node: WRONG)
    assert tree(api, study.searches.get())["search"]["outcome"] == "root_unrecognised"


def test_a_single_frame_is_no_minimal_video(project, run_jobs, api):
    study = live_study(project, panel=1)
    answer_all(study, run_jobs, lambda node: RIGHT if node.side == 20 else WRONG)
    shown = tree(api, study.searches.get())
    assert [node["result"] for node in shown["nodes"] if node["result"]] == ["single_frame"]
    assert shown["search"]["results"] == 0


def test_pause_prune_and_extend(finished, api, run_jobs):
    study, child = finished.study, finished.nodes.get(cut="scale")
    api.post(f"/api/v1/nodes/{child.pk}/extend/")
    run_jobs()
    assert demand(study).people == 7
    grandchild = child.children.first()
    api.post(f"/api/v1/nodes/{grandchild.pk}/prune/")
    run_jobs()
    assert demand(study).people == 6
    api.post(f"/api/v1/searches/{finished.pk}/pause/")
    assert arrival(study).step["nothing_shown"]
    api.post(f"/api/v1/searches/{finished.pk}/resume/")
    api.delete(f"/api/v1/nodes/{grandchild.pk}/prune/")
    run_jobs()
    assert demand(study).people == 7
    assert api.delete(f"/api/v1/searches/{finished.pk}/").status_code == 409


def test_an_adaptive_result_is_exploratory_until_a_fresh_panel_confirms_it(project, run_jobs, api):
    study = live_study(project, strategy="adaptive", side=10, panel=2, at_once=1)
    answer_all(study, run_jobs, cliff_at(10))
    search = study.searches.get()
    [result] = [node for node in tree(api, search)["nodes"] if node["result"]]
    assert result["exploratory"] and 0.5 < result["probability"] <= 1
    for _ in range(2):
        assert api.post(f"/api/v1/nodes/{result['id']}/confirm/").status_code == 201
    run_jobs()
    assert demand(study).people == 2 * len(study.searches.get(kind="confirmation").nodes.all())
    answer_all(study, run_jobs, cliff_at(10))
    result = api.get(f"/api/v1/nodes/{result['id']}/").json()
    assert (result["confirmation"], result["exploratory"], result["right"]) == (
        "confirmed",
        False,
        2,
    )
    assert demand(study).finished


@pytest.mark.parametrize(
    ("design", "people"),
    [
        ({"strategy": "adaptive", "results_wanted": 2}, 480),
        ({"strategy": "paper", "panel": 15}, 952),
        ({"strategy": "paper", "panel": 30, "follow": "every"}, 120_000),
    ],
)
def test_the_estimate_follows_the_strategy(project, design, people):
    assert expected_visits(live_study(project, **design)) == people


def test_a_live_search_goes_on_when_its_result_is_narrowly_refuted(project, run_jobs, api):
    study = live_study(project, strategy="adaptive", side=20, panel=2, at_once=1)
    search = study.searches.get()
    run_jobs()
    refuted = run_to_end(search)
    panels = api.post(f"/api/v1/nodes/{refuted.pk}/confirm/").json()["id"]
    Node.objects.filter(search=panels).update(taken=2, wrong=2)
    Node.objects.filter(search=panels, origin=refuted).update(right=1, wrong=1)
    advance_search(panels)
    assert not demand(study).finished
    assert run_to_end(search) not in (None, refuted)
    assert demand(study).finished


def test_a_refuted_result_is_not_counted_as_found(finished, api, run_jobs):
    api.post(f"/api/v1/nodes/{finished.nodes.get(result='minimal').pk}/confirm/")
    assert tree(api, finished)["search"]["results"] == 1
    answer_all(finished.study, run_jobs, lambda node: RIGHT)
    assert tree(api, finished)["search"]["results"] == 0


def test_a_probe_asks_for_a_part_on_each_version_that_holds_it(finished, api, run_jobs):
    root = finished.nodes.get(depth=0)
    body = {"part": "Arm", "accepted": "hand; elbow", "rejected": ["leg"], "points": [[0.05, 0.5]]}
    probe = api.post(f"/api/v1/nodes/{root.pk}/probes/", body).json()
    run_jobs()
    cuts = {node["cut"] for node in tree(api, probe["id"])["nodes"]}
    assert cuts == {"", "TR", "BR", "scale", "drop0", "drop1"}  # The others lose the left edge.
    report = f"/api/v1/studies/{finished.study_id}/parts/"
    assert api.get(report).json()["parts"][0]["spatial"]["undecided"] == 3
    person = arrival(finished.study)
    assert person.step["form"] == "part"
    assert (frames_of(person.step) == (255, 32, 32)).all(axis=-1).any()
    person.send({"turn": person.step["turn"], "leave": True})
    answer_all(finished.study, run_jobs, lambda node: ("leg", "") if node.cut else ("hands", ""))
    [row] = api.get(report).json()["parts"]
    assert row["whole"] == {"versions": 1, "recognised": 1, "undecided": 0, "rate": 1}
    assert row["spatial"] == {"versions": 3, "recognised": 0, "undecided": 0, "rate": 0}


@pytest.mark.parametrize(
    ("as_recorded", "shape", "hz"), [(True, (6, 120, 160, 3), 25), (False, (6, 100, 100), 2)]
)
def test_a_fixed_list(project, api, run_jobs, as_recorded, shape, hz):
    study = create_study(project=project, name="Originals")
    clips = [{"video": ready_video(project, name, frames=6).pk} for name in "ab"]
    body = {"action_type": "Rowing", "words": WORDS, "panel": 2, "as_recorded": as_recorded}
    made = api.post(f"/api/v1/studies/{study.pk}/lists/", body | {"clips": clips}).json()
    api.post(f"/api/v1/studies/{study.pk}/open/")
    answer_all(study, run_jobs, lambda node: RIGHT if node.label == "a" else WRONG)
    shown = tree(api, made["id"])
    assert shown["search"]["status"] == "finished"
    assert [(n["label"], n["rate"], n["hz"]) for n in shown["nodes"]] == [
        ("a", 1, hz),
        ("b", 0, hz),
    ]
    sheet = api.get(f"/api/v1/nodes/{shown['nodes'][0]['id']}/sheet/").content
    assert from_sheet(sheet, 6).shape == shape


def test_a_long_original_keeps_its_speed_with_fewer_frames(project, api, run_jobs):
    study = create_study(project=project, name="Originals")
    clips = [{"video": ready_video(project, frames=250, size=(64, 48)).pk}]
    body = {"action_type": "Rowing", "words": WORDS, "as_recorded": True, "clips": clips}
    api.post(f"/api/v1/studies/{study.pk}/lists/", body)
    run_jobs()
    assert (Node.objects.get().clip.count, Node.objects.get().clip.hz) == (125, pytest.approx(12.5))


def test_a_model_s_search_never_reaches_people_and_can_find_several_results(finished, run_jobs):
    search = add_search(finished.study, "Mopping", crowd="model", words=None, results_wanted=2)
    run_jobs()
    assert arrival(finished.study).step["nothing_shown"]
    while places := list(search.nodes.filter(taken__lt=F("quota"))):
        for node in places:
            right = 3 * (cliff_at(17)(node) == RIGHT)
            record_model_answers(node=node, right=right, wrong=3 - right)
        advance_search(search.pk)
    assert [node.side for node in search.nodes.filter(result="minimal")] == [17, 17]


def test_a_search_that_cannot_work_is_refused_with_the_cause(project, owner, api):
    study = create_study(project=project, name="Pilot")
    foreign = ready_video(create_project(name="Other", user=owner))
    good = {"video": ready_video(project).pk, "video_frames": [0, 5], "x": 0, "y": 0}
    good |= {"action_type": "Rowing", "words": {"objects": "boat, oar", "actions": "rowing"}}
    for change, cause in [
        ({"video": foreign.pk}, "no such video"),
        ({"video_frames": [1]}, "at least 2"),
        ({"video_frames": [1, 1]}, "only once"),
        ({"video_frames": [1, 60]}, "frames 0 to 59"),
        ({"x": 111}, "inside the 160x120"),
        ({"action_type": "?"}, "Name the action type"),
        ({"words": {"objects": "boat"}}, "for the action"),
        ({"rate_hz": "nan"}, "rate_hz"),
    ]:
        answer = api.post(f"/api/v1/studies/{study.pk}/searches/", good | change)
        assert cause in answer.json()["error"]["message"]
    assert api.post(f"/api/v1/studies/{study.pk}/open/").status_code == 409
    made = api.post(f"/api/v1/studies/{study.pk}/searches/", good).json()
    defaults = {"strategy": "adaptive", "side": 50, "panel": 30, "display_px": 100, "rate_hz": 2}
    assert made.items() >= (defaults | {"greyscale": True, "follow": "best"}).items()
    assert made["words"]["objects"] == ["boat", "oar"]


def test_the_root_holds_the_chosen_square_of_the_chosen_frames(finished, api):
    frames = from_sheet(bytes(Node.objects.get(depth=0).clip.pixels), 2)
    source = api.get(f"/api/v1/videos/{finished.video_id}/frames/7/?format=png").content
    square = from_sheet(source, 1)[0, 20:60, 10:50] @ [0.299, 0.587, 0.114]
    assert np.abs(square.reshape(20, 2, 20, 2).mean(axis=(1, 3)) - frames[1]).mean() < 5


def test_the_tree_takes_a_constant_number_of_queries(finished, api, django_assert_max_num_queries):
    with django_assert_max_num_queries(5):
        tree(api, finished)


def test_deleting_a_search_never_takes_the_answers_to_its_probes(project, run_jobs, api):
    study = live_study(project)
    run_jobs()
    search = study.searches.get()
    api.post(f"/api/v1/searches/{search.pk}/pause/")
    root = search.nodes.get(depth=0)
    api.post(f"/api/v1/nodes/{root.pk}/probes/", {"part": "oar", "points": [[0.5, 0.5]]})
    run_jobs()
    arrival(study).go_on()
    assert api.delete(f"/api/v1/searches/{search.pk}/").status_code == 409
    assert Response.objects.count() == 1
