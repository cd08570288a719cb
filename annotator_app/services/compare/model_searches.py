"""A model as the crowd: the paper's search, from the very roots that people started from."""

from typing import Any

from django.db.models import F

from annotator_app import storage
from annotator_app.core.nets.catalogue import entry_for
from annotator_app.core.nets.clips import Clip, Material
from annotator_app.core.nets.experiment import Judge
from annotator_app.core.reduction import enlarge, to_gif
from annotator_app.models.comparisons import ModelRun
from annotator_app.models.searches import Search
from annotator_app.models.studies import Study
from annotator_app.selectors.nodes import node_frames, rated_nodes
from annotator_app.selectors.reports import report_file
from annotator_app.services.jobs import Progress
from annotator_app.services.studies.nodes import add_node, record_model_answers
from annotator_app.services.studies.planning import advance_search
from annotator_app.services.studies.searches import new_search
from annotator_app.services.studies.studies import create_study

PANEL = 100  # A score of 0.62 is entered as 62 right answers of 100.
SAME_AS_PEOPLE = (
    *("name", "video_id", "video_frames", "x", "y", "extent", "side", "threshold", "crop_rule"),
    *("exact_scale", "display_px", "rate_hz", "greyscale"),
)


def search_as_crowd(
    *, run: ModelRun, material: Material, judge: Judge, progress: Progress
) -> list[dict[str, Any]]:
    """Each run's searches get a study of their own, so that no two crowds are ever pooled."""
    if run.crowd_study:  # From an attempt that was cut short.
        run.crowd_study.delete()
    name = f"{run.title} as the crowd"[:200]
    study = create_study(project=run.project, name=name, status=Study.Status.CLOSED)
    run.crowd_study = study
    run.save(update_fields=["crowd_study"])
    originals = Search.objects.select_related("action_type").in_bulk(material.roots.values())
    knows_all = not entry_for(run.model).learns
    roots = [
        clip
        for clip in material.clips
        if material.roots.get(clip.id) in originals and (knows_all or clip.asked == material.target)
    ]
    pairs = []
    for done, root in enumerate(roots):
        original = originals[material.roots[root.id]]
        search = _copy(original, study, root)
        while nodes := list(search.nodes.filter(taken__lt=F("quota")).select_related("clip")):
            side = min(node.side for node in nodes)
            share = (done + 1 - side / search.side) / len(roots)
            progress(share, f"Searching {root.label}: down to {side} px")
            scores = judge(root, [node_frames(node) for node in nodes])
            for node, score in zip(nodes, scores, strict=True):
                right = round(PANEL * float(score))
                record_model_answers(node=node, right=right, wrong=PANEL - right)
            advance_search(search.pk)
        found = {"people": _found(run, original), "model": _found(run, search)}
        pairs.append({"name": original.name, **found})
    return pairs


def _copy(original: Search, study: Study, root: Clip) -> Search:
    search = new_search(
        study=study,
        action_type=original.action_type.name,
        words=None,
        crowd=Search.Crowd.MODEL,
        status=Search.Status.RUNNING,
        strategy="paper",
        panel=PANEL,
        **{name: getattr(original, name) for name in SAME_AS_PEOPLE},
    )
    add_node(search=search, frames=root.frames, stimulus=search.root)
    advance_search(search.pk)
    return search


def _found(run: ModelRun, search: Search) -> dict[str, Any]:
    """The search's smallest result or, with an empty `kind`, its root."""
    rows = rated_nodes([search], search.nodes.all())
    results = [row for row in rows if row["result"] and row["confirmation"] != "refuted"]
    row = min(results, key=lambda r: r["side"] ** 2 * len(r["frames"]), default=rows[0])
    clip = f"node-{row['id']}"
    frames = node_frames(search.nodes.get(pk=row["id"]))
    storage.save(report_file(run, f"{clip}.gif"), to_gif(enlarge(frames), search.rate_hz))
    about = {name: row[name] for name in ("search", "side", "rate", "exploratory")}
    return about | {"clip": clip, "frames": len(frames), "kind": row["result"] if results else ""}
