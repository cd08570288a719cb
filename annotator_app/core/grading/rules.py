"""Which answers the accepted and rejected words settle."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Self

from annotator_app.core.errors import InputError
from annotator_app.core.grading.forms import inflections, is_slip_for
from annotator_app.core.grading.text import BREAK, DOUBT, tokens, words_in
from annotator_app.core.grading.vocabulary import BLANKS, FILLERS, HEDGES, NEGATIONS

_ARTICLES = {"a", "an", "the"}


@dataclass(frozen=True)
class Words:
    """The phrases that count, and that do not, as naming the object and the action.

    A probe asks only for a part, so it has no actions.
    """

    objects: tuple[str, ...]
    actions: tuple[str, ...] = ()
    rejected_objects: tuple[str, ...] = ()
    rejected_actions: tuple[str, ...] = ()

    @classmethod
    def from_dict(cls, lists: Mapping[str, Iterable[str]]) -> Self:
        """Tidied and sorted, so that the same words typed in another way compare equal."""
        tidy = {field.name: _tidy(lists.get(field.name, ())) for field in fields(cls)}
        if not tidy["objects"]:
            raise InputError("Give at least one accepted word for the object.")
        rejected = {*tidy["rejected_objects"], *tidy["rejected_actions"]}
        if both := rejected & {*tidy["objects"], *tidy["actions"]}:
            raise InputError(f"“{min(both)}” is both accepted and rejected.")
        return cls(**tidy)

    def to_dict(self) -> dict[str, list[str]]:
        return {field.name: list(getattr(self, field.name)) for field in fields(self)}


def _tidy(phrases: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({" ".join(words_in(phrase)) for phrase in phrases} - {""}))


@dataclass(frozen=True)
class _Mention:
    """A listed phrase, found at these positions of an answer."""

    slot: str
    accepted: bool
    span: frozenset[int]
    exact: bool
    denied: bool


def judge(key: str, words: Words) -> bool | None:
    """True or False where the words settle an answer (see `answer_key`); None asks a grader.

    Right: it names an accepted object and an accepted action, in either box, and nothing in it
    is rejected, negated or offered as an alternative. Wrong: it says "don't know", or it rejects
    or denies the object or the action and offers nothing else that might be right.
    """
    boxes = [" ".join(words_in(box)) for box in key.split("|")]
    said = [word for word in tokens(_without_blanks(key)) if word not in _ARTICLES]
    if all(box in BLANKS for box in boxes):
        return False
    mentions = _mentions(said, words)
    slots = ("object", "action") if words.actions else ("object",)
    named = {m.slot for m in mentions if m.accepted and not m.denied}
    rejected = {m.slot for m in mentions if not m.accepted and not m.denied}
    denied = {m.slot for m in mentions if m.accepted and m.denied}
    covered = set().union(*(m.span for m in mentions))
    rest = {word for i, word in enumerate(said) if i not in covered} - FILLERS - {BREAK, DOUBT}
    if rest & HEDGES:
        return None
    if named.issuperset(slots):
        return None if rejected or denied or rest & NEGATIONS else True
    may_name_it = named and rest  # In "dog in a skiff, rowing", the skiff may be the boat.
    if rejected - named and not may_name_it and not rest & NEGATIONS:
        return False
    return False if (denied | rejected) - named and not rest - NEGATIONS else None


def _without_blanks(key: str) -> str:
    """Drop clauses such as "not sure", whose negation is about the speaker and not the clip."""
    clauses = key.replace("|", BREAK).split(BREAK)
    return BREAK.join(clause for clause in clauses if " ".join(words_in(clause)) not in BLANKS)


def _mentions(said: list[str], words: Words) -> list[_Mention]:
    """Where readings overlap, exact beats mistyped, and "rowing machine" beats "rowing"."""
    lists = (
        ("object", True, words.objects),
        ("action", True, words.actions),
        ("object", False, words.rejected_objects),
        ("action", False, words.rejected_actions),
    )
    found = [
        _Mention(slot, accepted, frozenset(span), exact, _is_denied(said, span.start))
        for slot, accepted, phrases in lists
        for phrase in phrases
        for span, exact in _occurrences(said, phrase)
    ]
    return [one for one in found if not any(_beats(other, one, said) for other in found)]


def _beats(one: _Mention, other: _Mention, said: list[str]) -> bool:
    if one.span != other.span:
        return one.span > other.span and one.accepted != other.accepted
    if one.exact != other.exact:
        return one.exact
    # One word cannot name both: "mop" is the object, and "mopping" the action.
    is_verb = any(said[i].endswith(("ing", "ed")) for i in one.span)
    return one.slot != other.slot and is_verb == (one.slot == "action")


def _occurrences(said: list[str], phrase: str) -> Iterator[tuple[range, bool]]:
    """Each place where the phrase stands, and whether it is spelled without a slip."""
    wanted = [word for word in phrase.split() if word not in _ARTICLES] or phrase.split()
    for start in range(len(said) - len(wanted) + 1):
        pairs = list(zip(said[start:], map(inflections, wanted), strict=False))
        span = range(start, start + len(wanted))
        if all(word in forms for word, forms in pairs):
            yield span, True
        elif all(
            word in forms or any(is_slip_for(word, form) for form in forms) for word, forms in pairs
        ):
            yield span, False


def _is_denied(said: list[str], start: int) -> bool:
    """Whether a negation comes just before, as in "not really rowing"."""
    before = [word for word in said[:start] if word not in FILLERS]
    return bool(before) and before[-1] in NEGATIONS
