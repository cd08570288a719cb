"""Fuzz the API from its schema, against a server of this run's own that holds `everything`.

TEST_DATABASE_URL, if set, must name an empty PostgreSQL database. The server is left with no
provider account and no webhook, and no call that makes it contact an address is made.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import django

from benchmarks.harness import Server

CONTACTS = (
    r"provider-accounts|webhooks|recruiting/(check|launch)|model-runs/$|tracking|outline/|encodings"
)
TAKES_MINUTES = r"baselines/($|.*(resume|repeat))|demo|dry-runs"
LOCKS_US_OUT = r"/members/{|/tokens/{|/projects/{project_id}/$"


def fill():
    from django.test.utils import setup_test_environment

    from annotator_app.models.recruiting import Campaign
    from server.prepare import prepare
    from tests.support.everything import everything
    from tests.support.tour import values_in

    setup_test_environment()
    prepare()
    project = everything()
    values = values_in(project)
    project.webhooks.all().delete()
    Campaign.objects.exclude(account=None).delete()
    project.provider_accounts.all().delete()
    return values


def schema_of(is_wanted):
    from annotator_app.api.schema import openapi_schema

    left_out = re.compile(f"{CONTACTS}|{TAKES_MINUTES}|{LOCKS_US_OUT}")
    paths = {
        path: {
            method: call
            for method, call in calls.items()
            if is_wanted(method) and (method == "get" or not left_out.search(path))
        }
        for path, calls in openapi_schema()["paths"].items()
    }
    return openapi_schema() | {"paths": {path: calls for path, calls in paths.items() if calls}}


def fuzz(server, schema, seconds):
    (server.home / "schema.json").write_text(json.dumps(schema, default=str))
    command = [sys.executable, "-m", "schemathesis.cli", "run", "schema.json", "--url", server.url]
    command += [
        "--header",
        f"Authorization: Token {server.token}",
        "--checks",
        "not_a_server_error",
    ]
    command += ["--phases", "fuzzing", "--max-redirects", "0", "--request-timeout", "120"]
    command += ["--max-time", str(seconds), "--suppress-health-check", "all", "--warnings", "off"]
    return subprocess.run(command, cwd=server.home, env=os.environ | {"NO_PROXY": "*"}).returncode


def main(seconds, home):
    server = Server(home, DATABASE_URL=os.environ.get("TEST_DATABASE_URL", ""), HF_HUB_OFFLINE="1")
    os.environ.update(server.environment, DJANGO_SETTINGS_MODULE="server.settings")
    django.setup()
    fixed = {name: value for name, value in fill().items() if name.endswith("_id") and value}
    lines = (f'"path.{name}" = {value}' for name, value in fixed.items())
    (home / "schemathesis.toml").write_text("\n".join(["[parameters]", *lines]))
    with server:
        failed = fuzz(server, schema_of(lambda method: method != "delete"), seconds)
        failed |= fuzz(server, schema_of(lambda method: method == "delete"), seconds // 10 + 1)
    if "Traceback" in (log := server.log.read_text()):  # A job's error is no 500, but as bad.
        print(log)
        return 1
    return failed


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(int(sys.argv[1]), Path(folder)))
