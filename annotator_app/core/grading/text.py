"""Typed answers as lists of words."""

import re
import unicodedata

BREAK = ","  # Stands for any punctuation that ends a clause.
DOUBT = "?"
_TOKEN = re.compile(r"[^\W_]+|[,.;:!()|\n?/]")
_APOSTROPHES = str.maketrans("", "", "'’‘`´")
_LATIN_ACCENTS = re.compile("[\u0300-\u036f]")


def tokens(text: str) -> list[str]:
    """Lower-case words without accents or apostrophes, with clause breaks and doubts kept."""
    plain = unicodedata.normalize("NFKD", text.translate(_APOSTROPHES)).casefold()
    plain = unicodedata.normalize("NFC", _LATIN_ACCENTS.sub("", plain))
    found: list[str] = []
    for token in _TOKEN.findall(plain):
        if token == "/":
            token = "or"
        elif not token.isalnum() and token != DOUBT:
            token = BREAK
        if token.isalnum() or (found and found[-1] != token):
            found.append(token)
    return found[:-1] if found[-1:] == [BREAK] else found


def words_in(text: str) -> list[str]:
    """The words alone."""
    return [token for token in tokens(text) if token.isalnum()]


def folded(name: str) -> str:
    """A name's letters and digits alone, so that PlayingViolin equals "playing violin"."""
    return "".join(words_in(name))


def answer_key(object_text: str, action_text: str) -> str:
    """One spelling for answers that differ only in case, accents, spacing or full stops."""
    return " | ".join(_tidy(part) for part in (object_text, action_text))


def _tidy(text: str) -> str:
    return " ".join(tokens(text)).replace(f" {BREAK}", BREAK).replace(f" {DOUBT}", DOUBT)
