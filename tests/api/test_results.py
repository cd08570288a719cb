"""A study's summary, downloads and dry run, and importing published families."""

import csv
import io
import zipfile

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from PIL import Image

from annotator_app import storage
from annotator_app.core.results import forecast
from annotator_app.models.searches import Node
from annotator_app.models.studies import Study
from annotator_app.models.visits import Response
from annotator_app.services.studies.panels import confirm_result
from annotator_app.services.studies.studies import create_study
from tests.support.results import FRAMES, answer_once, families_zip, run_to_end, small_search


@pytest.fixture
def study(project):
    return create_study(project=project, name="Boats")


@pytest.fixture
def get(api, study):
    def get(name, study_id=study.pk):
        response = api.get(f"/api/v1/studies/{study_id}/{name}")
        assert response.status_code == 200
        return response.json() if "summary" in name else response.getvalue()

    return get


def table(content):
    return list(csv.DictReader(io.StringIO(content.decode())))


def by_name(rows, field):
    return {row["name"]: row[field] for row in rows}


def upload(api, project, content):
    file = SimpleUploadedFile("families.zip", content)
    response = api.post(f"/api/v1/projects/{project.pk}/published/", {"file": file}, "multipart")
    assert response.status_code == 202
    return response.json()


def test_adaptive_rates_are_exploratory_until_fresh_panels_replace_them(study, get):
    search = small_search(study)
    result = run_to_end(search)
    summary = get("summary/")
    means = by_name(summary["rates"], "mean")
    assert (means["minimal"], means["spatial"], means["temporal"]) == (1, 0, 0)
    assert summary["side"]["mean"] == result.side
    assert all(by_name(summary["rates"], "exploratory").values())

    confirm_result(node=result)
    run_to_end(search)
    summary = get("summary/")
    marked = by_name(summary["rates"] + summary["gaps"], "exploratory")
    assert {name for name in marked if marked[name]} == {"super_minimal", "super_minimal-minimal"}
    assert summary["results"][0]["confirmation"] == "confirmed"
    [row] = [row for row in table(get("nodes.csv")) if row["result"]]
    assert (row["right"], row["exploratory"], row["video_frames"]) == ("30", "False", "7 19")
    assert b"saw each and its children (1 confirmed)" in get("methods.txt")


def test_floors_single_frames_and_ungraded_families_are_left_out(study, get):
    paper = {"strategy": "paper", "panel": 3}
    run_to_end(small_search(study, "floor", **paper), lambda node: len(node.frames) == 2)
    run_to_end(small_search(study, "still", **paper), lambda node: node.side >= 16)
    waiting = run_to_end(small_search(study, "waiting", **paper))
    Node.objects.filter(parent=waiting, cut="scale").update(wrong=2, ungraded=1)
    run_to_end(small_search(study, "counted", **paper))
    summary = get("summary/")
    assert by_name(summary["results"], "left_out") == {
        "floor": "at the size floor",
        "still": "a single frame",
        "waiting": "answers wait for a grader",
        "counted": "",
    }
    assert (summary["minimal_videos"], summary["exploratory"]) == (1, False)


def test_a_models_answers_are_never_pooled_with_peoples(study, get):
    run_to_end(small_search(study, strategy="paper", panel=1, crowd="model"))
    small_search(study)
    assert get("summary/")["minimal_videos"] == 0
    assert get("summary/?crowd=model")["minimal_videos"] == 1
    assert b"A model, not people" in get("methods.txt?crowd=model")


def test_trials_are_tidy_pseudonymous_and_guarded(study, get):
    search = small_search(study, "=SUM(A1)")
    first = answer_once(search, "worker-one")
    answer_once(search, "worker-two", "=cmd()", "no idea what this is")
    content = get("trials.csv")
    right, odd = table(content)
    assert b"worker-" not in content
    assert (right["participant"], right["correct"]) == (first.pseudonym, "True")
    assert (right["response_ms"], right["median_frame_ms"]) == ("2400", "500")
    assert (odd["object"], odd["search_name"]) == ("'=cmd()", "'=SUM(A1)")


@pytest.mark.parametrize("name", ["trials.csv", "stimuli.zip"])
def test_a_long_download_can_be_followed_as_a_job(api, study, name):
    answer_once(small_search(study), "one")
    job = api.post(f"/api/v1/projects/{study.project_id}/downloads/", {}).json()["id"]
    sending = api.get(f"/api/v1/studies/{study.pk}/{name}?job={job}")
    assert api.get(f"/api/v1/jobs/{job}/").json()["status"] == "running"
    assert sending.getvalue()
    assert api.get(f"/api/v1/jobs/{job}/").json()["status"] == "done"


def test_methods_give_the_real_settings(study, get):
    settings = {"panel": 12, "rate_hz": 4, "display_px": 150, "crop_rule": "side"}
    search = small_search(study, strategy="paper", greyscale=False, **settings)
    answer_once(search, "one")
    text = get("methods.txt").decode()
    for fact in ("panel of 12", "4 Hz", "150 × 150", "80% of its side", "colour", "1 participant,"):
        assert fact in text
    assert f"squares of {search.extent} pixels" in text and "Bayesian" not in text
    small_search(study)
    assert "In 1 search, a Bayesian model" in get("methods.txt").decode()


