"""Read published minimal videos: a table of families, beside the pictures that it names."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

import numpy as np
from PIL import Image, ImageSequence

from annotator_app.core.errors import InputError, LimitError
from annotator_app.core.formats.parsing import Place, number, read_table, whole
from annotator_app.core.formats.sources import File, Source
from annotator_app.core.reduction.stimulus import CORNERS

COLUMNS = ["family", "file", "role", "side_px", "reduction", "human_rate"]
ROLES = ("minimal", "spatial", "temporal")
UNTESTED = ("", "nan", "na", "n/a", "-")
MOST_STIMULI, MOST_FRAMES, LARGEST_SIDE = 2_000, 5, 256
LARGEST_PICTURE = 1024


@dataclass(frozen=True)
class Published:
    """A stimulus in its native pixels. `cut` made it from the family's minimal video."""

    cut: str
    frames: np.ndarray
    rate: float | None


@dataclass
class PublishedFamily:
    name: str
    minimal: Published
    hz: float
    picture: str  # The minimal video's file name, which starts with that of its source video.
    children: dict[str, Published] = field(default_factory=dict)


def read_families(source: Source) -> list[PublishedFamily]:
    """Every family of the table, or an error that names the line at fault."""
    table = _find_table(source)
    rows = list(read_table(table, COLUMNS))
    if not rows:
        raise InputError(f"{table}: the table has no rows.")
    if len(rows) > MOST_STIMULI:
        raise LimitError(f"{table}: an import holds at most {MOST_STIMULI:,} stimuli.")
    families: dict[str, PublishedFamily] = {}
    for place, row in sorted(rows, key=lambda item: item[1]["role"].lower() != "minimal"):
        with place:
            _add(families, row, _picture(source, table, row["file"]))
    _require_percentages(rows, table)
    return list(families.values())


def _find_table(source: Source) -> File:
    tables = source.named("families.csv") or source.ending(".csv", ".tsv")
    if len(tables) != 1:
        raise InputError(
            f"Expected one table named families.csv beside the pictures, and found {len(tables)}."
        )
    return tables[0]


def _picture(source: Source, table: File, path: str) -> File:
    file = source.at(table.path.parent / PurePosixPath(path.replace("\\", "/")))
    if file is None:
        raise ValueError(f"the picture {path!r} is not among the files")
    return file


def _add(families: dict[str, PublishedFamily], row: dict[str, str], picture: File) -> None:
    name, role, side = row["family"], row["role"].lower(), whole(row["side_px"])
    if not 0 < len(name) <= 100:
        raise ValueError("a family needs a name of 1 to 100 characters")
    if role not in ROLES:
        raise ValueError(f"the role must be minimal, spatial or temporal, not {role!r}")
    if not 1 <= side <= LARGEST_SIDE:
        raise ValueError(f"side_px must be from 1 to {LARGEST_SIDE}")
    frames, rate = _native_frames(picture, side), _rate(row["human_rate"])
    family = families.get(name.casefold())
    if role == "minimal":
        if family:
            raise ValueError(f"{name} already has a minimal video")
        milliseconds = number(row.get("frame_ms") or 500)
        if not 30 <= milliseconds <= 10_000:
            raise ValueError("frame_ms must be from 30 to 10000")
        minimal = Published("", frames, rate)
        families[name.casefold()] = PublishedFamily(
            name, minimal, 1000 / milliseconds, picture.path.stem
        )
    elif family is None:
        raise ValueError(f"{name} has no row with the role minimal")
    else:
        cut = _cut(role, row["reduction"], len(family.minimal.frames))
        if cut in family.children:
            raise ValueError(f"{name} has the reduction {row['reduction']} twice")
        family.children[cut] = Published(cut, frames, rate)


def _cut(role: str, reduction: str, frame_count: int) -> str:
    """Our name for a reduction. `frameN` names the frame kept of two, `dropN` the one removed."""
    text = reduction.lower().replace(" ", "")
    if role == "spatial":
        known = {corner.lower(): corner for corner in CORNERS} | {"scl": "scale", "scale": "scale"}
    else:
        known = {f"drop{frame + 1}": f"drop{frame}" for frame in range(frame_count)}
        if frame_count == 2:
            known |= {"frame1": "drop1", "frame2": "drop0"}
    if text not in known:
        raise ValueError(f"a {role} reduction is one of {', '.join(known)}, not {reduction!r}")
    return known[text]


def _rate(text: str) -> float | None:
    if text.lower() in UNTESTED:
        return None
    percent = number(re.sub(r"\s*%$", "", text).replace(",", "."))
    if not 0 <= percent <= 100:
        raise ValueError(f"human_rate is a percentage from 0 to 100, not {text}")
    return percent / 100


def _require_percentages(rows: list[tuple[Place, dict[str, str]]], table: File) -> None:
    """A table of shares such as 0.71 would otherwise be read as rates below 1%."""
    highest = max((_rate(row["human_rate"]) or 0 for _, row in rows), default=0)
    if 0 < highest <= 0.01:
        raise InputError(f"{table}: no human_rate is above 1. Give percentages: 71, not 0.71.")


def _native_frames(file: File, side: int) -> np.ndarray:
    """Undo a bicubic enlargement by least squares, so that enlarging again gives the picture."""
    stored = np.stack(list(grey_frames(file)))
    if stored.shape[1] < side:
        raise ValueError(f"{file} is {stored.shape[1]} pixels wide, less than its side_px")
    identity = Image.fromarray(np.eye(side, dtype=np.float32))
    enlarging = np.asarray(identity.resize((side, stored.shape[1]), Image.Resampling.BICUBIC))
    shrinking = np.linalg.pinv(enlarging)
    return np.clip(np.round(shrinking @ stored @ shrinking.T), 0, 255).astype(np.uint8)


def grey_frames(file: File) -> Iterator[np.ndarray]:
    try:
        with Image.open(io.BytesIO(file.read()), formats=["GIF", "PNG"]) as image:
            for count, frame in enumerate(ImageSequence.Iterator(image), start=1):
                if frame.width != frame.height or frame.width > LARGEST_PICTURE:
                    raise ValueError(f"{file} must be a square of up to {LARGEST_PICTURE} pixels")
                if count > MOST_FRAMES:
                    raise ValueError(f"{file} has more than {MOST_FRAMES} frames")
                yield np.asarray(frame.convert("L"))
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise ValueError(f"{file} is not a complete GIF or PNG picture") from error
