"""What an import or an export has to tell the user."""

import unicodedata
from typing import Any

MAX_REMARKS = 200


def plain(text: object) -> str:
    """A user's text as one line, in one Unicode form, that any database or terminal can hold."""
    line = unicodedata.normalize("NFC", " ".join(str(text).split()))
    return line if line.isprintable() else "".join(filter(str.isprintable, line))


class Notes:
    """Each remark once, with how often it applies and where it first did."""

    def __init__(self) -> None:
        self._rows: dict[str, dict[str, Any]] = {}

    def add(self, what: str, where: object, count: int = 1) -> None:
        if not count:
            return
        if what not in self._rows and len(self._rows) >= MAX_REMARKS:
            what = "Other remarks"
        if what not in self._rows:
            self._rows[what] = {"what": plain(what)[:300], "count": 0, "first": plain(where)}
        self._rows[what]["count"] += count

    def to_json(self) -> list[dict[str, Any]]:
        return list(self._rows.values())
