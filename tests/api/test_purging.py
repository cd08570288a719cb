import pytest

from annotator_app.models.projects import Project
from annotator_app.models.searches import Node, Search
from annotator_app.models.videos import Video
from annotator_app.models.visits import Exposure, Response
from annotator_app.services.workspace import purging
from benchmarks.scale import study as generated
from tests.support.factories import annotate, api_for, member, track, video_row
from tests.support.studies import live_study


@pytest.fixture
def address(api, project):
    for _ in range(3):
        annotate(video_row(project), [track()])
    api.delete(f"/api/v1/projects/{project.pk}/")
    return f"/api/v1/bin/projects/{project.pk}/"


def test_only_its_starter_follows_a_purge_and_it_outlives_the_project(
    api, owner, project, address, client, run_jobs
):
    other = api_for(member(project, "owner"))
    job = api.delete(address).json()["id"]
    assert other.get(f"/api/v1/jobs/{job}/").status_code == 404
    assert other.post(f"/api/v1/jobs/{job}/cancel/").status_code == 404
    assert (other.delete(address).status_code, other.post(address).status_code) == (409, 409)
    client.force_login(owner)
    assert f'data-job="{job}"' in client.get("/").text
    run_jobs()
    assert api.get(f"/api/v1/jobs/{job}/").json()["status"] == "done"
    assert not Project.with_binned.exists()


def cancel_after_one_batch(api, job, monkeypatch):
    delete = purging._delete

    def delete_and_cancel(rows):
        delete(rows)
        api.post(f"/api/v1/jobs/{job}/cancel/")

    monkeypatch.setattr(purging, "_delete", delete_and_cancel)
    monkeypatch.setattr(purging, "VIDEOS_AT_ONCE", 1)
    monkeypatch.setattr("worker_tasks.runner.REPORT_SECONDS", 0)


def test_a_cancelled_purge_parts_no_search_from_its_fresh_panels(
    api, project, run_jobs, monkeypatch
):
    studies = [live_study(project), live_study(project)]
    run_jobs()
    for study in studies:
        Node.objects.filter(search__study=study).update(result="minimal")
        root = Node.objects.get(search__study=study)
        assert api.post(f"/api/v1/nodes/{root.pk}/confirm/").status_code < 300
        api.post(f"/api/v1/studies/{study.pk}/close/")
    run_jobs()
    api.delete(f"/api/v1/projects/{project.pk}/")
    job = api.delete(f"/api/v1/bin/projects/{project.pk}/").json()["id"]
    cancel_after_one_batch(api, job, monkeypatch)
    run_jobs()
    assert sorted(Search.objects.values_list("kind", flat=True)) == ["confirmation", "reduction"]


def test_a_cancelled_purge_leaves_whole_videos_that_come_back(
    api, project, address, run_jobs, monkeypatch
):
    job = api.delete(address).json()["id"]
    cancel_after_one_batch(api, job, monkeypatch)
    run_jobs()
    assert api.get(f"/api/v1/jobs/{job}/").json()["status"] == "cancelled"
    assert api.post(address).status_code == 204
    assert api.get(f"/api/v1/projects/{project.pk}/statistics/").json()["labelled"] == 2

    api.post(f"/api/v1/jobs/{job}/retry/")  # It must not touch a project that has come back.
    run_jobs()
    assert api.get(f"/api/v1/jobs/{job}/").json()["status"] == "failed"
    assert Video.objects.count() == 2


def test_answers_go_and_exposures_stay_but_payments_keep_a_project(
    api, project, address, run_jobs, monkeypatch
):
    monkeypatch.setattr(generated, "TYPES", 1)
    monkeypatch.setattr(generated, "PANEL", 1)
    study = generated.make_study(project, 1)
    assert api.delete(address).status_code == 409
    study.campaign.delete()
    assert api.delete(address).status_code == 202
    run_jobs()
    assert (Response.objects.count(), Exposure.objects.count()) == (0, generated.NODES)
    assert not Project.with_binned.exists()
