"""A study's results. People's answers, published rates and a model's answers are never pooled."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Sum

from annotator_app.core.reduction import Stimulus, is_temporal
from annotator_app.core.results.methods import Conduct, Facts, Protocol, methods, published_methods
from annotator_app.core.results.summary import Family, Measure, summarise
from annotator_app.models.searches import Node, Search
from annotator_app.models.studies import Study
from annotator_app.models.visits import Participant, Response
from annotator_app.selectors.grading import grader_agreement
from annotator_app.selectors.nodes import rated_nodes

Row = dict[str, Any]  # A node, as `rated_nodes` gives it.

LEFT_OUT = {
    "floor": "at the size floor",
    "single_frame": "a single frame",
    "refuted": "refuted by fresh panels",
    "grading": "answers wait for a grader",
}
_RECIPE = ("x", "y", "extent", "side", "frames")
_PROVIDERS = {"link": "a link", "prolific": "Prolific", "mturk": "Amazon Mechanical Turk"}


@dataclass(frozen=True)
class Found:
    """A search's result, with the stimuli around it by their role."""

    search: Search
    node: Row
    members: dict[str, list[Row]]

    @property
    def left_out(self) -> str:
        """Why it is not in the statistics, if it is not.

        A family waits as a whole for its grades: its fully graded members are its best ones.
        """
        if self.node["result"] != "minimal":
            return str(self.node["result"])
        if self.node["confirmation"] == "refuted":
            return "refuted"
        waits = any(row["ungraded"] for rows in self.members.values() for row in rows)
        return "grading" if waits else ""

    @property
    def family(self) -> Family:
        measures = {
            role: [
                Measure(r["id"], r["rate"], r["exploratory"]) for r in rows if r["rate"] is not None
            ]
            for role, rows in self.members.items()
        }
        return Family(self.search.pk, self.node["side"], len(self.node["frames"]), measures)


class Results:
    """What one crowd found in a study, in a fixed number of queries. By default, people."""

    def __init__(self, study: Study, crowd: str = "") -> None:
        searches = study.searches.exclude(status=Search.Status.FAILED).select_related("action_type")
        every = list(searches.order_by("pk"))
        self.study = study
        self.crowds = [name for name in Search.Crowd.values if name in {s.crowd for s in every}]
        self.crowd = crowd or next(iter(self.crowds), Search.Crowd.PEOPLE)
        self.searches = [search for search in every if search.crowd == self.crowd]
        self.reductions = [s for s in self.searches if s.kind == Search.Kind.REDUCTION]

    @cached_property
    def found(self) -> list[Found]:
        return results_of(self.reductions)

    @cached_property
    def families(self) -> list[Family]:
        return [found.family for found in self.found if not found.left_out]

    def summary(self) -> dict[str, Any]:
        statistics = summarise(self.families)
        return {
            "crowd": self.crowd,
            "minimal_videos": len(self.families),
            "exploratory": statistics.exploratory,
            **asdict(statistics),
            "results": [_described(found) for found in self.found],
        }

    def methods(self) -> str:
        if self.crowd == Search.Crowd.PUBLISHED:
            return published_methods(len(self.found))
        kinds = Counter(search.kind for search in self.searches)
        nodes = self.study.searches.filter(crowd=self.crowd, nodes__confirmation__gt="")
        outcomes = nodes.values_list("nodes__confirmation").annotate(Count("pk"))
        facts = Facts(
            protocols=[
                Protocol(s.side, s.strategy, s.settings, s.display_px, s.rate_hz, s.greyscale)
                for s in self.reductions
            ],
            extents=[search.extent for search in self.reductions],
            frame_counts=[len(search.video_frames) for search in self.reductions],
            action_types=sorted({search.action_type.name for search in self.reductions}),
            confirmations=dict(sorted(outcomes)),
            probes=kinds[Search.Kind.PROBE],
            lists=kinds[Search.Kind.LIST],
            conduct=_conduct(self.study) if self.crowd == Search.Crowd.PEOPLE else None,
        )
        return methods(facts)


