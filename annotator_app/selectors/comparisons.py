"""Score baseline runs, outside models and people, one video at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from annotator_app.core.batching import batched
from annotator_app.core.comparison import marks
from annotator_app.core.comparison.marks import Marks
from annotator_app.core.comparison.simulated import simulated_work
from annotator_app.core.comparison.tables import Row, summarise
from annotator_app.core.labels import Labelling
from annotator_app.core.segmentation import catalogue
from annotator_app.core.segmentation.dataset import Settings
from annotator_app.core.segmentation.results import SCORED_LONG_MODELS, SCORED_MODELS
from annotator_app.models.annotations import Annotation, AuthorKind, Status
from annotator_app.models.baselines import RunVideo, drafted_from_a_run
from annotator_app.models.comparisons import Comparison
from annotator_app.models.videos import Split
from annotator_app.selectors.annotations import accepted_in, labellings
from annotator_app.selectors.references import FINISHED, VideoWork
from annotator_app.selectors.run_scores import RunScores

LEFT_OUT = {
    "drafted": "were drafted from a model's output, and are not used to score that model",
    "alone": "have a person's work but no reference that is free of it",
    "frames": "have a person's work that is not complete on the frames scored",
    "changed": "are long and have been relabelled since a run, which is not scored on them",
}


class Reference:
    """A labelling to score against, on a video's shared frames."""

    def __init__(self, work: VideoWork, annotations: Sequence[Annotation], long: bool) -> None:
        self.work, self.long, self.labelling = work, long, work.merged(annotations)
        self.name = f"annotation-{annotations[0].pk}"
        video, self.classes = work.video, marks.classes_of(work.taxonomy)
        chosen = annotations[0] is work.accepted and video.primary_actor
        primary = (video.primary_actor, video.primary_action) if chosen else None
        self.truth = marks.opinion_of(self.labelling, work.taxonomy, video.frame_count, primary)

    def new_marks(self, source: str, **found: Any) -> Marks:
        return Marks(self.work.video.pk, source, self.name, self.work.frames, **found)

    def _numbers(self, labelling: Labelling) -> Iterator[np.ndarray]:
        return marks.pair_numbers(labelling, self.work.frames, self.work.taxonomy, self.work.video)

    def maps(self) -> Iterator[np.ndarray]:
        return self._numbers(self.labelling)

    def mark(self, source: str, labelling: Labelling, outlined: bool) -> Marks:
        taxonomy, video = self.work.taxonomy, self.work.video
        if self.long:
            coverages = marks.track_coverages(self.labelling, labelling, taxonomy, video)
            return self.new_marks(source, coverages=coverages)
        opinion = marks.opinion_of(labelling, taxonomy, video.frame_count)
        found = self.new_marks(source, truth=self.truth, opinion=opinion)
        if outlined and self.work.frames:
            found.cells = marks.count_cells(self.maps(), self.classes, self._numbers(labelling))
        return found


