"""What an import or an export has to tell the user."""

from typing import Any


class Notes:
    """Each remark once, with how often it applies and where it first did."""

    def __init__(self) -> None:
        self._rows: dict[str, dict[str, Any]] = {}

    def add(self, what: str, where: object, count: int = 1) -> None:
        if not count:
            return
        if what not in self._rows:
            self._rows[what] = {"what": what, "count": 0, "first": str(where)}
        self._rows[what]["count"] += count

    def to_json(self) -> list[dict[str, Any]]:
        return list(self._rows.values())