def test_stimuli_are_lossless_and_figures_are_drawn(api, study, get):
    search = small_search(study, "$a$ <b>", strategy="paper", panel=1)
    result = run_to_end(search)
    archive = zipfile.ZipFile(io.BytesIO(get("stimuli.zip")))
    folder, root = f"{search.pk}-a-b", search.nodes.get(parent=None)
    frames = [Image.open(archive.open(f"{folder}/node-{root.pk}/frame-{n}.png")) for n in (1, 2)]
    assert np.array_equal(frames, FRAMES)
    gif = Image.open(archive.open(f"{folder}/node-{result.pk}-minimal.gif"))
    assert (gif.size, gif.n_frames, gif.info["duration"]) == ((100, 100), 2, 500)

    assert get("rates.pdf").startswith(b"%PDF")
    tree = api.get(f"/api/v1/searches/{search.pk}/tree.svg").content
    assert tree.count(b"<image") == search.nodes.count()
    assert tree.count(b"stroke-dasharray") == search.nodes.filter(cut__startswith="drop").count()
    assert api.get(f"/api/v1/searches/{search.pk}/tree.exe").status_code == 404


def test_a_result_is_drawn_beside_each_of_its_children(api, study):
    result = run_to_end(small_search(study))
    figure = api.get(f"/api/v1/nodes/{result.pk}/family.svg").content.decode()
    assert figure.count("<image") == 2 + 5 * 2 + 2
    for word in ("Minimal", "Top left", "Top right", "Lower", "Frame 1", "Frame 2", "1.00 †"):
        assert figure.count(f"<!-- {word}") == 1, word
    child = result.children.first()
    assert api.get(f"/api/v1/nodes/{child.pk}/family.svg").status_code == 409


def test_a_published_family_is_drawn_with_its_untested_child(api, project, run_jobs):
    upload(api, project, families_zip())
    run_jobs()
    result = Node.objects.get(result="minimal", side=10)
    figure = api.get(f"/api/v1/nodes/{result.pk}/family.svg").content.decode()
    assert "<!-- Top right" in figure and "<!-- Frame 1" in figure and "Whiskers" not in figure


def test_the_pages_lead_from_a_draft_to_a_figure(client, owner, study):
    client.force_login(owner)
    search = small_search(study)
    overview = client.get(f"/studies/{study.pk}/").text
    assert (
        "Waits for the study to open" in overview
        and "Expect the unfinished searches to take" in overview
    )

    Study.objects.update(status="live")
    result = run_to_end(search)
    overview = client.get(f"/studies/{study.pk}/").text
    assert "Every search has ended" in overview and "Expect the unfinished searches" not in overview
    results = client.get(f"/studies/{study.pk}/results/").text
    assert f'src="/api/v1/nodes/{result.pk}/family.svg"' in results
    assert f"POST /api/v1/nodes/{result.pk}/confirm/" in results


@pytest.mark.parametrize("name", ["summary/", "nodes.csv", "stimuli.zip", "methods.txt"])
def test_queries_do_not_grow_with_the_searches(study, get, name):
    counts = []
    for _ in range(2):
        run_to_end(small_search(study, strategy="paper", panel=1), lambda node: node.depth == 0)
        get(name)
        with CaptureQueriesContext(connection) as queries:
            get(name)
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_a_dry_run_forecasts_and_stores_no_answer(api, study, run_jobs, monkeypatch):
    monkeypatch.setattr(forecast, "WORLDS", 3)
    url = f"/api/v1/studies/{study.pk}/dry-runs/"
    assert api.post(url, {}, "json").status_code == 409
    small_search(study)
    before = list(Node.objects.values())
    assert api.post(url, {"reward": "a lot"}, "json").status_code == 400
    terms = {"reward": "0.50", "fee_percent": 20, "margin_percent": 0, "people_at_once": 1}
    assert api.post(url, terms | {"minutes": 3}, "json").status_code == 202
    run_jobs()
    result = api.get(url).json()["results"][0]["result"]
    people = result["people"]["likely"]
    assert 8 * 30 < people == result["answers"]["likely"] < 1000
    assert (result["cost"]["likely"], result["minutes"]["likely"]) == (60 * people, 3 * people)
    assert list(Node.objects.values()) == before
    assert not Response.objects.exists()


def test_published_families_become_a_study(api, project, get, run_jobs):
    started = upload(api, project, families_zip())
    run_jobs()
    summary = get("summary/", started["study"])
    assert by_name(summary["rates"], "mean") == pytest.approx(
        {"super_minimal": None, "minimal": 0.7, "spatial": 0.2, "temporal": 0.2}
    )
    assert (summary["crowd"], summary["exploratory"]) == ("published", False)
    assert summary["side"]["mean"] == 15
    assert not list(storage.names())


def test_a_failed_import_names_its_cause_and_leaves_nothing(api, project, run_jobs):
    started = upload(api, project, families_zip("name,rate\nRowing,70"))
    run_jobs()
    assert (
        "no header row has the columns"
        in api.get(f"/api/v1/jobs/{started['job']}/").json()["error"]
    )
    assert not Study.objects.exists()
    assert not list(storage.names())


def test_the_published_data_gives_the_papers_figures(owner, real_data):
    out = io.StringIO()
    call_command("import_families", "Paper", real_data / "minimal", stdout=out)
    figures = [line.split()[-4] for line in out.getvalue().splitlines()[1:]]
    assert figures == ["0.71", "0.28", "0.16", "20.3"]
