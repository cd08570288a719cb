"""The ways in which one English word turns up in an answer: inflected, or mistyped.

Both lean towards "no match", since an answer that matches nothing goes to a grader, while a
false match is counted without anybody seeing it.
"""

from functools import lru_cache

from annotator_app.core.grading.vocabulary import EVERYDAY_WORDS, IRREGULAR_FORMS

_VOWELS = "aeiou"
_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
SHORTEST_SWAP = 4
SHORTEST_SLIP = 6


@lru_cache(maxsize=4096)
def inflections(word: str) -> frozenset[str]:
    """Every form of a word, given any one of them: mopping -> mop, mops, mopped, mopping."""
    found = {word}
    for base in _bases(word):
        found |= _regular_forms(base)
    for family in IRREGULAR_FORMS:
        if word in family or family[0] in _bases(word):
            found |= {*family, *_regular_forms(family[0])}
    return frozenset(found)


def _regular_forms(base: str) -> set[str]:
    if base.endswith("ie"):
        return {base, base + "s", base + "d", base[:-2] + "ying"}
    if base.endswith("e"):
        return {base, base + "s", base + "d", base[:-1] + "ing", base + "ing"}
    if base.endswith("y") and base[-2:-1] not in _VOWELS:
        return {base, base[:-1] + "ies", base[:-1] + "ied", base + "ing"}
    plural = base + ("es" if base.endswith(("s", "x", "z", "ch", "sh")) else "s")
    stem = base + base[-1] if _doubles_its_end(base) else base
    return {base, plural, stem + "ed", stem + "ing"}


def _doubles_its_end(base: str) -> bool:
    """One syllable that ends consonant, vowel, consonant: mop, but not row, clean or open."""
    vowels = [letter in _VOWELS or (letter == "y" and i > 0) for i, letter in enumerate(base)]
    return sum(vowels) == 1 and vowels[-2:] == [True, False] and base[-1] not in "wx"


def _bases(word: str) -> set[str]:
    """The dictionary forms that could inflect to this word, or else the word itself."""
    guesses = {word[:-3] + "y"} if word.endswith(("ies", "ied")) else set()
    for ending in ("ing", "ed", "es", "s"):
        if word.endswith(ending):
            stem = word.removesuffix(ending)
            guesses |= {stem, stem + "e", stem[:-1]}
    bases = {
        guess
        for guess in guesses - {word, ""}
        if word in _regular_forms(guess)
        and (guess in EVERYDAY_WORDS or (len(guess) >= 3 and set(guess[:-1]) & set("aeiouy")))
    }
    if word in EVERYDAY_WORDS:
        return {word} | (bases & EVERYDAY_WORDS)
    return (bases & EVERYDAY_WORDS) or bases or {word}


@lru_cache(maxsize=1)
def _everyday_forms() -> frozenset[str]:
    return frozenset().union(*(inflections(word) for word in EVERYDAY_WORDS))


def is_slip_for(typed: str, word: str) -> bool:
    """Whether one slip of the fingers turns `word` into `typed`.

    The first letter must be right, and an everyday word is never a slip: mowing is not rowing,
    nor is driving diving. Short words tolerate only swapped letters.
    """
    if typed[0] != word[0] or abs(len(typed) - len(word)) > 1 or typed == word:
        return False
    if len(word) < SHORTEST_SWAP or typed in _everyday_forms():
        return False
    first = next((i for i, (a, b) in enumerate(zip(typed, word, strict=False)) if a != b), None)
    at = min(len(typed), len(word)) if first is None else first
    got, meant = typed[at:], word[at:]
    if got[:2] == meant[1::-1] and got[2:] == meant[2:]:
        return True
    if len(word) < SHORTEST_SLIP:
        return False
    if got[1:] == meant:  # A letter too many; at the end it may well make another word.
        return bool(meant) or got == word[-1]
    return got == meant[1:] or (got[1:] == meant[1:] and _confusable(got[0], meant[0]))


def _confusable(a: str, b: str) -> bool:
    """Neighbours on the keyboard."""
    return any(a + b in row or b + a in row for row in _KEY_ROWS)
