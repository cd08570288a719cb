"""The grading queue. Nothing here says which node an answer was given to."""

from collections import defaultdict
from itertools import combinations

from django.db.models import Exists, OuterRef, QuerySet

from annotator_app.core.grading import Agreement, agreement
from annotator_app.models.grading import Grade, Phrase
from annotator_app.models.studies import Study
from annotator_app.models.users import User
from annotator_app.models.visits import Response


def phrases_in(study: Study) -> QuerySet[Phrase]:
    """The distinct answers under the study's words, oldest first."""
    phrases = Phrase.objects.filter(rubric__in=study.searches.values("rubric"))
    return phrases.select_related("rubric__action_type").order_by("pk")


def waiting_phrases(study: Study) -> QuerySet[Phrase]:
    counted = Response.objects.filter(phrase=OuterRef("pk"), excluded="")
    return phrases_in(study).filter(Exists(counted), verdict=None)


def for_second_opinion(study: Study, grader: User) -> QuerySet[Phrase]:
    own = Grade.objects.filter(phrase=OuterRef("pk"), grader=grader)
    return phrases_in(study).filter(~Exists(own), by_grader=True)


def disputed_phrases(study: Study) -> QuerySet[Phrase]:
    """Those with a second opinion against the verdict, which nobody has ruled on since."""
    ruling = Grade.objects.filter(phrase=OuterRef("phrase"), decides=True, pk__gt=OuterRef("pk"))
    dissent = Grade.objects.filter(~Exists(ruling), phrase=OuterRef("pk"), decides=False)
    return phrases_in(study).filter(Exists(dissent.exclude(right=OuterRef("verdict"))))


def grader_agreement(study: Study) -> list[tuple[str, str, Agreement]]:
    """For each pair of graders, over what each said before knowing the other's verdict."""
    grades = Grade.objects.filter(phrase__rubric__in=study.searches.values("rubric"))
    rows = grades.exclude(grader=None).order_by("pk")
    said: dict[str, dict[int, bool]] = defaultdict(dict)
    voices: dict[int, set[str]] = defaultdict(set)
    for grader, phrase, right, decides in rows.values_list(
        "grader__username", "phrase", "right", "decides"
    ):
        is_ruling = decides and voices[phrase] - {grader}
        if not is_ruling:
            said[grader][phrase] = right
            voices[phrase].add(grader)
    found = []
    for one, other in combinations(sorted(said), 2):
        both = said[one].keys() & said[other].keys()
        if figure := agreement([(said[one][phrase], said[other][phrase]) for phrase in both]):
            found.append((one, other, figure))
    return found
