"""A methods paragraph, written from a study's real settings and counts."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from annotator_app.core.reduction import Settings
from annotator_app.core.wording import counted, listed

SOURCE = "Ben-Yosef, Kreiman and Ullman (2020)"


@dataclass(frozen=True)
class Protocol:
    """How one search was run. Searches share the sentences that they agree on."""

    side: int
    strategy: str
    settings: Settings
    display_px: int
    hz: float
    greyscale: bool


@dataclass(frozen=True)
class Conduct:
    """What happened when the study met people."""

    participants: int
    providers: Sequence[str]
    answers: int
    excluded: Mapping[str, int]  # by reason
    visits: Mapping[tuple[int, int], int]  # by the practice and catch trials that they had
    judged: int  # answers that went to a grader
    waiting: int
    kappas: Sequence[float]


@dataclass(frozen=True)
class Facts:
    protocols: Sequence[Protocol]
    extents: Sequence[int]  # of the source squares, in their videos' pixels
    frame_counts: Sequence[int]
    action_types: Sequence[str]
    confirmations: Mapping[str, int]  # by outcome
    probes: int
    lists: int
    conduct: Conduct | None  # None if a model answered


def methods(facts: Facts) -> str:
    sentences = [
        *_searches(facts),
        *_follow_ups(facts),
        *(_conduct(facts.conduct) if facts.conduct else ["A model, not people, gave the answers."]),
    ]
    if facts.protocols:
        sentences.append(
            "Results at the size floor or with a single frame, and any that fresh panels refuted, "
            "were left out of the statistics. Gaps were tested with two-sided paired t tests, with "
            "one difference for each search."
        )
    return " ".join(sentences)


def published_methods(families: int) -> str:
    return (
        f"The stimuli and recognition rates of {counted(families, 'minimal video')} and their "
        "sub-minimal versions were imported as published; no new answers were collected. Cite "
        "their authors, whose methods apply. Gaps were tested with two-sided paired t tests, with "
        "one difference for each family."
    )


def _searches(facts: Facts) -> Iterable[str]:
    if not facts.protocols:
        return
    yield (
        f"We searched for minimal videos, as defined by {SOURCE}, in "
        f"{counted(len(facts.protocols), 'clip')} ({listed(facts.action_types)}) of "
        f"{_span(facts.frame_counts)} frames, cut from squares of {_span(facts.extents)} pixels "
        "in the source video."
    )
    for describe in (_reduction, _display, _criterion, _strategy):
        clauses = Counter(map(describe, facts.protocols))
        for clause, count in clauses.items():
            if len(clauses) == 1:
                yield f"{clause[0].upper()}{clause[1:]}."
            else:
                yield f"In {counted(count, 'search', 'searches')}, {clause}."


def _span(numbers: Sequence[int]) -> str:
    return " to ".join(map(str, sorted({min(numbers), max(numbers)})))


def _reduction(protocol: Protocol) -> str:
    rules = protocol.settings.rules
    region = "at a scale of exactly 0.8" if rules.exact_scale else "over the same region"
    return (
        f"the first stimulus was sampled at {protocol.side} × {protocol.side} pixels, and the "
        f"children of a stimulus were four corner crops that kept 80% of its {rules.crop}, a "
        f"version with 80% of its resolution {region}, and one version for each dropped frame, "
        f"down to {rules.min_side} pixels and one frame"
    )


def _display(protocol: Protocol) -> str:
    size = protocol.display_px
    return (
        f"stimuli were shown in {'greyscale' if protocol.greyscale else 'colour'}, enlarged to "
        f"{size} × {size} pixels by bicubic interpolation and looped at {protocol.hz:g} Hz"
    )


def _criterion(protocol: Protocol) -> str:
    return (
        f"a stimulus was recognised if more than {100 * protocol.settings.threshold:g}% of the "
        "answers named both object and action, and was minimal if, besides, no child was recognised"
    )


def _strategy(protocol: Protocol) -> str:
    settings = protocol.settings
    wanted = counted(settings.results, "minimal video")
    if protocol.strategy == "adaptive":
        return (
            "a Bayesian model of all stimuli chose the stimulus for each answer, until it had "
            f"found {wanted}. Counts that steer a search are "
            "biased, so these rates and their tests are exploratory unless they come from a "
            f"fresh panel of {settings.panel}"
        )
    every = settings.follow == "every"
    followed = "every recognised child" if every else f"the best child until we had {wanted}"
    return f"each child was shown to a fixed panel of {settings.panel}, and we followed {followed}"


def _follow_ups(facts: Facts) -> Iterable[str]:
    if total := sum(facts.confirmations.values()):
        outcomes = listed([f"{count} {name}" for name, count in facts.confirmations.items()])
        results = counted(total, "result")
        yield f"To check {results}, fresh fixed panels saw each and its children ({outcomes})."
    if facts.probes:
        yield f"Fresh fixed panels were asked to name {counted(facts.probes, 'probed part')}."
    if facts.lists:
        yield f"Fixed panels saw each clip of {counted(facts.lists, 'fixed list')}."


def _conduct(conduct: Conduct) -> Iterable[str]:
    if not conduct.participants:
        yield "No answers have been collected yet."
        return
    yield (
        f"In all, {counted(conduct.participants, 'participant')}, recruited through "
        f"{listed(conduct.providers)}, gave {counted(conduct.answers, 'answer')} in free text. "
        "Each participant identity saw at most one stimulus of each action type."
    )
    yield _checks(conduct.visits)
    if reasons := [f"{count:,}: {reason}" for reason, count in conduct.excluded.items()]:
        total = counted(sum(conduct.excluded.values()), "answer")
        yield f"We excluded {total} ({'; '.join(reasons)})."
    yield (
        "Answers were matched against lists of accepted and rejected words, and graders who were "
        f"blind to the stimulus judged the {counted(conduct.judged, 'answer')} that the lists did "
        "not settle."
    )
    if conduct.kappas:
        yield f"Cohen's κ between graders was {listed([f'{k:.2f}' for k in conduct.kappas])}."
    if conduct.waiting:
        yield f"Grading is not finished: {counted(conduct.waiting, 'answer')} to go."


def _checks(visits: Mapping[tuple[int, int], int]) -> str:
    """What visits really had: settings can change, and people can leave early."""
    clauses = [
        f"{'each' if len(visits) == 1 else format(count, ',')} had "
        f"{counted(practice, 'practice trial')} and {counted(catch, 'catch trial')}"
        for (practice, catch), count in Counter(visits).most_common()
    ]
    return f"Of the visits that reached a stimulus, {'; '.join(clauses)}."
