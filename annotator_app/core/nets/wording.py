"""A run's findings in a sentence or two for each test, for both the page and the terminal."""

from collections.abc import Callable
from typing import Any

from annotator_app.core.wording import counted

Json = dict[str, Any]


def conclusions(result: Json) -> dict[str, str]:
    writers: dict[str, Callable[[Any], str]] = {
        "naming": _naming,
        "detection": _detection,
        "drops": _drops,
        "searches": _searches,
    }
    return {key: write(result[key]) for key, write in writers.items() if result[key]}


def _naming(test: Json) -> str:
    parts = [
        f"first on {ranks['top_1']:.0%} of {counted(ranks['count'], kind)} "
        f"(top {test['top_k']}: {ranks['top_k']:.0%})"
        for key, kind in (("full", "full clip"), ("minimal", "minimal video"))
        if (ranks := test[key])
    ]
    people = f"People recognise the minimal videos {test['human_rate']:.0%} of the time."
    return f"The right answer comes {' and '.join(parts)}. {people}"


def _detection(test: Json) -> str:
    split = test["splits"]["by_group"]
    positives, negatives = (counted(split[f"{kind}s"], kind) for kind in ("positive", "negative"))
    text = (
        f"Average precision is {split['average_precision']['value']:.2f} for {positives} "
        f"among {negatives}, where chance is {split['chance']:.2g}. "
        f"Negatives that outscore the median positive: {test['above_median']:,}."
    )
    if given := test["splits"].get("given"):
        text += (
            f" On the examples' own split it is {given['average_precision']['value']:.2f}, but "
            f"{given['shared']} of its {given['positives']} test positives share a source "
            "with train."
        )
    return text


def _drops(test: Json) -> str:
    parts = []
    for cut in ("spatial", "temporal"):
        people, model, difference = (test[who][cut] for who in ("people", "model", "difference"))
        if people["count"]:
            p = "" if difference["p"] is None else f", p = {difference['p']:.2g}"
            parts.append(
                f"A {cut} cut costs people {people['mean']:.2f} and the model {model['mean']:.2f} "
                f"(n = {people['count']}{p})."
            )
    return " ".join(parts) or "No sub-minimal video has a human rate."


def _searches(pairs: list[Json]) -> str:
    found = sum(bool(pair["model"]["kind"]) for pair in pairs)
    return f"As the crowd, the model recognises {found} of {counted(len(pairs), 'starting clip')}."
