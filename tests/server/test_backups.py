"""Backing up, restoring, verifying and upgrading."""

import hashlib
import io
import json
import shutil
import sqlite3
import threading
import zipfile
from contextlib import closing

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from annotator_app import storage
from annotator_app.models.jobs import Job
from annotator_app.models.projects import Project
from annotator_app.models.recruiting import Campaign
from annotator_app.models.searches import Node
from annotator_app.models.videos import Video
from annotator_app.selectors.frames import index_name, original_name
from annotator_app.services.workspace.projects import create_project
from server import schema
from server.backups import writing
from tests.support.backups import KEPT, manifest_of, rows_in, unpack
from tests.support.everything import everything, tables
from tests.support.servers import ROOT, one_pass_only
from tests.support.stacks import OneMachine
from tests.support.videos import ready_video

pytestmark = pytest.mark.django_db(transaction=True)
CHANGED_BY_RESTORE = {"Campaign", "Listing", "Study", "SeekCopy", "FrameEncoding"}
CHANGED_BY_RESTORE |= {"Gap", "ProviderAccount"}


def praxino(*arguments):
    call_command(*map(str, arguments), stdout=(out := io.StringIO()))
    return out.getvalue()


def contents():
    kept = (table for table in tables() if table.__name__ not in CHANGED_BY_RESTORE)
    rows = {table: list(table._base_manager.order_by("pk").values()) for table in kept}
    names = (name for name in storage.names() if not writing.CACHES.match(name))
    return rows, {name: storage.read(name) for name in names}


def wipe():
    call_command("flush", interactive=False)
    storage.delete_folder("")


def rewritten(backup, change):
    """A copy in which `change(name, content)` gives each member's content, or None."""
    with zipfile.ZipFile(backup) as old, zipfile.ZipFile(backup.with_stem("copy"), "w") as new:
        for name in old.namelist():
            if (content := change(name, old.read(name))) is not None:
                new.writestr(name, content)
    return backup.with_stem("copy")


def constraints():
    with connection.cursor() as cursor:
        names = connection.introspection.table_names(cursor)
        return {name: connection.introspection.get_constraints(cursor, name) for name in names}


def test_everything_comes_back_with_paid_studies_held_and_verify_finds_damage(tmp_path, settings):
    project, key = everything(), settings.SECRET_KEY
    before, backup = contents(), tmp_path / "backup.zip"
    praxino("backup", backup)
    assert backup.stat().st_mode & 0o077 == 0
    with pytest.raises(CommandError, match="never overwrites"):
        praxino("restore", backup)

    wipe()
    rules = constraints()
    settings.SECRET_KEY = "that of another installation"
    assert "Paid studies on hold: 1." in praxino("restore", backup)
    assert (contents(), constraints()) == (before, rules)
    assert key == settings.SECRET_KEY == (settings.HOME / "secret_key").read_text()
    paid = Campaign.objects.get(provider="prolific")
    assert (paid.is_held, paid.state, paid.study.status) == (True, "paused", "paused")
    assert create_project(name="Next", user=project.memberships.first().user).pk > project.pk
    assert "sound" in praxino("verify")

    first, second = Video.objects.order_by("pk")[:2]
    storage.save(original_name(first.sha256), b"rot")
    storage.save(index_name(first.sha256), storage.read(index_name(first.sha256))[:-40])
    storage.delete(original_name(second.sha256))
    Campaign.objects.filter(pk=paid.pk).update(paid=paid.paid + 1)
    Node.objects.filter(pk=Node.objects.earliest("pk").pk).update(right=7)
    with pytest.raises(CommandError, match="6 problem"):
        call_command("verify", stdout=(out := io.StringIO()))
    for words in ("match its hash", "is damaged", "is missing", "ledger", "answers"):
        assert words in out.getvalue()
    with pytest.raises(CommandError, match="lost 1 file"):
        praxino("backup", backup)
    settings.SECRET_KEY = "a new one"
    with pytest.raises(CommandError, match="another secret key"):
        praxino("token")


def test_what_is_written_during_a_backup_is_in_it_whole_or_not_at_all(project, tmp_path):
    names = {"Copying files": 0, "Copying tables": 1}

    def add_video(name):
        ready_video(project, f"clip{name}", frames=2)
        connection.close()

    def meanwhile(share, message):
        if (name := names.pop(message.partition(":")[0], None)) is not None:
            (other := threading.Thread(target=add_video, args=[name])).start()
            other.join()

    ready_video(project, frames=2)
    assert writing.back_up(tmp_path / "backup.zip", meanwhile) == set()
    videos = rows_in(tmp_path / "backup.zip")["video"]
    assert ([video["name"] for video in videos], Video.objects.count()) == (["clip", "clip0"], 3)
    files = manifest_of(tmp_path / "backup.zip")["files"]
    assert all(files[original_name(video["sha256"])] == video["sha256"] for video in videos)


