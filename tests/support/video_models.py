"""Stand-ins for a researcher's own model, and a small project to test models in."""

import io
import zipfile

import numpy as np

from annotator_app.core.formats.sources import open_source
from annotator_app.core.reduction import to_gif
from annotator_app.core.results.published import read_families
from annotator_app.services.studies.published import new_published_study, store_families
from tests.support.results import families_zip
from tests.support.videos import ready_video

OWN = "sharp=tests.support.video_models:sharp_eyed lost=tests.support.video_models:nothing"


def sharp_eyed(clips, classes):
    """It says Rowing for two frames of 17 pixels or more, the surer the brighter, and else YoYo."""
    scores = np.zeros((len(clips), len(classes)))
    for row, clip in zip(scores, clips, strict=True):
        seen = len(clip) > 1 and clip.shape[1] >= 17
        row[classes.index("Rowing")] = (0.7 + clip.mean() / 1000) if seen else 0.1
        row[classes.index("YoYo")] = 1 - row.sum()
    return scores


def published_study(project, folder):
    """Rowing1 and Mopping, whose pictures name the video `a`; and two videos of other things."""
    (folder / "set.zip").write_bytes(families_zip())
    study = new_published_study(project=project)
    with open_source([folder / "set.zip"]) as source:
        store_families(study=study, families=read_families(source))
    for name in ("a", "street", "garden", "v_Rowing_g03_c01"):
        ready_video(project, name, frames=20)
    return study


def stripes(seed, side=20):
    """Two frames of stripes that move sideways."""
    wave = np.sin(np.arange(side) / 1.3 + seed + np.arange(2)[:, None, None] * 1.5)
    noise = np.random.default_rng(seed).normal(0, 4, (2, side, side))
    return (128 + 80 * wave + noise).astype(np.uint8)


def examples_zip():
    """Six positives from three groups. One of the two in test shares a group with train."""
    archive = io.BytesIO()
    places = [("train", 1), ("train", 1), ("train", 2), ("train", 2), ("test", 2), ("test", 4)]
    with zipfile.ZipFile(archive, "w") as files:
        for n, (side, group) in enumerate([*places, ("sub_minimal", 9)]):
            files.writestr(f"{side}/v_Rowing_g0{group}_c0{n}_size_20.gif", to_gif(stripes(n)))
    archive.seek(0)
    archive.name = "examples.zip"
    return archive
