"""Everything that has labelled a video, and its pair ids on any frame, for side-by-side views."""

import numpy as np

from annotator_app.core.comparison.marks import painted
from annotator_app.core.comparison.simulated import HABITS, simulated_work
from annotator_app.core.segmentation.catalogue import LONG_MODELS, MODELS
from annotator_app.core.segmentation.features.sampling import working_size
from annotator_app.core.taxonomy import Taxonomy
from annotator_app.models.annotations import AuthorKind, Status
from annotator_app.models.baselines import RunVideo, Use
from annotator_app.models.videos import Video
from annotator_app.selectors.annotations import labelling_of
from annotator_app.selectors.baselines import label_maps
from annotator_app.selectors.references import FINISHED


def _segmented(video: Video) -> list[RunVideo]:
    rows = RunVideo.objects.filter(video=video, use__in=[Use.TEST, Use.UNSCORED])
    return list(rows.exclude(run__finished_at=None).select_related("run").order_by("-run"))


def sources_of(video: Video) -> dict[str, str]:
    """Titles, by the names that `overlay_ids` takes."""
    found = {}
    for a in video.annotations.filter(status__in=[*FINISHED, Status.PREDICTION]).order_by(
        "status", "pk"
    ):
        about = "outside model" if a.author_kind == AuthorKind.MODEL else a.status
        found[f"annotation-{a.pk}"] = f"{a.author_name} ({about})"
    if video.annotations.filter(status=Status.ACCEPTED).exists():
        found |= {f"simulated-{n + 1}": f"Simulated annotator {n + 1}" for n in range(len(HABITS))}
    for row in _segmented(video):
        for model in LONG_MODELS if row.long else MODELS:
            found[f"run-{row.run_id}-{model}"] = f"{MODELS[model].title} (run {row.run_id})"
    return found


def overlay_ids(video: Video, source: str, frame: int) -> tuple[np.ndarray, Taxonomy]:
    """`source` is one of `sources_of(video)`. The ids are those of the taxonomy given with them."""
    kind, number, *model = source.split("-")
    if kind == "run":
        [row] = (row for row in _segmented(video) if row.run_id == int(number))
        size, taxonomy = working_size(video.width, video.height), row.run.taxonomy
        return next(label_maps(row.run, row, *model).pair_ids([frame], taxonomy, size)), taxonomy
    taxonomy = video.project.taxonomy
    if kind == "annotation":
        labelling = labelling_of(video.annotations.get(pk=number))
    else:
        reference = labelling_of(video.annotations.get(status=Status.ACCEPTED))
        labelling = simulated_work(reference, taxonomy, int(number), video.pk, [frame])
    return painted(labelling, frame, taxonomy, video), taxonomy
