"""Text, tables and JSON."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from typing import Any

import orjson

from annotator_app.core import spreadsheet
from annotator_app.core.formats.parsing.places import Place
from annotator_app.core.formats.sources import File

GUARD = re.compile(r"^'(?=[=+@-])")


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
