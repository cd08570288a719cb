"""Text, JSON, XML and pictures from a user's file, with errors that name the file and line."""

import codecs
import csv
import io
import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from types import TracebackType
from typing import Any
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

import numpy as np
import orjson
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser
from PIL import Image

from annotator_app.core import spreadsheet
from annotator_app.core.errors import InputError, LimitError
from annotator_app.core.formats.notes import plain
from annotator_app.core.formats.sources import File
from annotator_app.core.geometry.masks import MAX_MASK_PIXELS

MAX_XML_DEPTH = 64
XML_STEP = 4 * 2**20  # Bytes between reports of progress.
MAX_NUMBER = 1e9
MALFORMED = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError)
GUARD = re.compile(r"^'(?=[=+@-])")
JSON_FILLER = re.compile(r"[\s,:]*")


@dataclass(slots=True)
class Place:
    """A line of a file, or a path of keys in a JSON file, whose line is looked up on demand.

    As a context, it turns the errors that a malformed record causes into one that names it.
    """

    file: File
    line: int = 0
    keys: tuple[str | int, ...] | None = None

    def __str__(self) -> str:
        line = self.line if self.keys is None else _json_line(read_text(self.file), self.keys)
        steps = "".join(f"[{k}]" if isinstance(k, int) else f".{k}" for k in self.keys or ())
        text = f"{self.file}, line {line}" if line else str(self.file)
        return f"{text} ({steps.lstrip('.')})" if steps else text

    def at(self, *keys: str | int) -> "Place":
        return Place(self.file, 0, (self.keys or ()) + keys)

    def error(self, message: str) -> InputError:
        return InputError(plain(f"{self}: {message.rstrip('.')}."))

    def __enter__(self) -> "Place":
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if error is None or not isinstance(error, MALFORMED):
            return
        if isinstance(error, KeyError):
            raise self.error(f"{error} is missing") from error
        if isinstance(error, ValueError):
            raise self.error(str(error)) from error
        raise self.error(f"not laid out as this format requires ({error})") from error


def _json_line(text: str, keys: tuple[str | int, ...]) -> int:
    """The line on which the value at `keys` starts, or else the last one on the way to it."""
    decoder = json.JSONDecoder()

    def skip_filler(position: int) -> int:
        return JSON_FILLER.match(text, position).end()  # type: ignore[union-attr]

    def children(position: int) -> Iterator[tuple[str | int, int]]:
        opening, index = text[position], 0
        position = skip_filler(position + 1)
        while opening in "[{" and text[position] not in "]}":
            key: str | int = index
            if opening == "{":
                key, position = decoder.raw_decode(text, position)
                position = skip_filler(position)
            yield key, position
            position, index = skip_filler(decoder.raw_decode(text, position)[1]), index + 1

    start = skip_filler(0)
    try:
        for wanted in keys:
            start = next(position for key, position in children(start) if key == wanted)
    except (StopIteration, RecursionError):
        pass
    return text.count("\n", 0, start) + 1


def read_text(file: File) -> str:
    return spreadsheet.decode(file.read(), str(file))


