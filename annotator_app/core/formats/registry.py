"""Every format, in one table: how it is recognised, read and written, and what it cannot hold."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import orjson

from annotator_app.core.errors import InputError
from annotator_app.core.formats.found import Found
from annotator_app.core.formats.parsing import read_json, read_xml
from annotator_app.core.formats.sources import File, Source
from annotator_app.core.formats.writing import Entry, Export

REPORT = "export-report.json"


@dataclass(frozen=True)
class Format:
    """`reader` and `writer` are "module:function", imported on first use."""

    name: str
    title: str
    reader: str
    writer: str
    signatures: dict[str, str]  # for each suffix, a pattern that the file's start matches
    cannot_hold: str
    options: tuple[str, ...] = ()

    def matches(self, file: File, head: str) -> bool:
        pattern = self.signatures.get(file.suffix)
        return pattern is not None and bool(re.search(pattern, head, re.MULTILINE))


_NUMBERS = r'^ *"?\d[\d.e+]*"?( *[,;\t|] *"?-?\.?\d[^,;\t|\s]*(,\d+"?)?| +-?\d\S*){5}'

# The first format whose signature matches a file has it.
FORMATS = {
    entry.name: entry
    for entry in (
        Format(
            "a2d", "A2D", "a2d.reader:read", "a2d.writer:write",
            {".mat": "", ".csv": r"\d:\d\d:\d\d\W+\d+:\d\d:\d\d"},
            "Boxes, tracks, vertices, and frames that are not labelled complete. "
            "Masks are scaled to a height of 320.",
            ("mapping",),
        ),
        Format(
            "labelme-json", "labelme JSON", "labelme_json:read", "labelme_json:write",
            {".json": r'"(shapes|imagePath|imageData)"\s*:'},
            "Holes (each is joined to its outline by a cut of no width), and actions on frames "
            "without a shape.",
            ("images", "interpolate"),
        ),
        Format(
            "labelstudio", "Label Studio video JSON", "labelstudio:read", "labelstudio:write",
            {".json": r'"(sequence|framesCount|from_name|completed_by)"\s*:|"data"\s*:\s*\{'},
            "Outlines (an actor without boxes gets their bounds), occlusion and labelled frames.",
            ("interpolate",),
        ),
        Format(
            "vatic", "VATIC", "vatic:read", "vatic:write",
            {
                ".txt": r'^\s*(-?[\d.]+\s+){6}([01]\s+){3}["A-Za-z]',
                ".json": r'"boxes"\s*:\s*\{',
                ".xml": r"<annotations\s+count=|<t>",
            },
            "Outlines (an actor without boxes gets their bounds), fractions of a pixel and "
            "labelled frames.",
            ("images",),
        ),
        Format(
            "coco", "COCO", "coco.reader:read", "coco.writer:write_coco",
            {".json": r'"(images|videos|categories|category_id|licenses)"\s*:'},
            "Holes (such outlines become masks), and actions on frames without a shape.",
            ("images", "interpolate"),
        ),
        Format(
            "youtube-vis", "YouTube-VIS", "coco.reader:read", "coco.writer:write_vis", {},
            "Vertices (outlines become masks), and actions on frames without a shape.",
            ("images", "interpolate"),
        ),
        Format(
            "cvat", "CVAT for video 1.1", "cvat.reader:read", "cvat.writer:write",
            {".xml": r"<annotations\b"},
            "Several shapes in one track (they become tracks of one group), holes (each is "
            "joined to its outline by a cut of no width), and who made a key frame.",
            ("images",),
        ),
        Format(
            "labelme", "LabelMe XML", "labelme_xml:read", "labelme_xml:write",
            {".xml": r"<annotation\b"},
            "Holes (each is joined to its outline by a cut of no width), and actions on frames "
            "without a shape.",
            ("images", "interpolate"),
        ),
        Format(
            "mot", "MOTChallenge", "mot:read", "mot:write",
            {".txt": _NUMBERS, ".csv": _NUMBERS},
            "Outlines (an actor without boxes gets their bounds), actions, key frames and "
            "labelled frames.",
            ("images",),
        ),
        Format(
            "davis", "DAVIS masks", "davis:read", "davis:write", {".png": ""},
            "Boxes, vertices, overlaps (the actor in front wins), and frames that are not "
            "labelled complete.",
            ("images",),
        ),
    )
}  # fmt: skip


def get_format(name: str) -> Format:
    if (entry := FORMATS.get(name.strip().lower())) is None:
        raise InputError(f"“{name}” is not a format. Choose from: {', '.join(FORMATS)}.")
    return entry


def read(source: Source, name: str = "", predictions_wanted: bool = False) -> tuple[Format, Found]:
    """Read the annotation files in `source`, whose format is recognised unless it is named."""
    entry, files = _choose(source, name)
    found = Found(predictions_wanted)
    _check_neighbours(source, files, found)
    _load(entry.reader)(source, files, found)
    if not found.videos:
        raise InputError(f"{files[0]}: no {entry.title} annotations were found.")
    return entry, found


def write(entry: Format, export: Export) -> Iterator[Entry]:
    """The export's files. The last says what was left out, and why."""
    yield from _load(entry.writer)(export)
    yield Entry(REPORT, orjson.dumps(report(entry, export), option=orjson.OPT_INDENT_2))


