"""Gather what a model run shows its model: a study's families, positives and negatives."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from django.db.models import QuerySet

from annotator_app import storage
from annotator_app.core.errors import ConflictError
from annotator_app.core.formats.sources import open_source
from annotator_app.core.grading.text import folded
from annotator_app.core.nets.classes import UCF101, class_of, in_words, with_actions
from annotator_app.core.nets.clips import (
    Clip,
    Material,
    assign_folds,
    cut_like,
    named_group,
    read_examples,
)
from annotator_app.core.reduction import cut_root
from annotator_app.models.annotations import VideoLabel
from annotator_app.models.comparisons import ModelRun
from annotator_app.models.projects import Project
from annotator_app.models.searches import Node, Search
from annotator_app.models.studies import Study
from annotator_app.models.videos import Video, VideoStatus
from annotator_app.selectors.frames import open_video_reader
from annotator_app.selectors.nodes import node_frames
from annotator_app.selectors.reports import report_file
from annotator_app.selectors.results import Found, Results

FULL_FRAMES, FULL_SIDE = 16, 224
MOST_SOURCES = 500  # Videos that negatives are cut from.
WINDOW, PICTURES, HEIGHT = 100, 20, 240  # Of each: 20 pictures within 100 frames, at most so high.


def studies_with_families(project: Project) -> QuerySet[Study]:
    """Those with a search by people or a published family, newest first."""
    searches = Search.objects.filter(kind=Search.Kind.REDUCTION).exclude(crowd=Search.Crowd.MODEL)
    return Study.objects.filter(project=project, pk__in=searches.values("study")).order_by("-pk")


def group_of(video: Video) -> str:
    return named_group(video.name) or video.footage[:16]


class Gatherer:
    def __init__(self, run: ModelRun, progress: Callable[[float, str], None]) -> None:
        if run.study is None:
            raise ConflictError("The study no longer exists.")
        self.run, self.progress, self.results = run, progress, Results(run.study)
        ready = run.project.videos.filter(status=VideoStatus.READY).order_by("pk")
        self.videos = {video.pk: video for video in ready}
        self.by_name = {video.name: video for video in self.videos.values()}
        self.action = run.options["action"]
        actions = {self.action, *(search.action_type.name for search in self.results.reductions)}
        classes = with_actions(run.options["classes"] or UCF101, actions)
        self.asked = {action: class_of(action, classes) or action for action in actions}
        self.material = Material(classes, self.asked[self.action])
        self.clips: dict[str, Clip] = {}

    def gather(self) -> Material:
        self.progress(0, "Reading the study's stimuli")
        sources = {search.pk: self._add_root(search) for search in self.results.reductions}
        for found in self.results.found:
            if not found.left_out and found.node["rate"] is not None:
                self._add_family(found, *sources[found.search.pk])
        if self.run.options["negatives"]:
            self._add_examples("positives", "positive")
            self._add_examples("supplied", "supplied")
            for clip in list(self._negatives()):
                self.clips[clip.id] = clip
        if not self.clips:
            raise ConflictError("The study's searches have no stimuli yet.")
        self.material.clips = list(self.clips.values())
        assign_folds(self.material.clips)
        return self.material

    def _add(self, clip_id: str, *fields: Any) -> str:
        self.clips.setdefault(clip_id, Clip(clip_id, *fields))
        return clip_id

    def _source(self, name: str) -> tuple[Video | None, str]:
        """The video whose name a picture's name starts with, up to a separator, and its group."""
        ends = [n for n in range(len(name), 0, -1) if not name[n : n + 1].isalnum()]
        video = next((self.by_name[name[:n]] for n in ends if name[:n] in self.by_name), None)
        return video, named_group(name) or (group_of(video) if video else name)

    def _add_root(self, search: Search) -> tuple[Video | None, str]:
        root = search.nodes.filter(key=search.root.key).select_related("clip").first()
        video = self.videos.get(search.video_id or 0)
        if video:
            group = group_of(video)
        elif root and search.crowd == Search.Crowd.PUBLISHED:
            video, group = self._source(root.label)
        else:
            group = f"search-{search.pk}"
        if root:
            about = self.asked[search.action_type.name], group, search.name
            clip_id = self._add(f"root-{search.pk}", "root", *about, node_frames(root))
            self.material.roots[clip_id] = search.pk
        return video, group

    def _add_family(self, found: Found, video: Video | None, group: str) -> None:
        """The minimal videos of the run's action are positives too."""
        search, asked = found.search, self.asked[found.search.action_type.name]
        about = asked, group, search.name
        rated = {role: found.family.members[role] for role in ("minimal", "spatial", "temporal")}
        ids = [measure.node for measures in rated.values() for measure in measures]
        nodes = Node.objects.select_related("clip").in_bulk(ids)
        members = {
            role: [
                (self._add(f"node-{pk}", "stimulus", *about, node_frames(nodes[pk])), rate, mark)
                for pk, rate, mark in measures
            ]
            for role, measures in rated.items()
        }
        if asked == self.material.target and self.run.options["negatives"]:
            minimal = nodes[found.node["id"]]
            self._add(f"positive-node-{minimal.pk}", "positive", *about, node_frames(minimal))
        full = video and self._add(f"full-{search.pk}", "full", *about, _whole(video))
        self.material.families.append(
            {"search": search.pk, "name": search.name, "full": full, "members": members}
        )

    def _add_examples(self, upload: str, role: str) -> None:
        if upload not in self.run.options["uploads"]:
            return
        path = storage.local_path(report_file(self.run, f"{upload}.zip"))
        with open_source([path], [f"{upload}.zip"]) as source:
            for number, (name, side, frames) in enumerate(read_examples(source), 1):
                about = self.material.target, self._source(name)[1], name
                self._add(f"{role}-{number}", role, *about, frames, side * (role == "positive"))

    def _negatives(self) -> Iterator[Clip]:
        """Evenly from other videos, each clip in the style of one of the positives."""
        styles = [clip.frames for clip in self.clips.values() if clip.role == "positive"]
        rng, wanted = np.random.default_rng(self.run.options["seed"]), self.run.options["negatives"]
        others = self._other_videos() if styles else []
        others = [others[n] for n in rng.permutation(len(others))[: min(MOST_SOURCES, wanted)]]
        for index, video in enumerate(others):
            self.progress(index / len(others), f"Cutting negatives from {video.name}")
            pictures = _pictures(video, rng)
            about = self.material.target, group_of(video), video.name
            for number in range(index, wanted, len(others)):
                frames = cut_like(styles[rng.integers(len(styles))], pictures, rng)
                yield Clip(f"negative-{number + 1}", "negative", *about, frames)

    def _other_videos(self) -> list[Video]:
        """One video for each file, less the groups that show the action by any sign of it."""
        target, action = self.material.target, in_words(self.action)
        labels = VideoLabel.objects.filter(video__project=self.run.project)
        same = [
            name
            for name in labels.values_list("action", flat=True).distinct()
            if folded(name) == folded(action)
        ]
        labelled = set(labels.filter(action__in=same).values_list("video", flat=True))
        shown = {c.group for c in self.clips.values() if c.asked == target and c.role != "supplied"}
        shown |= {
            group_of(video)
            for video in self.videos.values()
            if video.pk in labelled or f" {action}" in f" {in_words(video.name)}"
        }
        return list(
            {v.sha256: v for v in self.videos.values() if group_of(v) not in shown}.values()
        )


def _whole(video: Video) -> np.ndarray:
    """Evenly spaced frames of the largest square in the middle, in colour."""
    numbers = ((np.arange(FULL_FRAMES) + 0.5) * video.frame_count / FULL_FRAMES).astype(int)
    with open_video_reader(video) as reader:
        pictures = list(reader.pick(numbers.tolist()))
    return cut_root(pictures, *video.middle_square, FULL_SIDE, grey=False)


def _pictures(video: Video, rng: np.random.Generator) -> list[np.ndarray]:
    size = video.scaled_size(HEIGHT / min(video.width, video.height))
    length = min(WINDOW, video.frame_count)
    start = int(rng.integers(video.frame_count - length + 1))
    with open_video_reader(video) as reader:
        return list(reader.frames(start, start + length, max(length // PICTURES, 1), size))
