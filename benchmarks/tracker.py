"""Key frames that a person must make, with the tracker and with linear interpolation.

In both arms a simulated annotator starts with an empty track and corrects the worst frame, until
no frame on which the actor is seen has a box IoU below 0.7. In the tracker's arm it presses the
tracker's key after each correction, and is given just what the editor would be given.
As in the editor, the tracker uses the model if that is installed and downloaded.
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from annotator_app.core import pretrained
from annotator_app.core.assist.passes import Follow, Passes, flow_follower
from annotator_app.core.assist.shapes import editable
from annotator_app.core.assist.tracker import TRACKER, Tracker
from annotator_app.core.errors import InputError
from annotator_app.core.geometry import box_iou, mask_bounds, mask_iou
from annotator_app.core.labels import Boxes, Outline, Track
from benchmarks.masked_clips import Clip, clips
from benchmarks.report import Report

GOOD = 0.7
GAP = 20


def put(boxes: Boxes, new: Boxes, replaced: np.ndarray) -> Boxes:
    rows = np.concatenate([boxes[~replaced].rows, new.rows])
    return Boxes(np.sort(rows, order="frame"))


def key_frames_needed(truth: Boxes, after_correction: Callable[[Track, int], object]) -> int:
    track, corrections = Track(1, "actor"), 0
    while True:
        shown, scores = track.boxes.at(truth.frames), np.zeros(len(truth))
        drawn = np.isin(truth.frames, shown.frames)
        scores[drawn] = box_iou(shown.xyxy, truth.xyxy[drawn])
        if scores.min() >= GOOD:
            return corrections
        key = truth[np.array([scores.argmin()])]
        track.boxes = put(track.boxes, key, track.boxes.frames == key.frames[0])
        corrections += 1
        after_correction(track, int(key.frames[0]))


def pressing(tracker: Tracker, waits: list[float]) -> Callable[[Track, int], None]:
    def press(track: Track, frame: int) -> None:
        started = time.process_time()
        try:
            result = tracker.track(track, "boxes", frame)
        except InputError:  # no frame is left to track
            return
        waits.append(time.process_time() - started)
        old = np.isin(track.boxes.frames, result.frames) & (track.boxes.source == TRACKER)
        track.boxes = put(track.boxes, result.found.boxes, old)

    return press


def true_boxes(masks: np.ndarray) -> Boxes:
    seen = {n: box for n, box in enumerate(map(mask_bounds, masks)) if box is not None}
    return Boxes.of(list(seen), list(seen.values()))


def outline_overlaps(clip: Clip, masks: np.ndarray, follow: Follow) -> list[float]:
    """Mean mask IoU between true outlines on frames 0 and 20: interpolated, and then tracked."""
    track = Track(1, "actor", outlines=[Outline(n, editable(masks[n])) for n in (0, GAP)])
    pictures = replace(clip.frames(), count=GAP + 1)
    tracker = Tracker(pictures, clip.size, Passes(follow))
    found = tracker.track(track, "polygons", 0).found.outlines
    tracked = replace(track, outlines=sorted(track.outlines + found, key=lambda key: key.frame))
    shown = (arm.outlines_at(range(1, GAP)) for arm in (track, tracked))
    scores = [[mask_iou(o.to_mask(*clip.size), masks[o.frame]) for o in arm] for arm in shown]
    return np.mean(scores, axis=1).tolist()


def model_follower() -> Follow:
    import torch

    from annotator_app.core.assist.model_follower import ModelFollower
    from annotator_app.core.assist.sam import Sam

    torch.set_num_threads(1)
    return partial(ModelFollower, Sam())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["train", "test"], default="test")
    parser.add_argument("--no-model", action="store_true", help="as without the models extra")
    arguments = parser.parse_args()
    with_model = pretrained.is_ready(pretrained.OUTLINER) and not arguments.no_model
    split, follow = arguments.split, model_follower() if with_model else flow_follower
    print(f"The tracker runs {'with' if with_model else 'without'} the model.")
    cv2.setNumThreads(1)
    linear = tracked = 0
    waits: list[float] = []
    overlaps = []
    print(f"{'actor':<24}{'frames':>8}{'linear':>8}{'tracker':>8}")
    for clip in clips(split):
        for name, masks in clip.actors():
            truth = true_boxes(masks)
            without = key_frames_needed(truth, lambda track, frame: None)
            tracker = Tracker(clip.frames(), clip.size, Passes(follow))
            helped = key_frames_needed(truth, pressing(tracker, waits))
            print(f"{name:<24}{len(truth):>8}{without:>8}{helped:>8}", flush=True)
            linear, tracked = linear + without, tracked + helped
            if masks[0].any() and masks[GAP].any():
                overlaps.append(outline_overlaps(clip, masks, follow))
    report = Report()
    report.figure(f"key frames with linear interpolation ({split})", linear)
    report.figure(f"key frames with the tracker ({split})", tracked)
    report.figure("fewer key frames", linear / tracked, "x", at_least=2)
    report.figure("one press of the key, median", float(np.median(waits)), "CPU s")
    report.figure("one press of the key, longest", max(waits), "CPU s")
    for arm, overlap in zip(("interpolated", "tracked"), np.mean(overlaps, axis=0), strict=True):
        report.figure(f"mask IoU between outlines {GAP} frames apart, {arm}", overlap)
    return report.exit_code
