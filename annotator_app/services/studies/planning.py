"""The worker's part of a search: read the counts, ask the strategy, and open the next places.

Nothing is carried from one run to the next, so a restart or a changed verdict needs no repair.
"""

from collections import Counter
from dataclasses import replace
from typing import Any

from django.db import transaction

from annotator_app.core.reduction import Evidence, Plan, Stimulus, Strategy, render
from annotator_app.models.searches import Node, Search
from annotator_app.selectors.plans import evidence_of, root_frames, strategy_of
from annotator_app.selectors.studies import HELD_BY_GRADING
from annotator_app.services.studies.nodes import add_node, replan
from annotator_app.services.webhooks import minimal_videos_found

Changes = dict[Node, dict[str, Any]]
Quotas = dict[Stimulus, int]
_UNPLANNED = {"state": "", "result": "", "probability": None, "quota": 0}


def advance_search(search_id: int) -> None:
    search = Search.objects.filter(pk=search_id).first()
    if not search or search.status in (Search.Status.PREPARING, Search.Status.FAILED):
        return
    if search.crowd == Search.Crowd.PUBLISHED:
        return
    nodes = list(search.nodes.all())
    step = _advance_reduction if search.kind == Search.Kind.REDUCTION else _advance_panels
    changes, outcome = step(search, nodes)
    _store(search, changes, outcome)


def _advance_panels(search: Search, nodes: list[Node]) -> tuple[Changes, str]:
    changes: Changes = {}
    undecided = []
    for node in nodes:
        verdict = node.tally.verdict(search.panel, search.threshold)
        state = {True: "recognised", False: "unrecognised", None: "open"}[verdict]
        quota = 0 if node.pruned else search.panel
        changes[node] = {"state": "pruned" if node.pruned else state, "quota": quota}
        if verdict is None and not node.pruned:
            undecided.append(node)
    if any(node.answers < search.panel for node in undecided):
        return changes, "running"
    return changes, HELD_BY_GRADING if undecided else "done"


def _advance_reduction(search: Search, nodes: list[Node]) -> tuple[Changes, str]:
    strategy, evidence = strategy_of(search), evidence_of(search, nodes)
    plan = strategy.plan(evidence)
    quotas = _quotas(search, strategy, evidence)
    tree = plan.nodes
    if undrawn := quotas.keys() - tree.keys():  # Whatever somebody may be shown is in the tree.
        looking = {node: evidence.tally(node)._replace(in_flight=1) for node in undrawn}
        tree = strategy.plan(replace(evidence, tallies={**evidence.tallies, **looking})).nodes
    rows = _rows_for(search, nodes, [*tree, *plan.nodes])
    changes: Changes = {node: dict(_UNPLANNED) for node in rows.values()}
    for stimulus, drawn in (tree | plan.nodes).items():
        parent = rows[drawn.parent].pk if drawn.parent else None
        changes[rows[stimulus]].update(
            state=drawn.state, parent_id=parent, cut=drawn.cut or "", depth=drawn.depth
        )
    for result in plan.results:
        changes[rows[result.stimulus]].update(result=result.kind, probability=result.probability)
    for stimulus, confirmation in plan.confirmations.items():
        changes[rows[stimulus]]["confirmation"] = confirmation
    for stimulus, quota in quotas.items():
        changes[rows[stimulus]]["quota"] = quota
    return changes, _outcome(strategy, plan, evidence, quotas)


def _quotas(search: Search, strategy: Strategy, evidence: Evidence) -> Quotas:
    """How many people each node should have in all. A total stays right while people arrive."""
    if strategy.fixed_panels:
        return dict.fromkeys(strategy.progress(evidence).open, search.panel)
    in_flight = sum(tally.in_flight for tally in evidence.tallies.values())
    # A confirmation opens its own places, and matters here only once it has refuted its result.
    own_work = replace(evidence, confirming=strategy.refuted(evidence))
    offers = strategy.offers(own_work, search.at_once - in_flight)
    places = Counter(offer.stimulus for offer in offers)
    return {stimulus: evidence.tally(stimulus).asked + more for stimulus, more in places.items()}


def _rows_for(search: Search, nodes: list[Node], wanted: list[Stimulus]) -> dict[Stimulus, Node]:
    """Every node by its stimulus, after rendering those that are new."""
    rows = {node.stimulus: node for node in nodes}
    if new := [stimulus for stimulus in dict.fromkeys(wanted) if stimulus not in rows]:
        root = root_frames(search)
        for stimulus in new:
            frames = render(root, stimulus)
            rows[stimulus] = add_node(search=search, frames=frames, stimulus=stimulus, state="")
    return rows


def _outcome(strategy: Strategy, plan: Plan, evidence: Evidence, quotas: Quotas) -> str:
    if plan.status not in ("running", "waiting"):
        return plan.status
    has_places = any(quota > evidence.tally(node).asked for node, quota in quotas.items())
    if has_places or any(tally.in_flight for tally in evidence.tallies.values()):
        return "running"
    return HELD_BY_GRADING if strategy.progress(evidence).waiting else "confirming"


@transaction.atomic
def _store(search: Search, changes: Changes, outcome: str) -> None:
    changed = {
        node.pk: fields
        for node, fields in changes.items()
        if any(getattr(node, name) != value for name, value in fields.items())
    }
    for pk in sorted(changed):
        Node.objects.filter(pk=pk).update(**changed[pk])
    found = [pk for pk, fields in changed.items() if fields.get("result") == "minimal"]
    minimal_videos_found(search=search, node_ids=found)
    going_on = outcome in ("running", HELD_BY_GRADING)
    status = Search.Status.RUNNING if going_on else Search.Status.FINISHED
    row = Search.objects.filter(pk=search.pk)
    if (status, outcome) != (search.status, search.outcome):
        row.update(outcome=outcome)
        row.exclude(status=Search.Status.PAUSED).update(status=status)
    if search.nodes.filter(state="", taken__gt=0).exists():  # Taken while the plan was being made.
        replan(search_id=search.pk)
    if search.kind == Search.Kind.CONFIRMATION and search.source_id:
        if not going_on:  # The study is not finished until the source has heard the verdict.
            source = Search.objects.filter(pk=search.source_id, status=Search.Status.FINISHED)
            source.update(status=Search.Status.RUNNING)
        replan(search_id=search.source_id)
