"""Whose work may be scored against whose. Nobody is scored against what they had a hand in."""

from collections.abc import Callable, Sequence
from functools import cached_property

from annotator_app.core.comparison.marks import shared_frames
from annotator_app.core.consensus import consensus
from annotator_app.core.labels import Labelling
from annotator_app.core.taxonomy import Taxonomy
from annotator_app.models.annotations import Annotation, AuthorKind, Status
from annotator_app.models.videos import Video

FINISHED = (Status.SUBMITTED, Status.ACCEPTED, Status.SUPERSEDED)


def _authors(annotation: Annotation) -> set[tuple[str, object]]:
    """A crowd's annotation can be joined from the segments of several workers."""
    if annotation.author_kind in (AuthorKind.CROWD, AuthorKind.MODEL):
        kind = str(annotation.author_kind)
        names = annotation.author_name.split(", ") if kind == "crowd" else [annotation.author_name]
        return {(kind, name) for name in names}
    if annotation.author_kind == AuthorKind.MEMBER:
        return {("member", annotation.author_id or annotation.author_name)}
    return set()


class VideoWork:
    """A video with an accepted annotation, and `annotations`: all of its own, binned ones too."""

    def __init__(
        self,
        video: Video,
        taxonomy: Taxonomy,
        annotations: Sequence[Annotation],
        read: Callable[[Annotation], Labelling],
    ) -> None:
        self.video, self.taxonomy, self.read = video, taxonomy, read
        self.by_id = {annotation.pk: annotation for annotation in annotations}
        self.live = sorted((a for a in annotations if not a.deleted_at), key=lambda a: a.pk)
        self.accepted = next(a for a in self.live if a.status == Status.ACCEPTED)

    def hands_in(self, annotation: Annotation) -> set[tuple[str, object]]:
        """The annotations, people and models that it comes from, with itself and its author."""
        ids = [annotation.pk, *annotation.origin_ids]
        hands: set[tuple[str, object]] = {("annotation", pk) for pk in ids}
        hands |= {("model", name) for name in annotation.origin_models}
        return hands.union(*(_authors(self.by_id[pk]) for pk in ids if pk in self.by_id))

    def independent(self, first: Annotation, second: Annotation) -> bool:
        return self.hands_in(first).isdisjoint(self.hands_in(second))

    def _latest(self, kinds: Sequence[str], statuses: Sequence[str]) -> list[Annotation]:
        found = (a for a in self.live if a.author_kind in kinds and a.status in statuses)
        return list({frozenset(_authors(a)): a for a in found}.values())

    @cached_property
    def predictions(self) -> list[Annotation]:
        return self._latest([AuthorKind.MODEL], [Status.PREDICTION])

    @cached_property
    def people(self) -> list[Annotation]:
        """Each person's latest finished work."""
        return self._latest([AuthorKind.MEMBER, AuthorKind.CROWD], FINISHED)

    def references_for(self, own: Annotation) -> list[Annotation]:
        """The accepted annotation or, if they had a hand in that, the others' work."""
        if self.independent(own, self.accepted):
            return [self.accepted]
        imports = (
            a for a in self.live if a.author_kind == AuthorKind.IMPORT and a.status in FINISHED
        )
        others = [a for a in self.people if self.independent(own, a)]
        return others or [a for a in imports if self.independent(own, a)][-1:]

    def complete(self, annotation: Annotation) -> list[int]:
        return self.read(annotation).complete_frames(self.taxonomy)

    @cached_property
    def frames(self) -> list[int]:
        """The frames on which every row is scored."""
        scored = [self.complete(own) for own in self.people if self.references_for(own)]
        return shared_frames(self.complete(self.accepted), scored)

    def merged(self, annotations: Sequence[Annotation]) -> Labelling:
        """Those that are complete on `frames`, if any are, as one labelling."""
        whole = [a for a in annotations if {*self.frames} <= {*self.complete(a)}] or annotations
        labellings = [self.read(annotation) for annotation in whole]
        return consensus(labellings, self.video) if labellings[1:] else labellings[0]
