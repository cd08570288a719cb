"""Tables as CSV: written so that text stays text, and read as people really save them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from annotator_app.core.errors import InputError

SEPARATORS = ",;\t|"
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
HEADER_WITHIN = 50  # Rows of titles and notes that may stand above the header.


def csv_chunks(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """Stream a table. Text that a spreadsheet would run as a formula gets a leading quote."""
    batch: list[Sequence[object]] = [header]
    remaining = iter(rows)
    while batch:
        out = io.StringIO()
        csv.writer(out).writerows(map(_as_text, row) for row in batch)
        yield out.getvalue()
        batch = list(islice(remaining, 2_000))


def _as_text(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell


def decode(data: bytes, name: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}, line {line}: not UTF-8 text. Save it as UTF-8.") from error


def read_table(data: bytes, name: str, required: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """Each row below the header, with its line number, keyed by column.

    The header is the first row that has the `required` columns under some separator. Column names
    come back in lower case with underscores, cells trimmed, and empty rows not at all.
    """
    text = decode(data, name)
    for separator in SEPARATORS:
        rows = _rows(text, separator, name)
        for line, cells in islice(rows, HEADER_WITHIN):
            header = [re.sub(r"[\s_-]+", "_", cell.casefold()) for cell in cells]
            if set(required) <= set(header):
                if twice := [column for column in header if column and header.count(column) > 1]:
                    raise InputError(f"{name}, line {line}: the column {twice[0]} appears twice.")
                return [
                    (n, _record(header, row, f"{name}, line {n}"))
                    for n, row in rows
                    if row != cells
                ]
    raise InputError(f"{name}: no header row has the columns {', '.join(required)}.")


def _rows(text: str, separator: str, name: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"{name}, line {reader.line_num}: {error}.") from error


def _record(header: list[str], cells: list[str], place: str) -> dict[str, str]:
    if any(cells[len(header) :]):
        raise InputError(f"{place}: more cells than columns. Quote any that holds the separator.")
    return dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))
