"""Running a model on a study's minimal videos, and sending its hard negatives to people."""

import uuid
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

from django.db import transaction

from annotator_app import storage
from annotator_app.core.errors import ConflictError, InputError
from annotator_app.core.grading.text import folded
from annotator_app.core.nets import catalogue, findings
from annotator_app.core.nets.charts import charts
from annotator_app.core.nets.clips import Material
from annotator_app.core.nets.experiment import Answers, ask_namer, train_learner
from annotator_app.core.nets.outside import read_scores
from annotator_app.core.reduction import enlarge, to_gif
from annotator_app.models.comparisons import ModelRun
from annotator_app.models.searches import Search
from annotator_app.models.studies import Study
from annotator_app.models.users import User
from annotator_app.selectors.model_material import Gatherer
from annotator_app.selectors.reports import report_file
from annotator_app.selectors.results import Results
from annotator_app.services.compare.model_searches import search_as_crowd
from annotator_app.services.compare.reports import finish_report, start_report
from annotator_app.services.jobs import Progress, stage
from annotator_app.services.studies.clip_lists import create_list
from annotator_app.services.studies.studies import create_study

USUAL_NEGATIVES, MOST_NEGATIVES = 2_000, 10_000
DEFAULTS = {"action": "", "classes": [], "top_k": 5, "searches": True, "seed": 0}

Upload = bytes | Path | IO[bytes]


@transaction.atomic
def start_model_run(
    *,
    study: Study,
    user: User,
    model: str,
    name: str = "",
    uploads: Mapping[str, Upload] = {},
    **options: Any,
) -> ModelRun:
    """`uploads` may hold zips of GIFs: `positives`, and `supplied` negatives."""
    entry, results = catalogue.entry_for(model), Results(study)
    if results.crowd == Search.Crowd.MODEL or not results.reductions:
        raise ConflictError(f"“{study.name}” has no search for people, and no published family.")
    negatives = 0 if model == "xclip" else USUAL_NEGATIVES  # It takes far longer over each.
    options = DEFAULTS | {"negatives": negatives, "uploads": sorted(uploads)} | options
    if not options["negatives"] and (entry.learns or uploads):
        raise InputError("Training and examples belong to test 2, which needs some negatives.")
    actions = Counter(search.action_type.name for search in results.reductions)
    options["action"] = options["action"] or actions.most_common(1)[0][0]
    run = ModelRun.objects.create(
        project=study.project, study=study, model=model, title=name or entry.title, options=options
    )
    for kind, upload in uploads.items():
        storage.save(report_file(run, f"{kind}.zip"), upload)
    start_report(report=run, kind="comparisons.model_run", title=f"Test {run.title}", user=user)
    return run


def material_of(run: ModelRun) -> Material:
    if not storage.exists(name := report_file(run, "clips.npz")):
        raise ConflictError("This run's clips have not been cut yet.")
    return Material.from_bytes(storage.read(name))


def execute_model_run(*, run: ModelRun, progress: Progress, scores: str = "") -> None:
    """`scores` is an uploaded table among the run's files."""

    if not storage.exists(name := report_file(run, "clips.npz")):
        storage.save(name, Gatherer(run, stage(progress, 0, 0.1)).gather().to_bytes())
    material = material_of(run)
    if scores:
        answers = read_scores(storage.read(report_file(run, scores)), "The scores", material)
    elif run.model == catalogue.UPLOADED:
        return
    else:
        answers = _ask(run, material, stage(progress, 0.1, 0.85))
    result = findings.findings(material, answers, run.options["top_k"])
    result["searches"] = []
    if run.options["searches"] and answers.judge:
        result["searches"] = search_as_crowd(
            run=run, material=material, judge=answers.judge, progress=stage(progress, 0.85, 1)
        )
    _save_pictures(run, material, result)
    finish_report(report=run, result=result, charts=charts(result, run.title))


def _ask(run: ModelRun, material: Material, progress: Progress) -> Answers:
    def downloading(done: int, total: int) -> None:
        progress(0, f"Downloading the model: {done >> 20:,} of {total >> 20:,} MB")

    progress(0, "Loading the model")
    if not catalogue.entry_for(run.model).learns:
        return ask_namer(catalogue.load_namer(run.model, downloading), material, progress)
    if not any(clip.fold for clip in material.clips):
        positives, negatives = (
            len({clip.group for clip in material.clips if clip.role == role})
            for role in ("positive", "negative")
        )
        raise ConflictError(
            f"Training needs positives of {material.target} from two source videos, and negatives "
            f"from two videos that show something else. This run has {positives} and {negatives}."
        )
    steps = max(2, *(len(clip.frames) for clip in material.clips if clip.role == "positive"))
    learner = catalogue.load_learner(run.model, steps, downloading)
    return train_learner(learner, material, run.options["seed"], progress)


def _save_pictures(run: ModelRun, material: Material, result: dict[str, Any]) -> None:
    shown = {row["clip"] for row in (result["naming"] or {}).get("families", [])}
    shown |= {row["clip"] for row in (result["detection"] or {}).get("hard_negatives", [])}
    for clip in material.clips:
        if clip.id in shown:
            storage.save(report_file(run, f"{clip.id}.gif"), to_gif(enlarge(clip.frames)))


def upload_scores(*, run: ModelRun, user: User, data: bytes, filename: str) -> None:
    """A table with a fault is refused here, and the run goes on waiting for a better one."""
    if run.model != catalogue.UPLOADED or run.active or run.result is not None:
        raise ConflictError("This run is not waiting for scores.")
    read_scores(data, filename, material_of(run))
    storage.save(report_file(run, name := f"scores-{uuid.uuid4().hex}.csv"), data)
    title = f"Score {run.title}"
    start_report(report=run, kind="comparisons.model_run", title=title, user=user, scores=name)


def usual_words(run: ModelRun) -> dict[str, list[str]]:
    """The words by which the run's study grades its action, if people have been asked about it."""
    key = folded(run.options["action"])
    searches = Search.objects.filter(study=run.study_id or 0, action_type__key=key, rubric__part="")
    return searches.values_list("rubric__words", flat=True).first() or {}


@transaction.atomic
def send_hard_negatives(*, run: ModelRun, words: dict[str, Any] | None, panel: int) -> Search:
    """As a list in the run's study; or in a new one, if that is closed. A repeat changes nothing.

    An answer that matches the action's words is a person making the model's mistake.
    """
    run = ModelRun.objects.select_for_update().get(pk=run.pk)
    if run.hard_list:
        return run.hard_list
    if not (detection := (run.result or {}).get("detection")):
        raise ConflictError("This run has no hard negatives.")
    name, study = f"Hard negatives of {run.title}"[:200], run.study
    if study is None or study.status == Study.Status.CLOSED:
        study = create_study(project=run.project, name=name)
    clips = {clip.id: clip.frames for clip in material_of(run).clips}
    run.hard_list = create_list(
        study=study,
        name=name,
        action_type=run.options["action"],
        words=words or usual_words(run),
        clips=[(row["clip"], clips[row["clip"]]) for row in detection["hard_negatives"]],
        panel=panel,
    )
    run.save(update_fields=["hard_list"])
    return run.hard_list
