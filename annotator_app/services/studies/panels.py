"""Fixed panels of fresh people: on a result and its children, or on a part of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from django.db import transaction

from annotator_app.core.errors import ConflictError, InputError
from annotator_app.core.probes import Point, draw_probe, locate
from annotator_app.core.reduction import Stimulus, enlarge, render
from annotator_app.models.searches import Node, Search
from annotator_app.selectors.plans import root_frames
from annotator_app.services.studies.grading import rubric_for
from annotator_app.services.studies.nodes import add_node, make_clip, replan, store_node

_INHERITED = (
    *("study", "action_type", "rubric", "panel", "threshold", "display_px", "rate_hz"),
    *("greyscale", "side", "video_frames", "crop_rule", "exact_scale"),
)


def _follow_up(source: Search, **fields: Any) -> dict[str, Any]:
    if source.kind != Search.Kind.REDUCTION or source.crowd != Search.Crowd.PEOPLE:
        raise ConflictError("This works on the nodes of a search that is put to people.")
    inherited = {name: getattr(source, name) for name in _INHERITED}
    return inherited | {"status": Search.Status.RUNNING} | fields


def _family(node: Node) -> list[tuple[str, Stimulus]]:
    """The node itself, with no cut, then each of its children."""
    return [("", node.stimulus), *node.stimulus.children(node.search.settings.rules).items()]


@transaction.atomic
def confirm_result(*, node: Node) -> Search:
    """Show a result and each child to a fresh panel, whose counts steered nothing."""
    search = Search.objects.select_for_update(no_key=True).get(pk=node.search_id)
    if not node.result and not node.confirmation:
        raise ConflictError("Only a result can be confirmed.")
    panels, _ = Search.objects.get_or_create(
        source=search,
        kind=Search.Kind.CONFIRMATION,
        defaults=_follow_up(search, name=f"{search.name[:180]}: confirmation"),
    )
    root, head = root_frames(search), None
    for cut, stimulus in _family(node):
        copy = panels.nodes.filter(key=stimulus.key).first() or add_node(
            search=panels,
            frames=render(root, stimulus),
            stimulus=stimulus,
            origin=_node_for(search, stimulus, root),
            **_placed(head, cut, "result"),
        )
        head = head or copy
    Node.objects.filter(pk=node.pk, confirmation="").update(confirmation="pending")
    replan(search_id=panels.pk)
    return panels


def _node_for(search: Search, stimulus: Stimulus, root: np.ndarray) -> Node:
    """An adaptive search can settle on a result without having shown all of its children."""
    known = search.nodes.filter(key=stimulus.key).first()
    frames = render(root, stimulus)
    return known or add_node(search=search, frames=frames, stimulus=stimulus, state="")


def _placed(head: Node | None, cut: str, label: str) -> dict[str, Any]:
    return {"parent": head, "cut": cut, "depth": 1} if head else {"label": label}


@transaction.atomic
def create_probe(
    *,
    node: Node,
    part: str,
    points: Sequence[Point],
    accepted: Sequence[str] = (),
    rejected: Sequence[str] = (),
) -> Search:
    """Ask fresh people to name a part, on a node and on each child that still contains it.

    `points` are in shares of the node's side: one for each of its frames, or one for all.
    """
    source = node.search
    if len(points) not in (1, len(node.frames)):
        raise InputError(f"Give one point, or one for each of the {len(node.frames)} frames.")
    rubric = rubric_for(
        project=source.study.project,
        action_type=source.action_type,
        words={"objects": [part, *accepted], "rejected_objects": rejected},
        part=part,
    )
    fields = _follow_up(source, name=f"{source.name[:110]}: {part}", rubric=rubric)
    probe = Search.objects.create(source=source, kind=Search.Kind.PROBE, **fields)
    in_root = {
        frame: (node.x + x * node.extent, node.y + y * node.extent)
        for frame, (x, y) in zip(node.frames, list(points) * len(node.frames), strict=False)
    }
    root, head = root_frames(source), None
    keys = [stimulus.key for _, stimulus in _family(node)]
    origins = {row.key: row for row in source.nodes.filter(key__in=keys)}
    for cut, stimulus in _family(node):
        if shares := locate(in_root, stimulus):
            frames = render(root, stimulus)
            shown = draw_probe(enlarge(frames, probe.display_px), shares)
            copy = store_node(
                search=probe,
                clip=make_clip(probe, frames, shown=shown),
                stimulus=stimulus,
                origin=origins.get(stimulus.key),
                **_placed(head, cut, "minimal video" if node.result == "minimal" else "whole"),
            )
            head = head or copy
    replan(search_id=probe.pk)
    return probe
