"""Each format out and in again, on each shape of labels."""

from collections.abc import Iterable
from pathlib import Path

from annotator_app.core.formats.registry import FORMATS
from annotator_app.core.labels import wire
from benchmarks.transfer import footage
from benchmarks.transfer.run import Run
from benchmarks.transfer.shapes import SHAPES, Labels

ONLY_OUTLINES = ("a2d", "davis")
BY_EVERY_WAY = ("coco", "many videos")  # The ways differ by a fixed cost, whatever the format.


def task_name(verb: str, format: str, shape: str) -> str:
    return f"{verb} {format}, {shape}"


def measure(run: Run, shapes: Iterable[str]) -> None:
    for name in shapes:
        shape = SHAPES[name]
        labels = shape.make(size := shape.small * run.scale)
        project = _labelled_project(run, labels)
        for format in FORMATS:
            if shape.has_outlines or format not in ONLY_OUTLINES:
                # That format lists every frame of the video for every track.
                is_square = (format, name) == ("youtube-vis", "many tracks")
                work = (size * labels.frames, "entries") if is_square else (size, shape.unit)
                with run.timing(task_name("export", format, name), *work):
                    exported = _export(run, project, format)
                with run.timing(task_name("import", format, name), *work):
                    _import(run, project, exported, len(labels.labellings))
                if (format, name) == BY_EVERY_WAY:
                    _by_command_and_page(run, project, format, size, shape.unit)


def _labelled_project(run: Run, labels: Labels) -> int:
    """Its videos are one file under several names."""
    project, paths = run.project(), footage.clips(run.folder, 1, labels.frames)
    paths += [paths[0].with_stem(f"v{n}") for n in range(1, len(labels.labellings))]
    for path in paths[1:]:
        path.hardlink_to(paths[0])
    videos = run.upload(project, paths)
    for video, labelling in zip(videos, labels.labellings, strict=True):
        body = wire.write_labelling(labelling) | {"status": "accepted"}
        run.post(f"videos/{video}/annotations/", json=body)
    return project


def _export(run: Run, project: int, format: str) -> bytes:
    return run.api.get(f"projects/{project}/export/{format}/").raise_for_status().content


def _import(run: Run, project: int, content: bytes, videos: int) -> None:
    started = run.post(f"projects/{project}/imports/", files={"file": ("labels.zip", content)})
    run.finish(started["job"])
    report = run.api.get(f"imports/{started['id']}/").json()["report"]
    assert len(report["annotations"]) == videos, report


def _by_command_and_page(run: Run, project: int, format: str, size: int, unit: str) -> None:
    path, page = Path(run.folder, "labels.zip"), run.page
    with run.timing(f"export {format}, command", size, unit):
        run.server.run("export", f"#{project}", format, path)
    with run.timing(f"import {format}, command", size, unit):
        run.server.run("import", f"#{project}", path)
    page.goto(f"/projects/{project}/transfer/")
    with page.expect_response(f"**/export/{format}/report/"):
        page.get_by_label("Export format").select_option(format)
    with run.timing(f"export {format}, page", size, unit):
        with page.expect_download() as download:
            page.get_by_role("link", name="Download zip").click()
        download.value.path()
    with run.timing(f"import {format}, page", size, unit):
        page.set_input_files("[name=files]", path)
        page.get_by_role("link", name="See the videos").wait_for()
    page.goto("about:blank")
