"""The three tests on minimal videos, through the API and the command line."""

import csv
import io
import json
import zipfile

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from annotator_app.core import pretrained
from annotator_app.models.comparisons import ModelRun
from annotator_app.models.searches import Search
from annotator_app.selectors.nodes import node_frames
from annotator_app.selectors.results import Results
from annotator_app.services.compare.model_runs import execute_model_run, material_of
from tests.support.results import WORDS, run_to_end, small_search
from tests.support.video_models import OWN, examples_zip, published_study, sharp_eyed


@pytest.fixture
def study(project, tmp_path, monkeypatch):
    monkeypatch.setenv("PRAXINO_OWN_MODELS", OWN)
    return published_study(project, tmp_path)


@pytest.fixture
def start(api, study, run_jobs):
    def start(model, **fields):
        fields = {"study": study.pk, "model": model, "negatives": 40, **fields}
        answer = api.post(f"/api/v1/projects/{study.project_id}/model-runs/", fields, "multipart")
        assert answer.status_code == 202, answer.json()
        run_jobs()
        url = f"/api/v1/model-runs/{answer.json()['id']}/"
        return url, api.get(url).json()

    return start


def test_a_callable_takes_the_three_tests_and_is_a_crowd(api, start, study):
    url, run = start("sharp", positives=examples_zip())
    naming, detection, drops = (run["result"][k] for k in ("naming", "detection", "drops"))
    rowing, mopping = naming["families"]
    assert (rowing["full"]["rank"], rowing["minimal"]["rank"], rowing["human_rate"]) == (1, 1, 0.8)
    assert (mopping["right"], mopping["minimal"]["rank"]) == ("MoppingFloor", 101)
    assert mopping["minimal"]["top"][0]["name"] == "YoYo"

    assert [detection["splits"]["by_group"][k] for k in ("positives", "negatives")] == [7, 40]
    assert {row["source"] for row in detection["hard_negatives"]} <= {"street", "garden"}
    assert drops["people"]["spatial"]["mean"] == pytest.approx((0.6 + 0.4) / 2)
    assert drops["model"]["temporal"]["mean"] == pytest.approx(0.73 / 2, abs=0.01)
    assert drops["difference"]["temporal"]["count"] == 2
    assert 0 < drops["difference"]["temporal"]["p"] < 1

    found = [
        (p["people"]["side"], p["model"]["side"], p["model"]["kind"])
        for p in run["result"]["searches"]
    ]
    assert found == [(20, 17, "minimal"), (10, 10, "")]
    assert Results(study).crowds == ["published"]
    assert api.get(f"{url}clips/{rowing['clip']}.gif").content.startswith(b"GIF")
    for name, kind, starts in (
        ("ranks", "svg", b"<?xml"),
        ("precision", "pdf", b"%PDF"),
        ("drops", "csv", b"Series"),
    ):
        assert api.get(f"{url}charts/{name}.{kind}").content.startswith(starts)
    assert api.get(f"{url}charts/drops.exe").status_code == 404


def test_without_the_extra_trajectories_learn_and_hard_negatives_reach_people(
    api, start, study, run_jobs, monkeypatch
):
    monkeypatch.setattr(pretrained, "extra_installed", lambda: False)
    refused = api.post(
        f"/api/v1/projects/{study.project_id}/model-runs/", {"study": study.pk, "model": "conv3d"}
    )
    assert "script/install-models" in refused.json()["error"]["message"]

    monkeypatch.setattr("annotator_app.core.nets.experiment.COPIES", 1)
    url, run = start("trajectories", positives=examples_zip(), negatives=32, searches=False)
    splits = run["result"]["detection"]["splits"]
    assert splits["by_group"]["average_precision"]["value"] > 0.8
    assert [splits["given"][k] for k in ("positives", "shared", "negatives")] == [2, 1, 16]
    assert run["result"]["naming"] is None

    assert api.post(f"{url}hard-negatives/", {}, "json").status_code == 400  # No words are known.
    sent, again = (api.post(f"{url}hard-negatives/", {"words": WORDS}, "json").json() for _ in "12")
    run_jobs()
    nodes = Search.objects.get(pk=sent["search"]).nodes.all()
    assert sent == again and len(nodes) == 30
    assert (nodes[0].quota, node_frames(nodes[0]).shape) == (30, (2, 20, 20))
    nodes.update(right=1, wrong=3, taken=4)
    assert api.get(url).json()["hard_negative_rates"][nodes[0].label] == {
        "answers": 4,
        "rate": 0.25,
    }
    assert api.delete(url).status_code == 204


