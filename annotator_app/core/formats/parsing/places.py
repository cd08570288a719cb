"""Where in a user's file something is, so that an error can name it."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from types import TracebackType

from annotator_app.core import spreadsheet
from annotator_app.core.errors import InputError
from annotator_app.core.formats.notes import plain
from annotator_app.core.formats.sources import File

MALFORMED = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError)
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
        line = self.line
        if self.keys is not None:
            line = _json_line(spreadsheet.decode(self.file.read(), str(self.file)), self.keys)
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
