"""A study's results as files: tidy tables, and the stimuli."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import Any

import numpy as np
from django.db.models import QuerySet
from django.utils.text import slugify

from annotator_app.core.batching import batched
from annotator_app.core.formats.archives import zip_chunks
from annotator_app.core.formats.writing import Entry
from annotator_app.core.reduction import to_gif
from annotator_app.core.sheets import from_sheet
from annotator_app.core.spreadsheet import csv_chunks
from annotator_app.core.video import encode_png
from annotator_app.models.searches import NodeClip, Search
from annotator_app.models.studies import Study
from annotator_app.models.visits import Response
from annotator_app.selectors.nodes import rated_nodes
from annotator_app.selectors.results import Row

Progress = Callable[[float], None]

_TRIAL_COLUMNS = {
    "trial": "pk",
    "search": "node__search",
    "search_name": "node__search__name",
    "kind": "node__search__kind",
    "action_type": "node__search__action_type__name",
    "node": "node",
    "copy_of_node": "node__origin",
    "participant": "exposure__participant__pseudonym",
    "position_in_visit": "exposure__turn",
    "object": "object_text",
    "action": "action_text",
    "correct": "phrase__verdict",
    "by_grader": "phrase__by_grader",
    "excluded": "excluded",
    "response_ms": "response_ms",
    "answered_at": "created_at",
}
_PLAYBACK_COLUMNS = ("display_px", "pixel_ratio", "focus_losses", "load_failures")
_NODE_COLUMNS = (
    *("parent", "cut", "depth", "label", "x", "y", "extent", "side", "state", "result"),
    *("probability", "confirmation", "right", "wrong", "ungraded", "rate", "exploratory"),
    "fresh_panel",
)


def trials_csv(study: Study, progress: Progress) -> Iterator[bytes]:
    """One row for each answer, excluded ones too. People appear by pseudonym only."""
    responses = Response.objects.filter(node__search__study=study)
    stored = _read(responses, [*_TRIAL_COLUMNS.values(), "playback"], 2_000, progress)
    rows = (
        (*row, time.isoformat(), *map(playback.get, _PLAYBACK_COLUMNS), _frame_ms(playback))
        for *row, time, playback in stored
    )
    header = [*_TRIAL_COLUMNS, *_PLAYBACK_COLUMNS, "median_frame_ms"]
    return map(str.encode, csv_chunks(header, rows))


def _read(
    rows: QuerySet[Any], columns: Sequence[str], at_once: int, progress: Progress
) -> Iterator[tuple[Any, ...]]:
    """In the order of their ids. No query stays open, or SQLite could not store the progress."""
    ids = np.fromiter(rows.values_list("pk", flat=True).iterator(at_once), np.int64)
    ids.sort()
    for start in range(0, len(ids), at_once):
        progress(start / len(ids))
        some = rows.model.objects.filter(pk__in=ids[start : start + at_once].tolist())
        yield from some.order_by("pk").values_list(*columns)


def _frame_ms(playback: dict[str, Any]) -> float | None:
    times = playback.get("frame_times") or []
    return median(b - a for a, b in pairwise(times)) if times[1:] else None


def nodes_csv(study: Study) -> Iterator[str]:
    """One row for each stimulus. A confirmed node shows its fresh panel, as in the tree."""
    searches = _searches(study)
    header = [
        *("node", "search", "search_name", "kind", "crowd", "action_type", *_NODE_COLUMNS),
        *("rate_low", "rate_high", "frame_count", "video_frames"),
    ]
    rows = (row for some in batched(searches.values(), 20) for row in rated_nodes(some))
    return csv_chunks(header, (_node_cells(searches[row["search"]], row) for row in rows))


def _searches(study: Study) -> dict[int, Search]:
    searches = study.searches.exclude(kind=Search.Kind.CONFIRMATION)
    return searches.select_related("action_type").order_by("pk").in_bulk()


def _node_cells(search: Search, row: Row) -> list[object]:
    has_source = search.video_frames and search.crowd != Search.Crowd.PUBLISHED
    in_video = [search.video_frames[frame] for frame in row["frames"]] if has_source else []
    return [
        *(row["id"], search.pk, search.name, search.kind, search.crowd, search.action_type.name),
        *(round(v, 6) if isinstance(v, float) else v for v in map(row.get, _NODE_COLUMNS)),
        *([round(end, 6) for end in row["interval"]] if row["interval"] else (None, None)),
        len(row["frames"]),
        " ".join(map(str, in_video)),
    ]


def stimuli_zip(study: Study, progress: Progress) -> Iterator[bytes]:
    return zip_chunks(_stimulus_files(study, progress))


def _stimulus_files(study: Study, progress: Progress) -> Iterator[Entry]:
    """Each stimulus as people saw it (GIF), and its frames in their native pixels (PNG)."""
    yield Entry("nodes.csv", (chunk.encode() for chunk in nodes_csv(study)))
    searches = _searches(study)
    clips = NodeClip.objects.filter(node__search__study=study).exclude(node__state="")
    fields = ("node", "node__search", "node__result", "count", "hz", "pixels", "sheet")
    clips = clips.exclude(node__search__kind=Search.Kind.CONFIRMATION)
    for node, search, result, count, hz, pixels, sheet in _read(clips, fields, 50, progress):
        if search not in searches:  # Added while this download ran.
            continue
        folder = f"{search}-{slugify(searches[search].name)[:60]}"
        stem = f"{folder}/node-{node}{'-' * bool(result)}{result}"
        yield Entry(f"{stem}.gif", to_gif(from_sheet(bytes(sheet), count), hz), compress=False)
        for number, frame in enumerate(from_sheet(bytes(pixels), count), start=1):
            yield Entry(f"{stem}/frame-{number}.png", encode_png(frame), compress=False)
