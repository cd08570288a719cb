"""A file's labels in the project's words. What the taxonomy lacks is mapped, added or refused."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from annotator_app.core.errors import InputError
from annotator_app.core.formats.found import END, NO_LABEL, Found, FoundTrack
from annotator_app.core.formats.notes import plain
from annotator_app.core.labels import ActionSpan
from annotator_app.core.labels.track import joined
from annotator_app.core.taxonomy import MAX_NAME, NONE, Taxonomy

LEAVE_OUT = ""  # As the target of a mapping.


class UnknownLabelsError(InputError):
    """`details["unknown"]` lists each label with its kind (actor, action or pair) and count."""

    code = "unknown_labels"


def folded(text: str) -> str:
    return plain(text).casefold()


def split_label(text: str, taxonomy: Taxonomy) -> tuple[str, str | None] | None:
    """The actor, and perhaps the action, in `dog`, `dog-running` or `Dog running`."""
    if actor := taxonomy.find_actor(text):
        return actor, None
    for joint in re.finditer(r"\s*[-_ ]\s*", text[: 2 * MAX_NAME]):
        actor = taxonomy.find_actor(text[: joint.start()])
        if actor and (action := taxonomy.find_action(text[joint.end() :])):
            return actor, action
    return None


def rename(found: Found, taxonomy: Taxonomy, mapping: Mapping[str, str], add: bool) -> Taxonomy:
    """Rename every track and action in place, and return the taxonomy that they then need."""
    namer = _Namer(found, taxonomy, mapping, add)
    for video in found.videos:
        video.tracks = [track for track in video.tracks if namer.name_track(track)]
        if video.primary:
            video.primary = namer.primary(*video.primary)
    if namer.unknown:
        rows = [{"kind": k, "label": text, "count": n} for (k, text), n in namer.unknown.items()]
        shown = ", ".join(f"{row['kind']} “{row['label']}”" for row in rows[:20])
        raise UnknownLabelsError(
            f"The project's taxonomy lacks: {shown}{', and more' if rows[20:] else ''}. "
            "Map each to one of the project's labels, or add them.",
            {"unknown": rows},
        )
    return taxonomy.adding(namer.added) if namer.added else taxonomy


class _Namer:
    def __init__(
        self, found: Found, taxonomy: Taxonomy, mapping: Mapping[str, str], add: bool
    ) -> None:
        self.found, self.taxonomy, self.add = found, taxonomy, add
        self.mapping = {folded(label): plain(to) for label, to in mapping.items()}
        self.unknown: Counter[tuple[str, str]] = Counter()
        self.added: dict[tuple[str, str], None] = {}
        self.spellings: dict[tuple[str, str], str] = {}  # so that Car and car become one label
        self.splits: dict[str, tuple[str, str | None] | None] = {}

    def name_track(self, track: FoundTrack) -> bool:
        """False if the user chose to leave this label out."""
        text = self.mapping.get(folded(track.actor), plain(track.actor) or NO_LABEL)
        if text == LEAVE_OUT:
            self.found.skipped.add(f"Tracks labelled “{track.actor}”, as you chose", track.place)
            return False
        if text not in self.splits:
            self.splits[text] = split_label(text, self.taxonomy)
        actor, action = self.splits[text] or (self.lacking("actor", text, track), None)
        if self.add and actor not in self.taxonomy.actors:
            self.added[actor, NONE] = None
        spans = track.actions or ([ActionSpan(0, END, action)] if action else [])
        named = {
            a: self.name_action(track, actor, a) for a in dict.fromkeys(s.action for s in spans)
        }
        track.actor = actor
        track.actions = joined(replace(s, action=named[s.action]) for s in spans if named[s.action])
        return True

    def name_action(self, track: FoundTrack, actor: str, label: str) -> str:
        text = self.mapping.get(folded(label), plain(label))
        text = self.mapping.get(folded(f"{actor}-{text}"), text).removeprefix(f"{actor}-")
        if text == LEAVE_OUT:
            self.found.skipped.add(f"Actions labelled “{label}”, as you chose", track.place)
            return text
        known = self.taxonomy.find_action(text)
        action = known or self.lacking("action", text, track)
        if not self.taxonomy.pair(actor, action):
            self.added[actor, action] = None
            if known and actor in self.taxonomy.actors:
                self.lacking("pair", f"{actor}-{action}", track)
        return action

    def lacking(self, kind: str, text: str, track: FoundTrack) -> str:
        text = self.spellings.setdefault((kind, folded(text)), plain(text))
        if not self.add:
            self.unknown[kind, text] += 1
        elif kind != "pair" and len(text) > MAX_NAME:
            raise track.place.error(f"a label has at most {MAX_NAME} characters")
        return text

    def primary(self, actor: str, action: str) -> tuple[str, str] | None:
        actor, action = (self.mapping.get(folded(text), text) for text in (actor, action))
        pair = self.taxonomy.find_actor(actor) or actor, self.taxonomy.find_action(action) or action
        return pair if self.taxonomy.pair(*pair) or pair in self.added else None