def results_of(searches: list[Search]) -> list[Found]:
    by_search: dict[int, list[Row]] = defaultdict(list)
    for row in rated_nodes(searches, _family_nodes(searches)):
        by_search[row["search"]].append(row)
    return [found for search in searches for found in found_in(search, by_search[search.pk])]


def _family_nodes(searches: list[Search]) -> QuerySet[Node]:
    """Results with their parents and children, which are a small part of a large study."""
    by_id = {search.pk: search for search in searches}
    nodes = Node.objects.filter(search__in=by_id).exclude(state="")
    results = list(nodes.exclude(result="").values("id", "search", "parent", "key", *_RECIPE))
    keys = {key for row in results for key in _child_keys(by_id[row["search"]], row).values()}
    ids = [row["id"] for row in results]
    parents = [row["parent"] for row in results if row["parent"]]
    return nodes.filter(Q(pk__in=ids + parents) | Q(parent__in=ids) | Q(key__in=keys))


def _child_keys(search: Search, row: Row) -> dict[str, str]:
    stimulus = Stimulus(*(row[name] for name in _RECIPE))
    return {cut: child.key for cut, child in stimulus.children(search.settings.rules).items()}


def found_in(search: Search, rows: list[Row]) -> list[Found]:
    by_id, by_key = {row["id"]: row for row in rows}, {row["key"]: row for row in rows}
    found = []
    for row in (row for row in rows if row["result"]):
        if search.crowd == Search.Crowd.PUBLISHED:
            children = {other["cut"]: other for other in rows if other["parent"] == row["id"]}
        else:
            keys = _child_keys(search, row)
            # A child may be drawn under another parent, which it differs from by another cut.
            children = {
                cut: by_key[key] | {"cut": cut} for cut, key in keys.items() if key in by_key
            }
        members = {
            "super_minimal": [by_id[row["parent"]]] if row["parent"] in by_id else [],
            "minimal": [row],
            "spatial": [child for cut, child in children.items() if not is_temporal(cut)],
            "temporal": [child for cut, child in children.items() if is_temporal(cut)],
        }
        found.append(Found(search, row, members))
    return found


def _described(found: Found) -> dict[str, Any]:
    node = found.node
    return {
        "search": found.search.pk,
        "name": found.search.name,
        "node": node["id"],
        "kind": node["result"],
        "frames": len(node["frames"]),
        **{name: node[name] for name in ("side", "rate", "interval", "exploratory")},
        **{name: node[name] for name in ("probability", "confirmation")},
        "left_out": LEFT_OUT.get(found.left_out, ""),
    }


def _conduct(study: Study) -> Conduct:
    """Counted answers are added up from their nodes, which is much quicker than counting them."""
    nodes = Node.objects.filter(search__study=study, search__crowd=Search.Crowd.PEOPLE)
    counts = nodes.aggregate(
        answers=Sum(F("right") + F("wrong") + F("ungraded"), default=0),
        judged=Sum(F("graded_right") + F("graded_wrong"), default=0),
        waiting=Sum("ungraded", default=0),
    )
    left_out = Response.objects.filter(node__in=nodes, excluded__gt="")
    excluded = dict(left_out.values_list("excluded").annotate(Count("pk")))
    counts["answers"] += sum(excluded.values())
    answered = study.visits.filter(Exists(Response.objects.filter(exposure__visit=OuterRef("pk"))))
    by_provider = Participant.objects.filter(pk__in=answered.values("participant"))
    people = dict(by_provider.values_list("provider").annotate(Count("pk")))
    shown = study.visits.filter(shown__gt=0)
    checks = shown.values_list("practice_trials", "catch_trials").annotate(Count("pk"))
    kappas = [figure.kappa for *_, figure in grader_agreement(study) if figure.kappa is not None]
    return Conduct(
        participants=sum(people.values()),
        providers=sorted(_PROVIDERS.get(name) or name for name in people) or ["a link"],
        excluded={
            str(label): excluded[reason]
            for reason, label in Response.Excluded.choices
            if reason in excluded
        },
        visits={(practice, catch): count for practice, catch, count in checks},
        kappas=kappas,
        **counts,
    )
