"""Every feature but moving data in and out, on a small and a large generated input."""

import argparse
import os
import shutil
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Server, chromium
from benchmarks.report import Report
from benchmarks.scale import generated_home, set_up_django

# In this order, since the last one deletes the projects.
PARTS = ("library", "reviewing", "trees", "dashboards", "studies", "projects")


def main() -> int:
    parser = argparse.ArgumentParser(prog="script/bench features", description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append", help="run only these parts")
    chosen = parser.parse_args().only or PARTS
    report = Report()
    with tempfile.TemporaryDirectory() as folder:
        home = shutil.copytree(generated_home(), Path(folder) / "home")
        server = Server(home, PRAXINO_OWN_MODELS="sharp=tests.support.video_models:sharp_eyed")
        set_up_django(server)
        os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an event loop running.
        from benchmarks.features.bench import Bench

        with server, server.client() as api, chromium() as browser:
            bench = Bench(server, api, browser.new_page(), report)
            for part in filter(chosen.__contains__, PARTS):
                import_module(f"{__name__}.{part}").measure(bench)
            bench.finish()
    return report.exit_code
