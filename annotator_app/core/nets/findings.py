"""The three tests' figures, as JSON. Rates and scores run from 0 to 1."""

from dataclasses import asdict
from statistics import fmean
from typing import Any

import numpy as np

from annotator_app.core.bootstrap import average_precisions, draws, estimate
from annotator_app.core.nets.clips import Material
from annotator_app.core.nets.experiment import Answers
from annotator_app.core.results.summary import ROLES, Family, Measure, summarise

HARD_NEGATIVES = 30
CUTS = ("spatial", "temporal")

Json = dict[str, Any]


def findings(material: Material, answers: Answers, top_k: int) -> Json:
    """A test that the model or the clips do not allow is None."""
    rows = {clip.id: n for n, clip in enumerate(material.clips)}
    return {
        "classes": len(material.classes),
        "action": material.target,
        "naming": _naming(material, answers.named, rows, top_k),
        "detection": _detection(material, answers),
        "drops": _drops(material, answers.scores, rows),
    }


def _naming(
    material: Material, named: np.ndarray | None, rows: dict[str, int], top_k: int
) -> Json | None:
    """Test 1. A tie counts against the right answer."""

    def answer(clip_id: str | None) -> Json | None:
        if named is None or not clip_id or np.isnan(scores := named[rows[clip_id]]).any():
            return None
        right = scores[material.classes.index(material.clips[rows[clip_id]].asked)]
        top = np.argsort(-scores, kind="stable")[:top_k]
        return {
            "rank": int((scores >= right).sum()),
            "top": [{"name": material.classes[n], "score": float(scores[n])} for n in top],
        }

    families: list[Json] = []
    for family in material.families:
        [(clip, rate, exploratory)] = family["members"]["minimal"]
        if minimal := answer(clip):
            about = {"name": family["name"], "right": material.clips[rows[clip]].asked}
            people = {"clip": clip, "human_rate": rate, "exploratory": exploratory}
            families.append(about | people | {"minimal": minimal, "full": answer(family["full"])})
    if not families:
        return None
    summary: Json = {"top_k": top_k, "human_rate": fmean(f["human_rate"] for f in families)}
    for kind in ("full", "minimal"):
        ranks = np.array([family[kind]["rank"] for family in families if family[kind]])
        summary[kind] = _ranks(ranks, top_k) if len(ranks) else None
    return summary | {"families": families}


def _ranks(ranks: np.ndarray, top_k: int) -> Json:
    return {
        "count": len(ranks),
        "top_1": float(np.mean(ranks == 1)),
        "top_k": float(np.mean(ranks <= top_k)),
        "median_rank": float(np.median(ranks)),
    }


def _detection(material: Material, answers: Answers) -> Json | None:
    """Test 2. The intervals come from a bootstrap over source groups."""
    clips, scores = material.clips, answers.scores
    positive, negative = material.having("positive"), material.having("negative")
    if not (positive.any() and negative.any()) or np.isnan(scores[positive | negative]).any():
        return None
    splits = {"by_group": _ranking(material, scores, "negative")}
    if (supplied := material.having("supplied")).any() and not np.isnan(scores[supplied]).any():
        splits["supplied"] = _ranking(material, scores, "supplied")
    if answers.given_split is not None:
        train = {clip.group for clip in clips if clip.side == "train"}
        shared = sum(clip.group in train for clip in clips if clip.side == "test")
        splits["given"] = _ranking(material, answers.given_split, "negative") | {"shared": shared}
    typical = float(np.median(scores[positive]))
    hardest = np.flatnonzero(negative)[np.argsort(-scores[negative], kind="stable")]
    return {
        "folds": max(clip.fold for clip in clips) + 1,
        "splits": splits,
        "median_positive": typical,
        "above_median": int((scores[negative] > typical).sum()),
        "hard_negatives": [
            {"clip": clips[n].id, "source": clips[n].label, "score": float(scores[n])}
            for n in hardest[:HARD_NEGATIVES]
        ],
    }


def _ranking(material: Material, scores: np.ndarray, against: str) -> Json:
    used = material.having("positive", against) & ~np.isnan(scores)
    positive, scores = material.having("positive")[used], scores[used]
    groups, group_of = np.unique(
        np.array([c.group for c in material.clips])[used], return_inverse=True
    )
    precisions = average_precisions(draws(len(groups))[:, group_of], positive, scores)
    levels = np.unique(scores[positive])[::-1]
    hits, retrieved = ((s >= levels[:, None]).sum(axis=1) for s in (scores[positive], scores))
    return {
        "positives": int(positive.sum()),
        "negatives": int((~positive).sum()),
        "groups": len(groups),
        "average_precision": estimate(precisions),
        "chance": float(positive.mean()),
        "curve": np.column_stack([hits / positive.sum(), hits / retrieved]).tolist(),
    }


def _drops(material: Material, scores: np.ndarray, rows: dict[str, int]) -> Json | None:
    """Test 3: the statistics of a study, on the stimuli that both people and the model have seen.

    `difference` is people's rate less the model's score, so its gaps compare the two drops.
    """
    scored = set(np.flatnonzero(~np.isnan(scores)).tolist())
    weights = {"people": (1, 0), "model": (0, 1), "difference": (1, -1)}
    sets: dict[str, list[Family]] = {who: [] for who in weights}
    for family in material.families:
        seen = {
            role: [Measure(rows[clip], *rest) for clip, *rest in members if rows[clip] in scored]
            for role, members in (dict.fromkeys(ROLES, ()) | family["members"]).items()
        }
        for who, (human, model) in weights.items() if seen["minimal"] else ():
            measures = {
                role: [
                    Measure(n, human * rate + model * float(scores[n]), mark)
                    for n, rate, mark in found
                ]
                for role, found in seen.items()
            }
            sets[who].append(Family(family["search"], 0, 0, measures))
    if not sets["people"]:
        return None
    found: Json = {"families": len(sets["people"])}
    for who, families in sets.items():
        summary = summarise(families)
        gaps = {gap.name: asdict(gap) for gap in summary.gaps}
        means = {rate.name: rate.mean for rate in summary.rates if rate.count}
        found[who] = {"means": means} | {cut: gaps[f"minimal-{cut}"] for cut in CUTS}
        found["exploratory"] = summary.exploratory
    return found
