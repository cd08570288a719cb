"""docker-compose.yml's own commands, as processes, on PostgreSQL, Redis and S3 behind HTTPS."""

import io
import json
import random
import re
import zipfile

import httpx
import pytest

from benchmarks.harness import wait_until
from tests.faults.people import People
from tests.support.backups import KEPT, manifest_of, rows_in, unpack
from tests.support.clips import clip_bytes, read_number
from tests.support.servers import one_pass_only, open_folder
from tests.support.stacks import ManyMachines, OneMachine, compose_config

pytestmark = one_pass_only


@pytest.fixture(scope="module")
def laptop(tmp_path_factory):
    machine = OneMachine(tmp_path_factory.mktemp("laptop"))
    unpack(KEPT[-1], machine.disk / "web")
    assert machine.token
    machine.run("backup", machine.folder / "backup.zip")
    return machine


@pytest.fixture(scope="module")
def server(laptop):
    """A new server that the laptop's data has moved to."""
    backup = laptop.folder / "backup.zip"
    with open_folder() as folder, ManyMachines(folder, backup=backup) as stack:
        assert "Paid studies on hold: 1." in stack.run("restore", backup)
        yield stack


@pytest.fixture(scope="module")
def people(server):
    return People(server, random.Random(0))


def test_the_file_has_no_secret_of_its_own(tmp_path):
    assert "run script/make-env" in compose_config(tmp_path, check=False)


def test_every_service_is_checked_and_only_the_proxy_is_published(server):
    assert [name for name, service in server.services.items() if "ports" in service] == ["proxy"]
    assert all("healthcheck" in service for service in server.services.values())
    for name in server.services.keys() - {"proxy"}:
        wait_until(lambda name=name: server.is_healthy(name), f"{name} to be healthy")
    assert "no issues" in server.run("check", "--deploy", "--fail-level", "WARNING")
    assert httpx.get(f"http://127.0.0.1:{server.processes['store'].port}/praxino").is_client_error


@pytest.mark.parametrize("key", ["secret", "vault"])
def test_a_machine_without_a_key_is_refused(server, monkeypatch, key):
    monkeypatch.delitem(server.environment, f"PRAXINO_{key.upper()}_KEY")
    assert f"another {key} key" in server.run("token", check=False)


def test_https_cookies_and_metrics(server):
    link = re.search(r"https://\S+", server.run("link"))[0]
    answer = server.client().get(link)
    assert "max-age" in answer.headers["strict-transport-security"]
    assert all("Secure" in cookie for cookie in answer.headers.get_list("set-cookie"))
    direct = server.client(base_url=f"http://127.0.0.1:{server.processes['web'].port}")
    assert direct.get("/sign-in/").headers["location"].startswith("https://")

    token = {"Authorization": f"Bearer {server.environment['PRAXINO_METRICS_TOKEN']}"}
    assert server.client().get("/metrics", headers=token).status_code == 404
    assert direct.get("/metrics").status_code == 401
    metrics = direct.get("/metrics", headers=token).text
    assert "praxino_campaigns_in_trouble 1.0" in metrics
    assert 'route="/sign-in/<str:secret>/",status="302"' in metrics

    log = server.processes["web"].log.read_text()
    lines = [json.loads(line) for line in log.splitlines() if line.startswith("{")]
    assert "/sign-in/<str:secret>/" in {line.get("route") for line in lines}
    assert link.split("/")[-2] not in log


def test_the_main_job(server, people):
    """Upload, annotate, export, import, trim and track; then frames, and a search to its end."""
    for role in (people.researcher(), people.reader()):
        next(role)
    for job in people.jobs:
        people.finish(job)
    for format in ("a2d", "davis", "labelme"):
        people.export(people.project, format)
    frames = f"videos/{people.video}/frames/7/"
    people.fetch("GET", frames)
    wait_until(
        lambda: not people.call("GET", f"{people.project}jobs/?kind=videos.copy")["count"], ""
    )
    assert read_number(people.fetch("GET", frames).content) == 7

    def advanced():
        next(person)
        [search] = people.call("GET", f"studies/{people.study['id']}/searches/")["results"]
        return search["status"] == "finished"

    person, people.answers = people.participant(), [("dog", "running")]
    wait_until(advanced, "the search")
    stimuli = people.fetch("GET", f"studies/{people.study['id']}/stimuli.zip").content
    assert zipfile.ZipFile(io.BytesIO(stimuli)).namelist()


def test_a_file_of_several_parts_and_the_command_line(server, people, tmp_path):
    data = clip_bytes(12, variant=99)
    data += (9 * 2**20).to_bytes(4, "big") + b"free" + bytes(9 * 2**20 - 8)  # Padding, in MP4.
    (tmp_path / "long.mp4").write_bytes(data)
    server.run("add", "Faults", tmp_path / "long.mp4")
    [video] = [
        v for v in people.call("GET", f"{people.project}videos/")["results"] if v["name"] == "long"
    ]
    assert people.fetch("GET", f"videos/{video['id']}/original/").content == data


def test_the_laptops_data_is_here_and_goes_back_unchanged(laptop, server, people, tmp_path):
    assert server.token != laptop.token  # It follows from the vault key, which no backup holds.
    with server.client(headers={"Authorization": f"Token {laptop.token}"}) as as_before:
        assert as_before.get("/api/v1/projects/").status_code == 200
    [run] = people.call("GET", "projects/1/baselines/")["results"]
    people.export(f"baselines/{run['id']}/", "coco")
    assert "sound" in server.run("verify")

    server.run("backup", tmp_path / "server.zip")
    again = OneMachine(tmp_path)
    again.run("restore", tmp_path / "server.zip")
    assert "sound" in again.run("verify")
    first, last = laptop.folder / "backup.zip", tmp_path / "server.zip"
    assert manifest_of(first)["files"].items() <= manifest_of(last)["files"].items()
    before, after = rows_in(first), rows_in(last)
    for table in ("video", "nodeclip", "revision", "ledgerentry", "participant", "comment"):
        assert after[table][: len(before[table])] == before[table]