def test_a_search_by_people_is_shown_beside_the_model_s(start, study):
    study.searches.all().delete()
    found = run_to_end(small_search(study, strategy="paper"))
    [pair] = start("sharp", negatives=0)[1]["result"]["searches"]
    assert (pair["people"]["clip"], pair["people"]["side"]) == (f"node-{found.pk}", found.side)
    assert (pair["model"]["side"], pair["model"]["frames"]) == (17, 2)


def test_a_run_says_how_far_its_search_is_and_why_it_skips_a_test(start, study, client, owner):
    study.searches.all().delete()
    run_to_end(small_search(study, strategy="paper"))
    run, reports = ModelRun.objects.get(pk=start("sharp", negatives=0)[1]["id"]), []
    client.force_login(owner)
    page = client.get(f"/model-runs/{run.pk}/").text
    assert "made without negatives" in page and "1 minimal video (" in page

    execute_model_run(run=run, progress=lambda *report: reports.append(report))
    shares = [share for share, message in reports if "down to" in message]
    assert shares == sorted(shares) and len(set(shares)) > 1


def test_uploaded_scores_give_what_the_callable_gives(api, start, run_jobs):
    url, run = start("scores")
    assert run["status"] == "waiting"
    archive = zipfile.ZipFile(io.BytesIO(b"".join(api.get(f"{url}clips.zip").streaming_content)))
    classes, lines = archive.read("classes.txt").decode().split("\n"), ["Clip;Class;Score"]
    for row in csv.DictReader(io.StringIO(archive.read("clips.csv").decode())):
        [scores] = sharp_eyed([np.load(archive.open(f"clips/{row['clip']}.npy"))], classes)
        lines += [
            f"{row['clip']};{name.upper()};{str(score).replace('.', ',')}"
            for name, score in zip(classes, scores, strict=True)
            if row["role"] != "negative" or name == row["class"]
        ]

    def upload(lines):
        return api.post(
            f"{url}scores/",
            {"file": SimpleUploadedFile("s.csv", "\n".join(lines).encode())},
            "multipart",
        )

    for table, cause in (
        (lines[:-1], "lack a score, such as negative-40"),
        ([*lines, "nobody;Rowing;1"], "no clip “nobody”"),
        ([*lines, "negative-1;Rowing;0"], "already have another score"),
        ([lines[0], "negative-1;Rowing;7"], "line 2: a score is a probability"),
    ):
        assert cause in upload(table).json()["error"]["message"]
    assert upload(lines).status_code == 202
    run_jobs()
    assert api.get(url).json()["result"] == start("sharp", searches=False)[1]["result"]
    assert upload(lines).status_code == 409


def test_a_classifier_of_one_action_need_not_score_the_others(api, start, run_jobs):
    url, _ = start("scores", negatives=0)
    clips = material_of(ModelRun.objects.get()).clips
    rows = [f"{c.id},Rowing,0.5" for c in clips if (c.role, c.asked) == ("stimulus", "Rowing")]
    table = SimpleUploadedFile("s.csv", "\n".join(["clip,class,score", *rows]).encode())
    api.post(f"{url}scores/", {"file": table}, "multipart")
    run_jobs()
    result = api.get(url).json()["result"]
    assert (result["naming"], result["drops"]["families"]) == (None, 1)


def test_a_request_cannot_name_code_and_faults_name_their_cause(api, start, study):
    body = {"study": study.pk, "model": "tests.support.video_models:sharp_eyed"}
    assert api.post(f"/api/v1/projects/{study.project_id}/model-runs/", body).status_code == 400
    for model, cause in (
        ("lost", "failed: AttributeError"),
        ("trajectories", "This run has 1 and 2"),
    ):
        run = start(model)[1]
        assert run["status"] == "failed"
        assert cause in api.get(f"/api/v1/jobs/{run['job']}/").json()["error"]


def test_the_command_prints_the_findings(study, capsys, monkeypatch):
    monkeypatch.setattr("server.management.base.prepare", lambda: None)
    call_command(
        "test_model", study.project.name, "sharp", "--negatives=0", "--no-searches", "--json"
    )
    result = json.loads(capsys.readouterr().out)["result"]
    assert (result["naming"]["minimal"]["top_1"], result["searches"]) == (0.5, [])
