"""A whole run: describe the videos, train, segment and score.

Each piece of work is saved as it is finished and skipped if it is found, so calling `run` again
resumes it, and gives the same results as if it had never stopped.
"""

import json
from contextlib import closing
from dataclasses import asdict

import numpy as np

from annotator_app.core.segmentation import recognition, results
from annotator_app.core.segmentation.classes import TASKS, Classes
from annotator_app.core.segmentation.dataset import Plan, Source
from annotator_app.core.segmentation.extraction import Extractor, missing_chunks
from annotator_app.core.segmentation.inference import Segmenter
from annotator_app.core.segmentation.results import SCORED_LONG_MODELS, SCORED_MODELS, Results
from annotator_app.core.segmentation.stores import (
    FeatureCache,
    Store,
    load_arrays,
    save_arrays,
    windows,
)
from annotator_app.core.segmentation.training import Trained, Trainer, all_classes
from annotator_app.core.segmentation.workers import Progress, working

TRAINED = "trained.npz"


def run(
    plan: Plan,
    source: Source,
    features: Store,
    output: Store,
    progress: Progress = lambda done, message: None,
    cores: int | None = None,
) -> Results:
    """`features` is shared between runs, and `output` is this run's own."""
    plan.check()
    cache = FeatureCache(features, plan.settings.sampling.key)
    missing = missing_chunks(plan.used, cache)
    # Rough costs, in frames described, to pace the progress bar.
    costs = np.array(
        [
            sum(len(frames) for _, _, frames in missing),
            min(sum(clip.frame_count for clip in [*plan.train, *plan.validation]), 6_000),
            sum(clip.frame_count for clip in plan.outputs) / 4,
        ]
    )
    describing, training, segmenting = (costs / costs.sum()).tolist()

    extractor = Extractor(source, cache, plan.settings.sampling)
    with closing(extractor), working(cores, progress) as workers:
        workers.stage(describing, "Finding supervoxels and their features")
        extractor.run(missing, workers)
        if output.exists(TRAINED):
            workers.stage(training, "Loading the trained models")
        else:
            trainer = Trainer(plan, source, cache, workers)
            save_arrays(output, TRAINED, trainer.train(training).to_arrays())
        trained = Trained.from_arrays(load_arrays(output, TRAINED))
        classes = all_classes(trained.classes, plan)

        workers.stage(segmenting, "Segmenting")
        segmenter = Segmenter(plan, source, cache, output, trained, classes)
        tasks = [window for clip in plan.outputs for window in windows(clip, plan.is_long(clip))]
        counts: dict[int, np.ndarray] = {}
        for window, found in zip(tasks, workers.each(segmenter.counts, tasks), strict=True):
            counts[window.clip.id] = counts.get(window.clip.id, 0) + found

    save_arrays(output, results.FILE, _collect(plan, trained, classes, counts))
    return Results.load(output)


def _collect(
    plan: Plan, trained: Trained, classes: Classes, counts: dict[int, np.ndarray]
) -> dict[str, object]:
    """The arrays that `Results` reads."""
    short = [clip for clip in plan.test if not plan.is_long(clip)]
    cells = [np.empty((0, 5), np.int64)]
    for row, clip in enumerate(short):
        task, model, *rest = counts[clip.id].T
        cells.append(np.column_stack([task * len(SCORED_MODELS) + model, 0 * task + row, *rest]))
    tracks = [np.empty((2 + len(SCORED_LONG_MODELS), 0), np.int64)]
    for clip in filter(plan.is_long, plan.test):
        boxed = counts[clip.id][:, counts[clip.id][0] > 0]
        tracks.append(np.vstack([np.full(boxed.shape[1], clip.id), boxed]))

    notes = {
        "pairs": classes.pairs,
        "known": len(trained.classes.pairs),
        "tested": sorted({classes.number(pair) for clip in plan.test for pair in clip.pairs}),
        "frames": sum(clip.complete_frames for clip in short),
        "validation": len(plan.validation),
        "parameters": trained.parameters,
        "choices": trained.choices,
    }
    every_cell = np.vstack(cells)
    arrays: dict[str, object] = {
        "notes": json.dumps(notes, default=asdict),
        "videos": np.array([clip.id for clip in short], np.int64),
        "cells": every_cell[np.argsort(every_cell[:, 0], kind="stable")],
        "tracks": np.hstack(tracks),
        "primary": np.array([classes.number(c.primary) if c.primary else 0 for c in short], int),
    }
    shown = recognition.presence(short, classes, single=False)
    arrays |= {f"relevant/{t}": shown[t] & recognition.dominant(classes, t) for t in TASKS}
    scored = np.isin([clip.id for clip in plan.outputs], [clip.id for clip in short])
    for name, rows in trained.video_level.items():
        arrays[name] = kept = rows[scored]
        if name.startswith("multi/"):  # Ranked last and never relevant, a video counts for nothing.
            kept[[clip.partial for clip in short]] = -np.inf
    return arrays
