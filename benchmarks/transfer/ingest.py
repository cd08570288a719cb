"""Adding videos and published families, and trimming."""

import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from annotator_app.core.reduction import enlarge, to_gif
from annotator_app.core.results.published import COLUMNS
from benchmarks.transfer import footage
from benchmarks.transfer.run import Run

FAMILY = ("minimal,20,,80", "spatial,16,TL,30", "spatial,16,BR,20", "spatial,16,scl,10")


def measure(run: Run) -> None:
    clips, scale = partial(footage.clips, run.folder), run.scale
    _add(run, "a clip", 450 * scale, "frames", lambda size: clips(1, size))
    _add(run, "1080p", 30 * scale, "frames", lambda size: clips(1, size, footage.FULL_HD))
    images = partial(footage.zip_of_images, run.folder)
    _add(run, "a zip of 1080p images", 30 * scale, "images", lambda size: [images(size)])
    _add(run, "2 s clips", 10 * scale, "clips", lambda size: clips(size, 60))
    _drop(run, clips(10 * scale, 60))
    _trim(run, 60 * scale)
    _families(run, 25 * scale)


def _add(run: Run, what: str, size: int, unit: str, make: Callable[[int], list[Path]]) -> None:
    project, paths = run.project(), make(size)
    with run.timing(f"add {what}, REST", size, unit):
        run.upload(project, paths)
    project, paths = run.project(), make(size)
    with run.timing(f"add {what}, command", size, unit):
        run.server.run("add", f"#{project}", *paths)


def _drop(run: Run, paths: list[Path]) -> None:
    run.page.goto(f"/projects/{(project := run.project())}/")
    with run.timing("add 2 s clips, page", len(paths), "clips"):
        run.page.set_input_files("[name=files]", paths)
        run.wait_for_videos(project, len(paths))
    run.page.goto("about:blank")


def _trim(run: Run, frames: int) -> None:
    (video,) = run.upload(run.project(), footage.clips(run.folder, 1, frames + 20))
    cut = {"start": 10, "end": 9 + frames}
    with run.timing("trim, REST", frames, "frames"):
        run.finish(run.post(f"videos/{video}/trims/", json={"clips": [cut]})["id"])


def _families(run: Run, count: int) -> None:
    """Each family is a minimal video and three of its reductions."""
    frames = np.random.default_rng(0).integers(0, 256, (2, 20, 20), dtype=np.uint8)
    rows = [f"Rowing{n},clip.gif,{row}" for n in range(count) for row in FAMILY]
    with zipfile.ZipFile(path := run.folder / "families.zip", "w") as archive:
        archive.writestr("families.csv", "\n".join([",".join(COLUMNS), *rows]))
        archive.writestr("clip.gif", to_gif(enlarge(frames)))
    project, files = run.project(), {"file": (path.name, path.read_bytes())}
    with run.timing("import published families, REST", count, "families"):
        run.finish(run.post(f"projects/{project}/published/", files=files)["job"])
    with run.timing("import published families, command", count, "families"):
        run.server.run("import-families", f"#{project}", path)
