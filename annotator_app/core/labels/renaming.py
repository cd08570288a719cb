"""New names for actors and actions."""

from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Renaming:
    """Each old name with its new one. All change at once, so two may swap, or become one."""

    actors: dict[str, str]
    actions: dict[str, str]

    def __bool__(self) -> bool:
        return bool(self.actors or self.actions)

    def actor(self, name: str) -> str:
        return self.actors.get(name, name)

    def action(self, name: str) -> str:
        return self.actions.get(name, name)

    def spans(self, spans: list[Json]) -> list[Json]:
        return [span | {"action": self.action(span["action"])} for span in spans]

    def labelling(self, data: Json) -> Json:
        """In the REST shape."""
        tracks = [
            track | {"actor": self.actor(track["actor"]), "actions": self.spans(track["actions"])}
            for track in data["tracks"]
        ]
        return data | {"tracks": tracks}

    def summary(self, summary: list[list[Any]]) -> list[list[Any]]:
        """A track's [action, frames, area] rows. Merged actions share one, to count once."""
        rows: dict[str, list[Any]] = {}
        for action, frames, area in summary:
            row = rows.setdefault(name := self.action(action), [name, 0, 0])
            row[1:] = row[1] + frames, row[2] + area
        return list(rows.values())
