"""Run the docs' shell and Python examples, as written, against one server on generated clips.

A new example runs unless `NOT_RUN` gives a reason. Even then, its `praxino` options must parse.
"""

import io
import json
import re
import shlex
import shutil
import subprocess
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest
from django.core.management import load_command_class

from benchmarks.harness import PRAXINO, Server
from tests.support.clips import clip_bytes
from tests.support.factories import track
from tests.support.results import families_zip

ROOT = Path(__file__).parents[2]
# Imports make the projects that later pages use.
FIRST = [ROOT / "docs/api.md", ROOT / "docs/formats.md", ROOT / "docs/results.md"]
PAGES = [*FIRST, *sorted({ROOT / "README.md", *ROOT.glob("docs/*.md")} - {*FIRST})]
NOT_RUN = {
    r"\b(git|pipx?|uv|npm) |^cd |script/(start|install-models)": "installs",
    r"praxino models|test-model \w+ (xclip|conv3d)": "downloads a model",
    r"docker|script/make-env": "needs Docker; tests/server/ runs the same services as processes",
    r"\$data\b|PRAXINO_TEST_DATA": "needs real data",
    r"cloudflare": "needs a public tunnel",
    r"script/(test|bench|fuzz|faults)|pytest|\.ci/run|-m benchmarks": "is a test or a benchmark",
    r"praxino baselines": "trains for long; tests/api/test_baselines.py runs it",
    r"PYTHONPATH=/my/code|--scores scores\.csv": "needs the reader's own model",
    r"^praxino( serve.*)?$": "never ends; it is the server of this test",
    r"Praxino-Signature": "is a part of the reader's webhook receiver",
}
PLACEHOLDERS = {"FOLDER_OR_ZIP": "families.zip", "FILE": "backup.zip", "script/praxino": "praxino"}
SHELL = f"""set -e
praxino() {{
  if [ "$1" = restore ]; then export PRAXINO_HOME=empty; fi
  {shlex.join(PRAXINO)} "$@"
}}
curl() {{ command curl --noproxy '*' --silent --show-error --fail-with-body "$@"; }}
"""
# What the fragments of Python take for granted.
GIVEN = {"np": np, "unary": np.eye(2), "edges": np.array([[0, 1]]), "weights": np.ones(1)}
GIVEN["pairwise"] = 1 - np.eye(2)

pytestmark = pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")


def blocks(language, pages=PAGES):
    fenced = re.compile(f"^```{language}\n(.*?)^```", flags=re.M | re.S)
    return [(page.name, code) for page in pages for code in fenced.findall(page.read_text())]


def commands():
    """Each shell command, less its comment and its [optional parts]."""
    for page, code in blocks("sh"):
        for command in re.findall(r"^\S.*(?:\n .*)*", code, flags=re.M):
            yield page, re.sub(r"(^|\s+)#.*| \[--[^]]*\]", "", command)


def can_run(code):
    return not any(re.search(pattern, code) for pattern in NOT_RUN)


def add_videos(api, name, videos):
    project = api.post("projects/", json={"name": name}).json()["id"]
    for number, video in enumerate(videos):
        file = f"{video}.mp4", clip_bytes(60, (320, 240), variant=number)
        api.post(f"projects/{project}/videos/", files={"file": file}).raise_for_status()
    while api.get(f"projects/{project}/videos/?status=processing").json()["count"]:
        time.sleep(0.1)
    return project


def set_the_scene(api, folder):
    """The project 1, study 1 and video 7 of the examples, and the files that they name."""
    project = add_videos(api, "PROJECT", ["heron", "walk", "c", "d", "e", "f", "row"])
    add_videos(api, "Birds", ["heron"])
    api.post(f"projects/{project}/studies/", json={"name": "Boats"}).raise_for_status()

    def export(video, name):
        box = {"frame": 0, "xyxy": [20, 20, 50, 50]}
        actor = "bird" if name == "cvat" else "adult"
        labels = {"labelled_frames": [10], "tracks": [track(actor, "walking", boxes=[box])]}
        made = api.post(f"videos/{video}/annotations/", json=labels).json()
        answer = api.get(f"annotations/{made['id']}/export/{name}/").raise_for_status()
        return zipfile.ZipFile(io.BytesIO(answer.content)), answer.content

    cvat, studio = export(1, "cvat")[0].read("heron.xml"), export(2, "labelstudio")[0]
    masks, predictions = export(2, "davis")
    masks.extractall(folder / "path/to/dataset")
    files = {
        "annotations.xml": cvat.replace(b"bird", b"egret"),
        "tasks.json": studio.read("tasks.json").replace(b'"adult"', b'"Person"'),
        "path/to/dataset/walk.mp4": clip_bytes(60, (320, 240)),
        "predictions.zip": predictions,
        "families.zip": families_zip(),
        "walk.mov": clip_bytes(210),
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    """A running server, and the folder in which the reader works."""
    folder = tmp_path_factory.mktemp("reader")
    with Server(folder / "home") as server:
        with server.client() as api:
            set_the_scene(api, folder)
        yield server, folder


def test_the_commands_run(reader):
    server, folder = reader
    environment = server.environment | {"SERVER": server.url, "TOKEN": server.token}
    runnable = [(page, command) for page, command in commands() if can_run(command)]
    assert len(runnable) > 15
    for page, command in runnable:
        for name, value in PLACEHOLDERS.items():
            command = command.replace(name, value)
        shell = ["bash", "-c", SHELL + command]
        done = subprocess.run(shell, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, f"{page}: {command}\n{done.stdout}{done.stderr}"
    assert (folder / "Release/Annotations/mat/heron/00011.mat").exists()


def test_the_python_runs(reader, monkeypatch):
    server, folder = reader
    monkeypatch.chdir(folder)
    for name, value in {"SERVER": server.url, "TOKEN": server.token, "no_proxy": "*"}.items():
        monkeypatch.setenv(name, value)
    names = {page.name: dict(GIVEN) for page in PAGES}  # A page's examples build on each other.
    for page, code in blocks("python"):
        if can_run(code):
            exec(compile(code, page, "exec"), names[page])
    names["api.md"]["api"].close()
    assert "Annotations/mat/walk/00011.mat" in zipfile.ZipFile("a2d.zip").namelist()
    assert Path("nodes.csv").read_text().count("\n") > 1


def test_the_api_answers_as_the_json_shows(reader):
    error, annotation = (json.loads(code) for _, code in blocks("json", FIRST[:1]))
    with reader[0].client() as api:
        assert api.post("projects/", json={}).json() == error
        api.post("videos/3/annotations/", json=annotation).raise_for_status()


def test_the_options_of_every_command_exist():
    for page, code in blocks("sh"):
        joined = code.replace("\\\n", "")
        for line in re.findall(r"(?:^|[ /])praxino ([a-z][^#&'\n]*)", joined, flags=re.M):
            name, *arguments = shlex.split(re.sub(r"[][]", "", line))
            command = load_command_class("server", name.replace("-", "_"))
            assert command.create_parser(page, name).parse_args(arguments)
