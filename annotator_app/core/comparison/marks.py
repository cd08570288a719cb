"""How one labelling or model did on one video. Classes go by name, so any two runs compare."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from annotator_app.core import metrics
from annotator_app.core.labels import Labelling
from annotator_app.core.labels.checks import Extent
from annotator_app.core.segmentation.classes import TASKS, Classes
from annotator_app.core.segmentation.dataset import label_facts
from annotator_app.core.segmentation.truth import actor_action_tracks
from annotator_app.core.taxonomy import NONE, Taxonomy

Names = tuple[str, str]
Cells = Counter[Names]  # Pixels by their true and their given class.


@dataclass
class Opinion:
    """What a whole video shows. For each task: its main class, and a score for each class."""

    primary: dict[str, str]
    scores: dict[str, dict[str, float]]


@dataclass(eq=False)
class Marks:
    video: int
    source: str  # What was scored, and against what, as the player names them.
    reference: str
    frames: Sequence[int] = ()
    cells: dict[str, Cells] = field(default_factory=dict)  # By task.
    truth: Opinion | None = None
    opinion: Opinion | None = None
    coverages: Sequence[float] = ()  # R(L, T) of each of the reference's tracks.


def names_by_task(pair: Names) -> dict[str, str]:
    return dict(zip(TASKS, (*pair, "-".join(pair)), strict=True))


def opinion_of(
    labelling: Labelling, taxonomy: Taxonomy, frame_count: int, primary: Names | None = None
) -> Opinion:
    """As in table I, `none` is no video's action. A video that is partly labelled has no scores."""
    facts = label_facts(labelling, taxonomy, frame_count)
    acting = [pair for pair in facts["pairs"] if pair[1] != NONE]
    primary = primary or next(iter(acting), None)
    scores = {
        task: {names_by_task(p)[task]: 1.0 for p in (facts["pairs"] if task == "actor" else acting)}
        for task in TASKS
    }
    return Opinion(names_by_task(primary) if primary else {}, {} if facts["partial"] else scores)


def classes_of(taxonomy: Taxonomy) -> Classes:
    return Classes(tuple((pair.actor, pair.action) for pair in taxonomy.pairs))


def pair_numbers(
    labelling: Labelling, frames: Iterable[int], taxonomy: Taxonomy, video: Extent
) -> Iterator[np.ndarray]:
    """Each frame's pixels, as numbers of `classes_of(taxonomy)`."""
    numbers = np.zeros(max(taxonomy.by_id) + 1, np.uint16)
    numbers[[pair.id for pair in taxonomy.pairs]] = np.arange(1, len(taxonomy.pairs) + 1)
    return (numbers[labelling.label_map(n, taxonomy, video.width, video.height)] for n in frames)


def count_cells(
    truths: Iterable[np.ndarray],
    true: Classes,
    maps: Iterable[np.ndarray],
    given: Classes | None = None,
    given_names: Mapping[str, list[str]] | None = None,
) -> dict[str, Cells]:
    """`maps` are predictions in a run's `given` classes, or else pair numbers like the truth.

    `given_names` are, for each task, what the run's classes are called now.
    """
    width = len(given.actions) + 1 if given else 1
    span = width * (len(given.actors) + 1) if given else len(true.parts)
    totals = np.zeros(len(true.parts) * span, np.int64)
    for truth, found in zip(truths, maps, strict=True):
        code = found[..., 0] * np.int32(width) + found[..., 1] if given else found
        totals += np.bincount((truth * np.int32(span) + code).ravel(), minlength=len(totals))
    pairs, codes = np.divmod(present := np.flatnonzero(totals), span)
    predictions = np.column_stack(np.divmod(codes, width)) if given else true.parts[codes]
    cells: dict[str, Cells] = {task: Counter() for task in TASKS}
    for task, counter in cells.items():
        rows = np.array(true.names(task))[true.of_pairs(task)[pairs]]
        names = given_names[task] if given_names else true.names(task)
        columns = np.array(names)[(given or true).of_prediction(predictions, task)]
        for row, column, pixels in zip(
            rows.tolist(), columns.tolist(), totals[present].tolist(), strict=True
        ):
            counter[row, column] += pixels
    return cells


def painted(labelling: Labelling, frame: int, taxonomy: Taxonomy, video: Extent) -> np.ndarray:
    """A frame's pair ids, where an actor that has only a box fills it, behind any outline."""
    ids = labelling.label_map(frame, taxonomy, video.width, video.height)
    for track in labelling.tracks:
        pair = taxonomy.pair(track.actor, track.action_at(frame))
        if pair and len(track.boxes) and not track.outline_at(frame):
            for xyxy in track.boxes.at(frame).xyxy:
                box = metrics.box_pixels(ids, xyxy)
                box[box == 0] = pair.id
    return ids


def track_coverages(
    reference: Labelling, labelling: Labelling, taxonomy: Taxonomy, video: Extent
) -> list[float]:
    """`metrics.track_coverage` of each of the reference's tracks, painting each frame once."""
    on_frame = defaultdict(list)
    for number, (track, span) in enumerate(
        actor_action_tracks(reference, taxonomy, video.frame_count)
    ):
        boxes, pair = (
            track.boxes_at(range(span.start, span.end + 1)),
            taxonomy.pair(track.actor, span.action),
        )
        for frame, xyxy in zip(boxes.frames.tolist(), boxes.xyxy, strict=True):
            on_frame[frame].append((number, xyxy, pair.id if pair else 0))
    hits = defaultdict(list)
    for frame, wanted in on_frame.items():
        ids = painted(labelling, frame, taxonomy, video)
        for number, xyxy, label in wanted:
            hits[number].append(metrics.track_coverage([ids], [xyxy], label))
    return [float(np.mean(hits[number])) for number in sorted(hits)]


def shared_frames(reference: Sequence[int], people: Sequence[Sequence[int]]) -> list[int]:
    """The reference's frames that everybody completed, or else that the largest group did."""
    votes = Counter(frame for frames in people for frame in {*frames} & {*reference})
    if not votes:
        return list(reference)
    favourite = min(votes, key=lambda frame: (-votes[frame], frame))
    return sorted({*reference}.intersection(*(frames for frames in people if favourite in frames)))
