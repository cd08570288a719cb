"""A project ten times the size of A2D, and a study with a million answers, all generated."""

import argparse
import os
import shutil
import subprocess
import sys
import zlib
from pathlib import Path

import django

from benchmarks.harness import Server
from benchmarks.report import CACHE, Report

PARTS = ("reads", "exports", "workers")


def main() -> int:
    parser = argparse.ArgumentParser(prog="script/bench scale", description=__doc__)
    parser.add_argument("--only", choices=PARTS, help="run one part")
    parser.add_argument("--full", action="store_true", help="stream every download to its end")
    options = parser.parse_args()
    report = Report()
    if options.only != "workers":
        server = _filled_server()
        from benchmarks.scale import exports, reads

        if options.only != "exports":
            reads.measure(server, report)
        if options.only != "reads":
            exports.measure(server, report, full=options.full)
    if options.only in (None, "workers"):
        from benchmarks.scale import workers

        workers.measure(report)
    return report.exit_code


def _filled_server() -> Server:
    """Not yet started. This process is set up on the same data."""
    server = Server(generated_home())
    set_up_django(server)
    return server


def set_up_django(server: Server) -> None:
    os.environ.update(server.environment, DJANGO_SETTINGS_MODULE="server.settings")
    django.setup()


def generated_home() -> Path:
    """A data folder with the projects `small` and `large`. Copy it before writing to it."""
    home = _data_folder()
    if not (built := home / "built").exists():
        print("Generating the data. This happens once.", flush=True)
        environment = Server(home).environment | {"DJANGO_SETTINGS_MODULE": "server.settings"}
        subprocess.run([sys.executable, "-m", "benchmarks.scale.data"], check=True, env=environment)
        built.touch()
    return home


def _data_folder() -> Path:
    """Named after the tables and the code that fills them. Older and half-made ones are removed."""
    here = Path(__file__).parent
    sources = [here / f"{name}.py" for name in ("data", "project", "study")]
    sources += sorted((here.parent.parent / "annotator_app/migrations").glob("*.py"))
    home = CACHE / "scale" / f"{zlib.crc32(b''.join(map(Path.read_bytes, sources))):08x}"
    if not (home / "built").exists():
        shutil.rmtree(home.parent, ignore_errors=True)
    return home