def test_a_bad_backup_is_refused_and_leaves_no_row(project, tmp_path, monkeypatch):
    ready_video(project, frames=2)
    praxino("backup", backup := tmp_path / "backup.zip")
    wipe()

    def refused(file, why):
        with pytest.raises(CommandError, match=why):
            praxino("restore", file)
        assert not Project.objects.exists()

    def with_manifest(**changes):
        text = json.dumps(manifest_of(backup) | changes)
        return rewritten(backup, lambda name, data: text if name == "manifest.json" else data)

    refused(tmp_path / "nothing.zip", "No such file")
    (cut := tmp_path / "cut.zip").write_bytes(backup.read_bytes()[:-200])
    refused(cut, "is damaged")
    refused(rewritten(backup, lambda n, data: b"x" if "original" in n else data), "its hash")
    refused(rewritten(backup, lambda n, data: None if "_video.j" in n else data), "is missing")
    refused(with_manifest(files={"../out": hashlib.sha256().hexdigest()}), "leads out")
    refused(with_manifest(migrations=["9999_future"]), "newer version")
    monkeypatch.setenv("PRAXINO_SECRET_KEY", "another")
    refused(backup, "not the backup's key")


def test_a_character_that_postgresql_cannot_hold_does_not_stop_a_move(project, tmp_path):
    Job.objects.create(kind="x", lane="media", title="a?b", args={"a": "a?b", "b": "\\u0000"})
    praxino("backup", backup := tmp_path / "backup.zip")
    wipe()

    def with_nul(name, data):
        return data.replace(b'"a?b"', rb'"a\u0000b"').replace(b"a?b", rb"a\\u0000b")

    praxino("restore", rewritten(backup, with_nul))
    text = "a\ufffdb" if connection.vendor == "postgresql" else "a\0b"
    assert Job.objects.values_list("title", "args").get() == (text, {"a": text, "b": "\\u0000"})


@one_pass_only
@pytest.mark.parametrize("kept", KEPT, ids=lambda path: path.stem)
def test_the_data_folder_of_each_version_opens(kept, tmp_path):
    unpack(kept, tmp_path / "web")
    with OneMachine(tmp_path) as machine, machine.api() as api:
        assert "sound" in machine.run("verify")
        [project] = api.get("projects/").json()["results"]
        for part in ("videos", "studies", "baselines", "jobs", "webhooks"):
            assert api.get(f"projects/{project['id']}/{part}/").json()["results"]
        export = api.get(f"projects/{project['id']}/export/coco/").content
        assert zipfile.ZipFile(io.BytesIO(export)).namelist()
        assert "Stop it first" in machine.run("restore", _backup_of(machine), check=False)


def _backup_of(machine):
    machine.run("backup", backup := machine.folder / "backup.zip")
    return backup


LATER = """
from django.db import migrations, models
class Migration(migrations.Migration):
    dependencies = [("annotator_app", "{last}")]
    operations = [migrations.AddField("project", "motto", models.TextField(null=True))]
"""


@one_pass_only
def test_an_upgrade_backs_up_first_and_this_version_then_refuses_the_data(tmp_path):
    """The later version is a copy of this one with a further migration."""
    unpack(KEPT[-1], tmp_path / "web")
    this, later, fresh = OneMachine(tmp_path), OneMachine(tmp_path), OneMachine(tmp_path / "new")
    backup = _backup_of(this)
    app = shutil.copytree(ROOT / "annotator_app", tmp_path / "later/annotator_app")
    (app / "migrations/9999_later.py").write_text(LATER.format(last=schema.known_migrations()[-1]))
    later.environment = fresh.environment = {"PYTHONPATH": str(app.parent)}

    assert "after a backup" in later.run("token")
    before = max((tmp_path / "web/backups").iterdir())
    assert rows_in(before)["project"] == rows_in(backup)["project"]
    assert "newer version of Praxino" in this.run("token", check=False)

    fresh.run("restore", backup)
    with closing(sqlite3.connect(tmp_path / "new/web/praxino.sqlite3")) as database:
        rows = database.execute("SELECT name, motto FROM annotator_app_project").fetchall()
    assert rows == [("Everything", None)]
