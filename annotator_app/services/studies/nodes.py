"""Making nodes, and keeping their counts true."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Count, F, QuerySet

from annotator_app.core.errors import ConflictError
from annotator_app.core.reduction import Stimulus, enlarge
from annotator_app.core.sheets import to_sheet
from annotator_app.models.grading import Phrase
from annotator_app.models.jobs import Lane
from annotator_app.models.searches import Node, NodeClip, Search
from annotator_app.models.visits import Response
from annotator_app.services.jobs import enqueue


def make_clip(
    search: Search, frames: np.ndarray, hz: float | None = None, shown: np.ndarray | None = None
) -> NodeClip:
    """Unsaved, so that the encoding can be done before a transaction starts."""
    pixels = to_sheet(frames)
    if shown is None and not search.as_recorded:
        shown = enlarge(frames, search.display_px)
    sheet = pixels if shown is None else to_sheet(shown)
    return NodeClip(count=len(frames), hz=hz or search.rate_hz, pixels=pixels, sheet=sheet)


def store_node(*, search: Search, clip: NodeClip, stimulus: Stimulus, **fields: Any) -> Node:
    recipe = {name: getattr(stimulus, name) for name in ("key", "x", "y", "extent", "side")}
    with transaction.atomic():
        node = Node.objects.create(search=search, frames=list(stimulus.frames), **recipe | fields)
        clip.node = node
        clip.save(force_insert=True)
    return node


def add_node(
    *,
    search: Search,
    frames: np.ndarray,
    stimulus: Stimulus | None = None,
    hz: float | None = None,
    **fields: Any,
) -> Node:
    """A node with these frames of its own. Without a `stimulus`, give it a `key`."""
    side = frames.shape[2]
    whole = Stimulus(0, 0, side, side, tuple(range(len(frames))))
    clip = make_clip(search, frames, hz)
    return store_node(search=search, clip=clip, stimulus=stimulus or whole, **fields)


def replan(*, search_id: int) -> None:
    """Have a worker look at the search again. Requests that come in a burst share one job."""
    args, key = {"search_id": search_id}, f"studies.advance:{search_id}"
    enqueue(kind="studies.advance", args=args, lane=Lane.STUDIES, key=key, keep=False)


def columns_for(verdict: bool | None, by_grader: bool) -> tuple[str, ...]:
    """The counts of its node that an answer with this verdict adds to."""
    if verdict is None:
        return ("ungraded",)
    column = "right" if verdict else "wrong"
    return (column, f"graded_{column}") if by_grader else (column,)


@contextmanager
def recounting(responses: QuerySet[Response]) -> Iterator[None]:
    """Whatever the block does to these answers or their verdicts is carried to their nodes.

    Only the difference is applied, so the cost follows the answers touched, not the study's size.
    Their phrases are locked first, so that no other verdict or exclusion moves the same answers.
    """
    phrases = Phrase.objects.filter(pk__in=responses.values("phrase")).order_by("pk")
    list(phrases.select_for_update(no_key=True).values_list("pk"))
    before = _counts(responses)
    yield
    changes = _counts(responses)
    changes.subtract(before)
    alike: dict[tuple[str, int], list[int]] = defaultdict(list)
    for (node, column), change in changes.items():
        if change:
            alike[column, change].append(node)
    touched = Node.objects.filter(pk__in={node for nodes in alike.values() for node in nodes})
    searches = set(touched.order_by("pk").select_for_update(no_key=True).values_list("search"))
    for (column, change), nodes in alike.items():
        Node.objects.filter(pk__in=nodes).update(**{column: F(column) + change})
    for (search_id,) in sorted(searches):
        replan(search_id=search_id)


def _counts(responses: QuerySet[Response]) -> Counter[tuple[int, str]]:
    groups = responses.filter(excluded="").values_list(
        "node", "phrase__verdict", "phrase__by_grader"
    )
    counts: Counter[tuple[int, str]] = Counter()
    for node, verdict, by_grader, count in groups.annotate(Count("pk")).order_by():
        for column in ("taken", *columns_for(verdict, by_grader)):
            counts[node, column] += count
    return counts


def record_model_answers(*, node: Node, right: int, wrong: int) -> None:
    """For a search whose crowd is a model. Call `advance_search` after a round of these."""
    if node.search.crowd != Search.Crowd.MODEL:
        raise ConflictError("A model's answers cannot be mixed with people's.")
    Node.objects.filter(pk=node.pk).update(
        right=F("right") + right, wrong=F("wrong") + wrong, taken=F("taken") + right + wrong
    )