class Scorer:
    def __init__(self, comparison: Comparison) -> None:
        self.project, self.options = comparison.project, comparison.options
        runs = self.project.baseline_runs.filter(pk__in=self.options["runs"]).order_by("pk")
        self.runs = [RunScores(run) for run in runs]
        self.rows: dict[object, Row] = {}
        self.left_out: dict[str, set[int]] = defaultdict(set)

    def score(self, progress: Callable[[float, str], None]) -> dict[str, Any]:
        ids, names = self._video_ids(), {}
        for done, work in enumerate(self._works(ids)):
            progress(0.9 * done / len(ids), f"Scoring {work.video.name}")
            self._score_video(work)
            names[work.video.pk] = work.video.name
        result = summarise(
            list(self.rows.values()),
            lambda share: progress(0.9 + 0.1 * share, "Drawing the bootstrap's samples"),
        )
        for entry in result["gallery"]:
            entry["name"] = names[entry["video"]]
        left_out = {LEFT_OUT[why]: len(videos) for why, videos in self.left_out.items()}
        return result | {"videos": len(names), "left_out": left_out}

    def _video_ids(self) -> list[int]:
        """The runs' test videos; or else the test split; or else every labelled video."""
        splits = dict(accepted_in(self.project).values_list("video", "video__split"))
        test = {pk for run in self.runs for pk in run.videos}
        test = test or {pk for pk, split in splits.items() if split == Split.TEST}
        return [pk for pk in splits if pk in test or not test or self.options["every_video"]]

    def _works(self, video_ids: list[int]) -> Iterator[VideoWork]:
        taxonomy = self.project.taxonomy
        for batch in batched(video_ids, 20):
            by_video = defaultdict(list)
            for annotation in Annotation.with_binned.filter(video__in=batch):
                by_video[annotation.video_id].append(annotation)
            usable = Annotation.objects.filter(
                video__in=batch, status__in=[*FINISHED, Status.PREDICTION]
            )
            read = dict(labellings(usable, batch=200))
            for annotation in [a for a in read if a.status == Status.ACCEPTED]:
                own = by_video[annotation.video_id]
                yield VideoWork(annotation.video, taxonomy, own, read.__getitem__)

    def _add(self, key: object, found: Marks, *row: Any) -> None:
        self.rows.setdefault(key, Row(*row)).marks.append(found)

    def _score_video(self, work: VideoWork) -> None:
        video = work.video
        tested = [(run, run.videos[video.pk]) for run in self.runs if video.pk in run.videos]
        long = tested[0][1].long if tested else video.frame_count > Settings().long_frames
        accepted = Reference(work, [work.accepted], long)
        for run, row in tested:
            if drafted_from_a_run(work.accepted):
                self.left_out["drafted"].add(video.pk)
            else:
                self._score_run(run, row, accepted)
        for prediction in work.predictions:
            if work.independent(prediction, work.accepted):
                labelling, name = work.read(prediction), prediction.author_name
                outlined = any(t.outlines for t in labelling.tracks) or not labelling.tracks
                found = accepted.mark(f"annotation-{prediction.pk}", labelling, outlined)
                self._add(("outside", name), found, name, "outside")
            else:
                self.left_out["drafted"].add(video.pk)
        for own in work.people:
            self._score_person(own, accepted)
        for number in range(1, self.options["simulated"] + 1):
            frames = range(video.frame_count) if long else work.frames or [video.frame_count // 2]
            labelling = simulated_work(accepted.labelling, work.taxonomy, number, video.pk, frames)
            found = accepted.mark(f"simulated-{number}", labelling, outlined=True)
            self._add(found.source, found, f"Simulated annotator {number}", "simulated")

    def _score_person(self, own: Annotation, accepted: Reference) -> None:
        work = accepted.work
        if not (others := work.references_for(own)):
            self.left_out["alone"].add(work.video.pk)
            return
        reference = (
            accepted if others == [work.accepted] else Reference(work, others, accepted.long)
        )
        both = {*work.complete(own)} & {*reference.labelling.complete_frames(work.taxonomy)}
        if not (outlined := both >= {*work.frames}) and not accepted.long:
            self.left_out["frames"].add(work.video.pk)
        found = reference.mark(f"annotation-{own.pk}", work.read(own), outlined)
        if own.author_kind == AuthorKind.CROWD:
            self._add("crowd", found, "The crowd's workers", "crowd")
        else:
            self._add(
                ("person", own.author_id or own.author_name), found, own.author_name, "person"
            )

    def _score_run(self, run: RunScores, row: RunVideo, reference: Reference) -> None:
        work, pk = reference.work, row.video_id
        suffix = f" (run {run.run.pk})" * (len(self.runs) > 1)
        same = (row.annotation_id, row.annotation_version) == (
            work.accepted.pk,
            work.accepted.version,
        )

        def add(model: str, **found: Any) -> None:
            title = catalogue.MODELS[model].title if model in catalogue.MODELS else "All background"
            main = model.endswith(".full") or "." not in model
            about = title + suffix, "run", main, model == catalogue.main_model(long=False)
            self._add(
                (run, model), reference.new_marks(f"run-{run.run.pk}-{model}", **found), *about
            )

        if row.long:
            if not same:
                self.left_out["changed"].add(pk)
            for model in SCORED_LONG_MODELS if same else ():
                if not model.endswith(".unary"):
                    add(
                        model,
                        coverages=run.results.coverages(model)[run.results.track_videos == pk],
                    )
            return
        for model, title in catalogue.RECOGNISERS.items():
            found = reference.new_marks("", truth=reference.truth, opinion=run.opinion(pk, model))
            self._add((run, "video", model), found, title + suffix, "run")
        counted = same and len(work.frames) == row.clip.complete_frames
        for model in SCORED_MODELS if work.frames else ():
            if counted:
                cells = run.cells(pk, model)
            elif model == catalogue.ALL_BACKGROUND:
                cells = reference.mark("", Labelling(), outlined=True).cells
            else:
                cells = run.recount(pk, model, work.frames, reference.maps(), reference.classes)
            add(model, cells=cells)
