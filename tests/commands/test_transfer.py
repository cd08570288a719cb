"""`praxino import` and `praxino export`."""

import csv
import io
import shutil
import zipfile

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from PIL import Image

from annotator_app.models.projects import Project
from tests.support.factories import video_row
from tests.support.formats import save

ROWS = "1,1,17,13,32,48,1,-1,-1,-1\n60,1,33,25,48,48,1,-1,-1,-1\n"


def run(*arguments):
    out = io.StringIO()
    call_command(*map(str, arguments), stdout=out)
    return out.getvalue()


def test_import_then_export_to_a_folder_and_a_zip(project, tmp_path):
    video_row(project, "walk")
    video_row(project, "other")
    path = save(tmp_path, {"gt.txt": ROWS})
    said = run("import", project.name, path, "--video", "walk", "--map", "object=adult-walking")
    assert "Imported 1 track (2 boxes, 0 outlines) on 1 video from MOTChallenge." in said

    said = run("export", project.name, "vatic", tmp_path / "out")
    assert "Left out “other”: It has no accepted annotation." in said
    last = (tmp_path / "out/walk.txt").read_text().splitlines()[-1]
    assert last == '0 32 24 80 72 59 0 0 0 "adult" "walking"'
    run("export", project.name, "vatic", tmp_path / "out.zip")
    assert zipfile.ZipFile(tmp_path / "out.zip").namelist() == ["walk.txt", "export-report.json"]
    with pytest.raises(CommandError, match="not an empty folder"):
        run("export", project.name, "mot", tmp_path / "out")


def test_a_failed_import_leaves_no_project_and_says_what_to_do(owner, tmp_path):
    with pytest.raises(CommandError, match="--add-labels"):
        run("import", "New", save(tmp_path, {"gt.txt": ROWS}))
    assert not Project.with_binned.exists()


def test_real_clips_import_in_one_command_and_their_masks_come_out_again(
    owner, real_data, tmp_path
):
    clips, name = real_data / "clips", "dogs-jump"
    shutil.copytree(clips / "masks" / name, tmp_path / "clips/masks" / name)
    files = {f"videos/{name}.mp4": clips / f"videos/{name}.mp4", "labels.csv": clips / "labels.csv"}
    save(tmp_path / "clips", {path: file.read_bytes() for path, file in files.items()})
    run("import", "Clips", tmp_path / "clips")
    run("export", "Clips", "davis", tmp_path / "out")

    for original in (clips / "masks" / name).iterdir():
        copy = tmp_path / "out/Annotations/Full-Resolution" / name / original.name
        assert np.array_equal(*(np.asarray(Image.open(path)) for path in (original, copy)))
    given, written = (
        [row[:5] for row in csv.reader(path.read_text().splitlines()) if row[0] == name]
        for path in (clips / "labels.csv", tmp_path / "out/labels.csv")
    )
    assert written == given and len(given) == 3