def read_rows(file: File, columns: int) -> Iterator[tuple[Place, list[str]]]:
    """The rows that are not empty, for a table of at least `columns` columns with no header."""
    lines = io.StringIO(read_text(file), newline=None).readlines()
    sample = [line for line in lines[:200] if line.strip()] or [""]
    fitting = (s for s in ";\t|," if any(line.count(s) >= columns - 1 for line in sample))
    separator = next(fitting, "," if "," in sample[-1] else " ")
    reader = csv.reader(file.paced(lines), delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Place(file, reader.line_num), cells
    except csv.Error as error:
        raise Place(file, reader.line_num).error(str(error)) from error


def read_table(file: File, required: list[str]) -> Iterator[tuple[Place, dict[str, str]]]:
    """The rows of a table with a header, without the quotes that guard text from spreadsheets."""
    for line, row in spreadsheet.read_table(file.read(), str(file), required):
        yield Place(file, line), {key: GUARD.sub("", cell) for key, cell in row.items()}


def read_json(file: File) -> tuple[Any, Place]:
    try:
        return orjson.loads(file.read().removeprefix(codecs.BOM_UTF8)), Place(file, keys=())
    except orjson.JSONDecodeError as error:
        raise Place(file, error.lineno).error(f"not valid JSON ({error.msg})") from error


class Node(Element):
    """An XML element that knows where it starts."""

    __slots__ = ("file", "line")
    file: File
    line: int

    @property
    def place(self) -> Place:
        return Place(self.file, self.line)

    def all(self, path: str) -> list["Node"]:
        return self.findall(path)  # type: ignore[return-value]

    def children(self) -> list["Node"]:
        return list(self)  # type: ignore[arg-type]

    def words(self, path: str) -> str:
        """The stripped text of a child; empty if there is none."""
        return (self.findtext(path) or "").strip()

    def corners(self) -> np.ndarray:
        """A LabelMe polygon's points."""
        return points([(pt.findtext("x"), pt.findtext("y")) for pt in self.findall("pt")])


def _locating_parser(file: File) -> DefusedXMLParser:
    """Expat calls the tree's builder directly, which is twice as fast as through the parser."""
    builder, depth = TreeBuilder(element_factory=Node), 0
    parser = DefusedXMLParser(target=builder)
    expat = parser.parser

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        node: Any = builder.start(tag, attributes)
        node.file, node.line = file, expat.CurrentLineNumber
        if (depth := depth + 1) > MAX_XML_DEPTH:
            raise LimitError(f"{node.place}: XML may be nested at most {MAX_XML_DEPTH} deep.")

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    expat.ordered_attributes = False
    expat.StartElementHandler, expat.EndElementHandler = start, end
    return parser


def read_xml(file: File, content: str | None = None) -> Node:
    """This counts as the first half of the work on the file."""
    parser = _locating_parser(file)
    text = file.read() if content is None else content
    try:
        for start in file.paced(range(0, len(text), XML_STEP), stop=0.5):
            parser.feed(text[start : start + XML_STEP])
        return parser.close()
    except ParseError as error:
        reason = str(error).partition(": line")[0]
        raise Place(file, error.position[0]).error(f"not valid XML ({reason})") from error
    except DefusedXmlException as error:
        raise Place(file).error("XML with entity declarations is not accepted") from error
    except (LookupError, ValueError) as error:
        raise Place(file, 1).error(f"not valid XML ({error})") from error


def read_picture(content: bytes) -> tuple[np.ndarray, str]:
    """A PNG's own values (palette indices stay indices) and its Pillow mode."""
    try:
        with Image.open(io.BytesIO(content), formats=["PNG"]) as image:
            check_mask_size(*image.size)
            return np.asarray(image), image.mode
    except Image.DecompressionBombError as error:
        raise ValueError(f"a mask has at most {MAX_MASK_PIXELS:,} pixels") from error
    except (OSError, SyntaxError) as error:
        raise ValueError("not a complete PNG picture") from error


def check_mask_size(width: int, height: int) -> None:
    if min(width, height) < 1 or width * height > MAX_MASK_PIXELS:
        raise ValueError(f"a mask of {width} x {height} is not within 1 to 8192 x 8192 pixels")


def number(value: Any) -> float:
    try:
        result = float(value)
    except (TypeError, ValueError):
        result = math.nan
    if not abs(result) <= MAX_NUMBER:
        raise ValueError(f"expected a number, found {str(value)[:40]!r}")
    return result


def whole(value: Any) -> int:
    result = number(value)
    if not result.is_integer():
        raise ValueError(f"expected a whole number, found {value!r}")
    return int(result)


def flag(value: Any) -> bool:
    if value is None or isinstance(value, bool):
        return bool(value)
    text = str(value).strip().lower()
    if text in ("1", "true", "yes", "1.0"):
        return True
    if text in ("0", "false", "no", "0.0", "", "none"):
        return False
    raise ValueError(f"expected 0 or 1, found {str(value)[:40]!r}")


def points(values: Any) -> np.ndarray:
    """An (n, 2) array from pairs, or from a flat x, y, x, y list."""
    try:
        array = np.asarray(values, dtype=float).reshape(-1, 2)
    except (TypeError, ValueError) as error:
        raise ValueError("points must be pairs of numbers") from error
    if not (np.abs(array) <= MAX_NUMBER).all():
        raise ValueError("points must be pairs of numbers")
    return array


def last_part(path: Any) -> str:
    """The file name in a path or address from any system."""
    return str(path or "").replace("\\", "/").rstrip("/").rpartition("/")[2]


def number_in(name: str) -> int | None:
    """The last number in a file's stem: frame_00012 gives 12."""
    digits = re.findall(r"[0-9]+", name)
    return int(digits[-1]) if digits and len(digits[-1].lstrip("0")) < 10 else None


def read_size(width: Any, height: Any) -> tuple[float, float] | None:
    """A picture's size, unless it is missing, empty or zero."""
    size = number(width or 0), number(height or 0)
    return size if min(size) >= 1 else None


def parse_size(text: str) -> tuple[int, int]:
    """A size as a person types it: 720x480."""
    if not (
        size := re.fullmatch(r"([1-9]\d{0,5})\s*[x×*,]\s*([1-9]\d{0,5})", text.strip().lower())
    ):
        raise InputError(f"A size is written like 720x480, not “{text}”.")
    return int(size[1]), int(size[2])
