"""Which actors and actions a project knows, and which of them go together."""

import colorsys
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from annotator_app.core.errors import InputError, LimitError

NONE = "none"  # The action of an actor that does none of the others. It is not "unknown".
MAX_NAME = 80
MAX_PAIRS = 5_000
MAX_PAIR_ID = 65_535

Colour = tuple[int, int, int]


@dataclass(frozen=True)
class Pair:
    """A valid actor-action label. Id 0 is the background's."""

    id: int
    actor: str
    action: str
    rgb: Colour

    @property
    def name(self) -> str:
        return f"{self.actor}-{self.action}"


@dataclass(frozen=True)
class Taxonomy:
    actors: tuple[str, ...]
    actions: tuple[str, ...]
    pairs: tuple[Pair, ...]

    @cached_property
    def _by_names(self) -> dict[tuple[str, str], Pair]:
        return {(pair.actor, pair.action): pair for pair in self.pairs}

    @cached_property
    def by_id(self) -> dict[int, Pair]:
        return {pair.id: pair for pair in self.pairs}

    def pair(self, actor: str, action: str | None) -> Pair | None:
        """The pair with exactly these names, or None if they do not make a valid one."""
        return self._by_names.get((actor, action or ""))

    def lacks(self, actor: str, actions: Iterable[str]) -> set[str]:
        """Which of a track's labels are not allowed. An actor that has no name yet has none."""
        if actor not in self.actors:
            return {actor} - {""}
        return {f"{actor}-{action}" for action in actions if not self.pair(actor, action)}

    def find_actor(self, text: str) -> str | None:
        """The actor that `text` names, whatever its letter case and spacing."""
        return _find(text, self.actors)

    def find_action(self, text: str) -> str | None:
        return _find(text, self.actions)

    def adding(self, labels: Iterable[tuple[str, str]]) -> Self:
        """This taxonomy with more (actor, action) pairs. Existing ids and colours stay."""
        actors, actions = list(self.actors), list(self.actions)
        pairs = self.to_json()["pairs"]
        known = set(self._by_names)
        for actor_text, action_text in labels:
            names = _find_or_add(actor_text, actors), _find_or_add(action_text, actions)
            if names not in known:
                known.add(names)
                pairs.append({"actor": names[0], "action": names[1]})
        return self.from_json({"actors": actors, "actions": actions, "pairs": pairs})

    def to_json(self) -> dict[str, Any]:
        pairs = [
            {"id": p.id, "actor": p.actor, "action": p.action, "rgb": list(p.rgb)}
            for p in self.pairs
        ]
        return {"actors": list(self.actors), "actions": list(self.actions), "pairs": pairs}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        """Check and read a taxonomy. A pair without an id or a colour is given one."""
        actors, actions = _names(data["actors"], "actor"), _names(data["actions"], "action")
        if len(data["pairs"]) > MAX_PAIRS:
            raise LimitError(f"A taxonomy holds at most {MAX_PAIRS:,} pairs.")
        taken = {row["id"] for row in data["pairs"] if row.get("id")}
        free = (n for n in range(max(taken, default=0) + 1, MAX_PAIR_ID + 1))
        pairs = []
        for row in data["pairs"]:
            actor, action = _tidy(row["actor"]), _tidy(row["action"])
            if actor not in actors or action not in actions:
                raise InputError(f"The pair {actor}-{action} needs a listed actor and action.")
            number = row.get("id") or next(free, 0)
            if not 0 < number <= MAX_PAIR_ID:
                raise InputError(f"The id of {actor}-{action} must be from 1 to {MAX_PAIR_ID:,}.")
            red, green, blue = row.get("rgb") or _colour(number * 0.618034, 0.75, 0.95)
            pairs.append(Pair(number, actor, action, (red, green, blue)))
        _refuse_repeats((str(pair.id) for pair in pairs), "pair id")
        _refuse_repeats((f"{pair.actor} / {pair.action}" for pair in pairs), "pair")
        return cls(actors, actions, tuple(pairs))


def _tidy(text: str) -> str:
    return " ".join(text.split())


def _find(text: str, names: Iterable[str]) -> str | None:
    wanted = _tidy(text).casefold()
    return next((name for name in names if name.casefold() == wanted), None)


def _find_or_add(text: str, names: list[str]) -> str:
    if found := _find(text, names):
        return found
    names.append(_tidy(text))
    return names[-1]


def _names(texts: Iterable[str], kind: str) -> tuple[str, ...]:
    names = tuple(map(_tidy, texts))
    if not all(0 < len(name) <= MAX_NAME and name.isprintable() for name in names):
        raise InputError(f"Each {kind} needs a name of 1 to {MAX_NAME} printable characters.")
    _refuse_repeats((name.casefold() for name in names), kind)
    return names


def _refuse_repeats(values: Iterable[str], kind: str) -> None:
    for value, count in Counter(values).most_common(1):
        if count > 1:
            raise InputError(f"The {kind} “{value}” is listed twice.")


def _colour(hue: float, saturation: float, value: float) -> Colour:
    red, green, blue = (round(255 * c) for c in colorsys.hsv_to_rgb(hue % 1, saturation, value))
    return red, green, blue


_A2D_ACTIONS = (
    *("climbing", "crawling", "eating", "flying", "jumping"),
    *("rolling", "running", "walking", NONE),
)
# For each actor, in id order: the number of each valid action, with the pair's published colour.
_A2D_COLOURS: dict[str, dict[int, Colour]] = {
    "adult": {1: (52, 1, 1), 2: (103, 1, 1), 3: (154, 1, 1), 5: (255, 1, 1), 6: (255, 51, 51),
              7: (255, 103, 103), 8: (255, 154, 154), 9: (255, 205, 205)},
    "baby": {1: (52, 46, 1), 2: (103, 92, 1), 6: (255, 235, 51), 8: (255, 245, 154),
             9: (255, 250, 205)},
    "ball": {4: (41, 205, 1), 5: (52, 255, 1), 6: (92, 255, 51), 9: (215, 255, 205)},
    "bird": {1: (1, 52, 36), 3: (1, 154, 108), 4: (1, 205, 143), 5: (1, 255, 179),
             6: (51, 255, 194), 8: (154, 255, 225), 9: (205, 255, 240)},
    "car": {4: (1, 82, 205), 5: (1, 103, 255), 6: (51, 133, 255), 7: (103, 164, 255),
            9: (205, 225, 255)},
    "cat": {1: (26, 1, 52), 3: (77, 1, 154), 5: (128, 1, 255), 6: (154, 51, 255),
            7: (179, 103, 255), 8: (205, 154, 255), 9: (230, 205, 255)},
    "dog": {2: (103, 1, 62), 3: (154, 1, 92), 5: (255, 1, 153), 6: (255, 51, 174),
            7: (255, 103, 194), 8: (255, 154, 215), 9: (255, 205, 235)},
}  # fmt: skip

A2D = Taxonomy(
    actors=tuple(_A2D_COLOURS),
    actions=_A2D_ACTIONS,
    pairs=tuple(
        Pair(10 * actor_number + action_number, actor, _A2D_ACTIONS[action_number - 1], rgb)
        for actor_number, (actor, colours) in enumerate(_A2D_COLOURS.items(), start=1)
        for action_number, rgb in colours.items()
    ),
)
