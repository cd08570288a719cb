"""The `praxino` command, as real processes."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import httpx
import psutil

from benchmarks.harness import Server

ROOT = Path(__file__).parents[2]
HEAVY = {"av", "boto3", "cv2", "h5py", "matplotlib", "numba", "scipy", "sklearn", "torch"}


def test_one_start_signs_the_owner_in_and_ctrl_c_ends_everything(tmp_path):
    with Server(tmp_path) as server:
        with httpx.Client(follow_redirects=True, trust_env=False) as browser:
            assert "Drop videos here" in browser.get(server.printed_link).text
        assert httpx.get(server.printed_link, trust_env=False).status_code == 403
        listening = [
            c.laddr
            for c in psutil.Process(server.process.pid).net_connections()
            if c.status == "LISTEN"
        ]
        assert [tuple(address) for address in listening] == [("127.0.0.1", server.port)]

        second = server.run("serve", "--no-browser", check=False)
        assert second.returncode == 1
        assert f"already running on this data folder, at {server.url}" in second.stderr

        ask = "from annotator_app.services.jobs import *; "
        ask += "job = enqueue(kind='bin.release', lane='heavy', args=dict(folders=[], hashes=[])); "
        ask += "print(wait_for(job, 120).status)"
        assert server.run("shell", "-v0", "-c", ask).stdout.strip() == "done"
        children = psutil.Process(server.process.pid).children(recursive=True)
        assert children
    assert server.process.returncode == 0
    psutil.wait_procs(children, timeout=60, callback=None)
    assert all(not c.is_running() or c.status() == psutil.STATUS_ZOMBIE for c in children)
    assert "Traceback" not in server.log.read_text()


def python(code, home, **options):
    environment = os.environ | {"PRAXINO_HOME": str(home), "DATABASE_URL": ""}
    environment |= {"DJANGO_SETTINGS_MODULE": "server.settings"} | options.pop("env", {})
    command = [sys.executable, "-P", "-c", code]
    return subprocess.run(
        command, env=environment, text=True, capture_output=True, check=True, **options
    ).stdout


def test_the_web_process_loads_no_heavy_library(tmp_path):
    code = "import django, sys; django.setup(); import server.urls; print(*sys.modules)"
    assert (HEAVY | {"cryptography"}).isdisjoint(python(code, tmp_path).split())


def test_help_lists_the_commands_without_loading_django(tmp_path):
    code = "import sys, server.cli as c; print(c.usage(), 'django' in sys.modules)"
    words = python(code, tmp_path).split()
    assert {"serve", "token", "add", "import", "export"} <= set(words)
    assert words[-1] == "False"


def test_the_wheel_works_away_from_the_checkout(tmp_path):
    from hatchling.builders.wheel import WheelBuilder

    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    [entry_points] = (tmp_path / "site").glob("*/entry_points.txt")
    assert "praxino = server.cli:main" in entry_points.read_text()
    code = """
import django; django.setup()
from django.conf import settings
from django.test import Client
client = Client(headers={"host": "localhost"})
paths = "/sign-in/", settings.STATIC_URL + "js/pages/editor.js"
print(settings.FRONTEND, *(client.get(path).status_code for path in paths))
"""
    found = python(
        code, tmp_path / "home", env={"PYTHONPATH": str(tmp_path / "site")}, cwd=tmp_path
    )
    assert found.split() == [str(tmp_path / "site" / "frontend"), "200", "200"]