def report(entry: Format, export: Export) -> dict[str, Any]:
    return {
        "format": entry.name,
        "exported": export.written,
        "left_out": export.left_out,
        "notes": export.notes.to_json(),
        "cannot_hold": entry.cannot_hold,
    }


def _load(name: str) -> Any:
    module, function = name.split(":")
    return getattr(import_module(f"{__package__}.{module}"), function)


def _choose(source: Source, name: str) -> tuple[Format, list[File]]:
    groups = _recognise(source)
    if name:
        entry = get_format("coco" if get_format(name).name == "youtube-vis" else name)
        if files := groups.get(entry.name) or source.ending(*entry.signatures):
            if groups and entry.name not in groups and files[0].suffix != ".png":
                other = FORMATS[next(iter(groups))].title
                raise InputError(f"{files[0]}: this is {other}, not {entry.title}.")
            return entry, files
        raise InputError(f"No {entry.title} file ({', '.join(entry.signatures)}) was given.")
    if len(groups) > 1:
        groups.pop("davis", None)  # Other formats bring PNG files of their own.
    if len(groups) == 1:
        ((name, files),) = groups.items()
        return FORMATS[name], files
    if groups:
        examples = ", ".join(f"{name} ({files[0]})" for name, files in groups.items())
        raise InputError(f"These files are in several formats: {examples}. Choose one.")
    if not any(file.size for file in source.files):
        raise InputError(f"{source.files[0] if source.files else 'The folder'} is empty.")
    for file in source.ending(".json", ".xml")[:1]:
        _parse(file)
    raise InputError(
        f"{source.files[0]}: no annotation format was "
        f"recognised. The formats are {', '.join(FORMATS)}; name one to see what does not fit."
    )


def _recognise(source: Source) -> dict[str, list[File]]:
    groups = defaultdict(list)
    for file in source.ending(*{suffix for f in FORMATS.values() for suffix in f.signatures}):
        if not file.is_named(REPORT):
            head = "" if file.suffix in (".png", ".mat") else file.head().replace("\r", "\n")
            if entry := next((f for f in FORMATS.values() if f.matches(file, head)), None):
                groups[entry.name].append(file)
    return dict(groups)


def _check_neighbours(source: Source, files: list[File], found: Found) -> None:
    """A file that lies among the annotations but is not one is either damaged, or reported."""
    kinds = {(file.path.parent, file.suffix) for file in files}
    taken = {file.path for file in files}
    for file in source.ending(".json", ".xml", ".txt"):
        is_known = file.path in taken or file.is_named(REPORT) or file.is_named("labels.txt")
        if not is_known and (file.path.parent, file.suffix) in kinds:
            _parse(file)
            found.skipped.add("Files that are not in this format", file)


def _parse(file: File) -> None:
    if file.suffix == ".json":
        read_json(file)
    elif file.suffix == ".xml":
        read_xml(file)
