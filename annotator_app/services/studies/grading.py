"""Words, verdicts, and what follows when either changes."""

from collections.abc import Iterable, Mapping

from django.db import transaction

from annotator_app.core.errors import InputError
from annotator_app.core.grading import Words, answer_key, judge
from annotator_app.models.grading import Grade, Phrase, Rubric
from annotator_app.models.jobs import Job, Lane
from annotator_app.models.projects import Project
from annotator_app.models.studies import ActionType
from annotator_app.models.users import User
from annotator_app.models.visits import Response
from annotator_app.services.jobs import Progress, enqueue, no_progress
from annotator_app.services.studies.nodes import recounting

Lists = Mapping[str, Iterable[str]]
_BATCH = 200
_REJUDGE = "studies.rejudge"


def _checked(words: Lists, part: str) -> dict[str, list[str]]:
    rules = Words.from_dict(words)
    if not part and not rules.actions:
        raise InputError("Give at least one accepted word for the action.")
    return rules.to_dict()


def rubric_for(
    *, project: Project, action_type: ActionType, words: Lists, part: str = ""
) -> Rubric:
    """The project's rubric with these words, so that earlier verdicts are remembered."""
    tidy = _checked(words, part)
    known = project.rubrics.filter(action_type=action_type, part=part)
    same = next((rubric for rubric in known if rubric.words == tidy), None)
    return same or project.rubrics.create(action_type=action_type, part=part, words=tidy)


def phrase_for(*, rubric_id: int, object_text: str, action_text: str) -> Phrase:
    """Locked, so that its verdict cannot change before the caller has counted it."""
    text = answer_key(object_text, action_text)[:600]
    phrases = Phrase.objects.select_for_update(no_key=True)
    first_verdict = {"verdict": lambda: judge(text, Rubric.objects.get(pk=rubric_id).rules)}
    return phrases.get_or_create(rubric_id=rubric_id, text=text, defaults=first_verdict)[0]


@transaction.atomic
def grade_phrase(*, phrase: Phrase, grader: User, right: bool, blind: bool = False) -> None:
    """A verdict holds for everyone who gave this answer, and for everyone who gives it later.

    A `blind` grader has seen no verdict, and so overrules nobody: if another grader's stands,
    this one is a second opinion.
    """
    list(Phrase.objects.select_for_update(no_key=True).filter(pk=phrase.pk))
    standing = phrase.grades.filter(decides=True).order_by("pk").last()
    decides = not (blind and standing and standing.grader_id != grader.pk)
    Grade.objects.create(phrase=phrase, grader=grader, right=right, decides=decides)
    if decides:
        phrase.verdict, phrase.by_grader = right, True
        with recounting(phrase.responses.all()):
            phrase.save(update_fields=["verdict", "by_grader"])


@transaction.atomic
def change_words(*, rubric: Rubric, words: Lists, user: User) -> Job:
    before, rubric.words = rubric.words, _checked(words, rubric.part)
    rubric.save(update_fields=["words"])
    return _rejudge_soon(rubric, "Judge the answers by the new words", user, before=before)


def take_back_words(*, rubric_id: int, before: Lists | None) -> None:
    """If the judging stops halfway, the old words return, so that all answers meet one rule.

    They return only once. A job that has none to give back is started again.
    """
    jobs = Job.objects.filter(key=f"{_REJUDGE}:{rubric_id}")
    jobs.exclude(ended_at=None).update(args={"rubric_id": rubric_id})
    rubric = Rubric.objects.filter(pk=rubric_id).first()
    if not rubric or jobs.filter(ended_at=None).exists():
        return
    if before:
        rubric.words = before
        rubric.save(update_fields=["words"])
    _rejudge_soon(rubric, "Bring all answers under the same words", None)


def _rejudge_soon(rubric: Rubric, title: str, user: User | None, **args: Lists) -> Job:
    return enqueue(
        kind=_REJUDGE,
        args={"rubric_id": rubric.pk, **args},
        lane=Lane.STUDIES,
        key=f"{_REJUDGE}:{rubric.pk}",
        title=title,
        project=rubric.project,
        user=user,
    )


def rejudge(*, rubric: Rubric, progress: Progress = no_progress) -> None:
    """Apply the present words to every answer that no grader has ruled on."""
    rules = rubric.rules
    phrases = list(rubric.phrases.filter(by_grader=False).values_list("pk", "text", "verdict"))
    for start in range(0, len(phrases), _BATCH):
        progress(start / len(phrases))
        judged = (
            (pk, old, judge(text, rules)) for pk, text, old in phrases[start : start + _BATCH]
        )
        if changed := {pk: new for pk, old, new in judged if new != old}:
            _store_verdicts(changed)


@transaction.atomic
def _store_verdicts(verdicts: dict[int, bool | None]) -> None:
    unruled = Phrase.objects.filter(pk__in=verdicts, by_grader=False)
    phrases = list(unruled.select_for_update(no_key=True).order_by("pk"))
    for phrase in phrases:
        phrase.verdict = verdicts[phrase.pk]
    with recounting(Response.objects.filter(phrase__in=phrases)):
        Phrase.objects.bulk_update(phrases, ["verdict"])
