"""A baseline run's output by video, under today's names, ready to be compared."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from annotator_app.core.comparison.marks import Cells, Opinion, count_cells, names_by_task
from annotator_app.core.segmentation.classes import TASKS, Classes
from annotator_app.models.baselines import BaselineRun, Use
from annotator_app.selectors.baselines import label_maps, names_today, results_of


class RunScores:
    def __init__(self, run: BaselineRun) -> None:
        self.run, self.results = run, results_of(run)
        self.videos = {row.video_id: row for row in run.videos.filter(use=Use.TEST)}
        self._places = {pk: n for n, pk in enumerate(self.results.videos.tolist())}
        renamed = [
            (names_by_task((old.actor, old.action)), names_by_task(new))
            for old, new in names_today(run).items()
        ]
        self._names = {}  # For each task, its classes in the run's order.
        for task in TASKS:
            today = {old[task]: new[task] for old, new in renamed}
            self._names[task] = [today.get(name, name) for name in self.results.classes.names(task)]

    def cells(self, video_id: int, model: str) -> dict[str, Cells]:
        """As the run counted them, against the labels that it recorded."""
        found: dict[str, Cells] = {task: Counter() for task in TASKS}
        place = self._places[video_id]
        for task, names in self._names.items():
            cells = self.results.cells(model, task)  # In the order of their videos.
            own = cells[bisect_left(cells[:, 0], place) : bisect_right(cells[:, 0], place)]
            for _, true, given, pixels in own.tolist():
                found[task][names[true], names[given]] += pixels
        return found

    def recount(
        self,
        video_id: int,
        model: str,
        frames: Sequence[int],
        truths: Iterable[np.ndarray],
        true: Classes,
    ) -> dict[str, Cells]:
        """From the label maps, for other frames or labels than those that the run counted."""
        maps = label_maps(self.run, self.videos[video_id], model)
        return count_cells(truths, true, maps.predictions(frames), maps.classes, self._names)

    def opinion(self, video_id: int, model: str) -> Opinion:
        """Classes that have since become one take the higher of their scores."""
        place, results = self._places[video_id], self.results
        named, opinion = results.arrays[f"single/{model}"][place], Opinion({}, {})
        for task, names in self._names.items():
            opinion.primary[task] = names[results.classes.of_prediction(named, task)]
            scores = results.multi_label(model, task)[1][place].tolist()
            lowest_first = sorted(zip(scores, names[1:-1], strict=True))
            opinion.scores[task] = {name: score for score, name in lowest_first}
        return opinion
