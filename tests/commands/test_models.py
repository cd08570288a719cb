"""`praxino models`, against a small model hub on this machine."""

import hashlib
import io
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.core.management import CommandError, call_command

from annotator_app.core import pretrained

NAME, COMMIT = "lab/tiny", "a" * 40
FILES = {"config.json": b"{}", "model.safetensors": b"w" * 5000, "pytorch_model.bin": b"pickle"}


class Hub(BaseHTTPRequestHandler):
    """Knows one model."""

    def do_GET(self):
        path = self.path.partition("?")[0]
        tree = [
            {"type": "file", "path": n, "size": len(b), "oid": "b" * 40} for n, b in FILES.items()
        ]
        info = {"id": NAME, "sha": COMMIT, "siblings": [{"rfilename": name} for name in FILES]}
        body = {
            f"/api/models/{NAME}/revision/main": json.dumps(info).encode(),
            f"/api/models/{NAME}/tree/{COMMIT}": json.dumps(tree).encode(),
            **{f"/{NAME}/resolve/{COMMIT}/{name}": data for name, data in FILES.items()},
        }.get(path, b"")
        self.send_response(200 if body else 404)
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", hashlib.sha1(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PRAXINO_MODELS", str(tmp_path))
    return tmp_path


@pytest.fixture
def hub(monkeypatch):
    if not pretrained.extra_installed():
        pytest.skip("the models extra is missing: run script/install-models")
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        address = f"http://127.0.0.1:{server.server_port}"
        for name, value in {
            "ENDPOINT": address,
            "HUGGINGFACE_CO_URL_TEMPLATE": address + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_DISABLE_TELEMETRY": True,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
        }.items():
            monkeypatch.setattr(f"huggingface_hub.constants.{name}", value)
        yield server
        server.shutdown()


def models(*arguments):
    call_command("models", *arguments, stdout=(printed := io.StringIO()))
    return printed.getvalue()


def test_a_model_downloads_once_with_progress_and_without_pickles(hub, folder):
    seen = []
    assert "not downloaded" in models(NAME, "--list")
    pretrained.fetch(NAME, lambda done, total: seen.append((done, total)))
    assert seen[-1] == (5002, 5002)
    assert sorted(path.name for path in (folder / NAME).glob("[!.]*")) == list(FILES)[:2]
    hub.shutdown()
    assert models(NAME) == f"{NAME}: {folder / NAME}\n"


@pytest.mark.parametrize("name", ["lab/unknown", "not a name"])
def test_a_model_that_cannot_be_had_is_named(hub, name):
    with pytest.raises(CommandError, match=f"Could not download {name}"):
        models(name)
    assert not pretrained.is_downloaded(name)


def test_without_the_extra_it_says_how_to_add_it(monkeypatch):
    monkeypatch.setattr(pretrained, "find_spec", lambda package: None)
    with pytest.raises(CommandError, match="script/install-models"):
        models()
