"""Nodes as the tree shows them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from django.db.models import F, QuerySet

from annotator_app.core.reduction import Tally, describe_cut, is_temporal
from annotator_app.core.sheets import from_sheet
from annotator_app.models.searches import Node, Search
from annotator_app.models.studies import Study
from annotator_app.models.visits import Response

_AS_STORED = (
    *("id", "parent", "depth", "cut", "label", "x", "y", "extent", "side", "frames", "state"),
    *("result", "probability", "confirmation", "pruned", "extended", "origin", "published_rate"),
    *("search", "key"),
)
_COUNTS = ("right", "wrong", "ungraded", "taken")


def node_frames(node: Node) -> np.ndarray:
    """At their native size: uint8 (count, height, width), with a last axis if in colour."""
    return from_sheet(bytes(node.clip.pixels), node.clip.count)


def tree_nodes(search: Search, nodes: QuerySet[Node] | None = None) -> list[dict[str, Any]]:
    return rated_nodes([search], nodes)


def rated_nodes(
    searches: Sequence[Search], nodes: QuerySet[Node] | None = None
) -> list[dict[str, Any]]:
    """Each node with its rate. A full fresh panel replaces the counts that steered."""
    by_id = {search.pk: search for search in searches}
    nodes = Node.objects.filter(search__in=by_id).exclude(state="") if nodes is None else nodes
    copies = Node.objects.filter(search__source__in=by_id, search__kind=Search.Kind.CONFIRMATION)
    panels = {row.pop("origin"): _tally(row) for row in copies.values("origin", *_COUNTS)}
    rows = list(nodes.order_by("pk").values(*_AS_STORED, *_COUNTS, hz=F("clip__hz")))
    return [_with_rate(row, panels.get(row["id"]), by_id[row["search"]]) for row in rows]


def _tally(row: dict[str, Any]) -> Tally:
    right, wrong, ungraded, taken = (row.pop(name) for name in _COUNTS)
    return Tally(right, wrong, ungraded, taken - right - wrong - ungraded)


def _with_rate(row: dict[str, Any], fresh: Tally | None, search: Search) -> dict[str, Any]:
    tally = _tally(row)
    from_fresh_panel = fresh is not None and fresh.answered >= search.panel
    if fresh and from_fresh_panel:
        tally = fresh
    full = from_fresh_panel or (search.is_fixed_panel and tally.answered >= search.panel)
    published = row.pop("published_rate")
    return row | {
        **tally._asdict(),
        "rate": tally.rate if published is None else published,
        "interval": tally.interval if tally.answered else None,
        "exploratory": not full and published is None,
        "fresh_panel": from_fresh_panel,
        "temporal": is_temporal(row["cut"]),
        "label": row["label"] or (describe_cut(row["cut"]) if row["cut"] else "start"),
    }


def responses_to(node: Node) -> QuerySet[Response]:
    """Every answer to a node, those of its confirming panel included."""
    copies = node.copies.filter(search__kind=Search.Kind.CONFIRMATION).values_list("pk", flat=True)
    responses = Response.objects.filter(node__in=[node.pk, *copies])
    return responses.select_related("phrase", "exposure__participant", "node__search").order_by(
        "pk"
    )


def probe_report(study: Study) -> list[dict[str, Any]]:
    """For each probed part: how it fared on the whole video, and on its sub-minimal versions."""
    nodes = Node.objects.filter(search__study=study, search__kind=Search.Kind.PROBE)
    by_probe: dict[Search, list[Node]] = defaultdict(list)
    for node in nodes.select_related("search").order_by("search", "depth"):
        by_probe[node.search].append(node)
    return [
        {
            "probe": probe.pk,
            "name": probe.name,
            "whole": _pooled(probe, [whole]),
            "spatial": _pooled(probe, [node for node in children if not is_temporal(node.cut)]),
            "temporal": _pooled(probe, [node for node in children if is_temporal(node.cut)]),
        }
        for probe, (whole, *children) in by_probe.items()
    ]


def _pooled(probe: Search, nodes: list[Node]) -> dict[str, Any]:
    """The mean rate is given once every panel is full and graded."""
    verdicts = [node.tally.verdict(probe.panel, probe.threshold) for node in nodes]
    rates = [node.rate for node in nodes if node.rate is not None and node.answers >= probe.panel]
    return {
        "versions": len(nodes),
        "recognised": verdicts.count(True),
        "undecided": verdicts.count(None),
        "rate": sum(rates) / len(rates) if nodes and len(rates) == len(nodes) else None,
    }
