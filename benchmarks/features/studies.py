"""A study's statistics, and grading."""

from annotator_app.models.studies import Study
from annotator_app.models.visits import Response
from benchmarks.features.bench import Bench
from benchmarks.scale.data import SIZES

ANSWER_SHOWN = "document.querySelector('#phrase *')"


def measure(bench: Bench) -> None:
    found = Study.objects.filter(project__name__in=SIZES, kind="recognition")
    studies = {Response.objects.filter(node__search__study=s).count(): s for s in found}

    def give_verdict(study: Study) -> None:
        phrase = bench.call("GET", f"studies/{study.pk}/phrases/")["results"][0]
        bench.call("POST", f"phrases/{phrase['id']}/grades/", {"right": True})

    def change_words(study: Study) -> None:
        """The generated answers of one action type, a tenth of all, now count as right."""
        path = f"rubrics/{study.searches.earliest('pk').rubric_id}/words/"
        bench.follow(bench.call("PUT", path, {"objects": ["answer"], "actions": ["answer"]})["id"])

    tasks = {
        "study statistics, REST": lambda s: bench.call("GET", f"studies/{s.pk}/summary/"),
        "study statistics, page": lambda s: bench.open(f"/studies/{s.pk}/results/"),
        "study figure, PDF": lambda s: bench.call("GET", f"studies/{s.pk}/rates.pdf"),
        "grading queue, page": lambda s: bench.open(f"/studies/{s.pk}/grading/", ANSWER_SHOWN),
        "fetch the queue and give a verdict": give_verdict,
    }
    for name, task in tasks.items():
        bench.time_read(name, "answers", studies, task)
    with bench.beside_an_annotator():
        bench.time("regrade by new words (job)", "answers", studies, change_words, at_most=None)
    dry_run = bench.call("POST", f"studies/{studies[min(studies)].pk}/dry-runs/", {})
    bench.cancel("a dry run", dry_run["id"])
