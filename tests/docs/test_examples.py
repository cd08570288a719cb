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

import pytest
from django.core.management import load_command_class

from annotator_app.services.webhook_sending import signature
from benchmarks.harness import PRAXINO, Server, add_video
from tests.support.clips import clip_bytes
from tests.support.factories import track
from tests.support.results import families_zip

ROOT = Path(__file__).parents[2]
# Imports make the projects that later pages use.
FIRST = [ROOT / "docs/api.md", ROOT / "docs/formats.md", ROOT / "docs/results.md"]
PAGES = [*FIRST, *sorted({ROOT / "README.md", *ROOT.glob("docs/*.md")} - {*FIRST})]
NOT_RUN = {
    r"\b(git|pipx?|uv|npm) |^cd |script/(start|install-models)": "installs",
    r"praxino models|test-model \w+ (xclip|conv3d)": "downloads a model, or runs one for a minute",
    r"docker|script/make-env": "needs Docker; tests/server/ runs the same services as processes",
    r"\$data\b|PRAXINO_TEST_DATA": "needs real data",
    r"cloudflare": "needs a public tunnel",
    r"script/(test|bench|fuzz|faults)|pytest|\.ci/run|-m benchmarks": "is a test or a benchmark",
    r"^praxino( serve.*)?$": "never ends; it is the server of this test",
}
PLACEHOLDERS = {"FOLDER_OR_ZIP": "families.zip", "FILE": "backup.zip", "script/praxino": "praxino"}
SHELL = f"""set -e
praxino() {{
  if [ "$1" = restore ]; then export PRAXINO_HOME=empty; fi
  {shlex.join(PRAXINO)} "$@"
}}
curl() {{ command curl --noproxy '*' --silent --show-error --fail-with-body "$@"; }}
"""

pytestmark = pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")


def blocks(language, pages=PAGES):
    fenced = re.compile(f"^```({language})\n(.*?)^```", flags=re.M | re.S)
    return [(page.name, *block) for page in pages for block in fenced.findall(page.read_text())]


def commands(code):
    """Each shell command, less its comment and its [optional parts]."""
    for command in re.findall(r"^\S.*(?:\n .*)*", code, flags=re.M):
        yield re.sub(r"(^|\s+)#.*| \[--[^]]*\]", "", command)


def can_run(code):
    return not any(re.search(pattern, code) for pattern in NOT_RUN)


def new_project(api, name, *videos):
    project = api.post("projects/", json={"name": name}).json()["id"]
    for number, video in enumerate(videos):
        add_video(api, project, f"{video}.mp4", clip_bytes(60, (320, 240), variant=number))
    return project


def add_labelled_videos(api, project):
    """The fewest and smallest that the baselines train on."""
    labels = {"status": "accepted", "labelled_frames": [10], "tracks": [track(end=15)]}
    for number, split in enumerate(["train", "train", "test"]):
        video = add_video(api, project, f"{number}.mp4", clip_bytes(16, (80, 60), variant=number))
        api.post(f"videos/{video}/annotations/", json=labels).raise_for_status()
        api.patch(f"videos/{video}/", json={"split": split}).raise_for_status()


def set_the_scene(api, folder):
    """The project 1, study 1 and videos 3 and 7 of the examples, and the files that they name."""
    project = new_project(api, "PROJECT", "heron", "walk", "stroll")
    add_labelled_videos(api, project)
    add_video(api, project, "row.mp4", clip_bytes(60, (320, 240), variant=7))
    new_project(api, "Birds", "heron")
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


def run_command(page, command, server):
    for name, value in PLACEHOLDERS.items():
        command = command.replace(name, value)
    environment = server.environment | {"SERVER": server.url, "TOKEN": server.token}
    shell = ["bash", "-c", SHELL + command]
    done = subprocess.run(shell, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, f"{page}: {command}\n{done.stdout}{done.stderr}"
    return done.stdout


def test_the_examples_run_in_order(reader, monkeypatch):
    server, folder = reader
    monkeypatch.chdir(folder)
    for name, value in {"SERVER": server.url, "TOKEN": server.token, "no_proxy": "*"}.items():
        monkeypatch.setenv(name, value)
    names = {page.name: {} for page in PAGES}  # A page's examples build on each other.
    printed = ""
    for page, language, code in blocks("sh|python"):
        if language == "sh":
            for command in filter(can_run, commands(code)):
                printed += run_command(page, command, server)
        else:
            exec(compile(code, page, "exec"), names[page])
            if saved_as := re.match(r"# (\w+\.py)\n", code):
                Path(saved_as[1]).write_text(code)
    names["api.md"]["api"].close()

    assert Path("Release/Annotations/mat/heron/00011.mat").exists()
    assert "Annotations/mat/walk/00011.mat" in zipfile.ZipFile("a2d.zip").namelist()
    assert "(1 confirmed)" in Path("methods.txt").read_text()
    assert Path("family.pdf").read_bytes().startswith(b"%PDF")
    assert "Table II" in printed and printed.count("A temporal cut costs people") == 2
    assert 0 < names["start.md"]["accuracy"] <= 1
    is_genuine, signed = names["running.md"]["is_genuine"], signature("s", b"{}", int(time.time()))
    assert is_genuine(signed, b"{}", "s") and not is_genuine(signed, b"[]", "s")


def test_the_api_answers_as_the_json_shows(reader):
    error, annotation = (json.loads(code) for *_, code in blocks("json", FIRST[:1]))
    with reader[0].client() as api:
        assert api.post("projects/", json={}).json() == error
        api.post("videos/3/annotations/", json=annotation).raise_for_status()


def test_the_options_of_every_command_exist():
    for page, _, code in blocks("sh"):
        joined = code.replace("\\\n", "")
        for line in re.findall(r"(?:^|[ /])praxino ([a-z][^#&'\n]*)", joined, flags=re.M):
            name, *arguments = shlex.split(re.sub(r"[][]", "", line))
            command = load_command_class("server", name.replace("-", "_"))
            assert command.create_parser(page, name).parse_args(arguments)
