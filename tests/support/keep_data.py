"""What script/keep-data runs. The clips are generated, and every key and person is made up."""

import os
import zipfile
from importlib.metadata import version

import django

from tests.support.servers import ROOT

os.environ |= {"DJANGO_SETTINGS_MODULE": "tests.settings", "TEST_DATABASE_URL": ""}
django.setup()


def main():
    from django.conf import settings
    from django.db import connection
    from django.test.utils import setup_test_environment

    from annotator_app import storage
    from annotator_app.models.jobs import Job
    from annotator_app.models.videos import Video
    from annotator_app.selectors.frames import video_folder
    from server.prepare import prepare
    from tests.support.everything import everything, tables

    setup_test_environment()
    prepare()
    everything(finish_baselines=True)
    assert all(table._base_manager.exists() for table in tables())
    for video in Video.objects.filter(split="train"):  # Large, and no output is read through them.
        storage.delete_folder(f"{video_folder(video.sha256)}/features")
    Job.objects.update(worker="")  # It names this machine.
    connection.cursor().execute("VACUUM")
    connection.close()
    home, target = settings.HOME, ROOT / f"tests/data/folder-{version('praxino')}.zip"
    with zipfile.ZipFile(target, "w", zipfile.ZIP_LZMA) as archive:
        for path in [home / "praxino.sqlite3", *home.glob("*_key"), *(home / "files").rglob("*")]:
            if path.is_file():
                archive.write(path, path.relative_to(home))
    print(f"Wrote {target} ({target.stat().st_size / 1000:.0f} kB).")


main()
