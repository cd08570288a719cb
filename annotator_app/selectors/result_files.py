"""A study's results as files: tidy tables, the stimuli, and figures."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import Any

import numpy as np
from django.utils.text import slugify

from annotator_app.core.formats.writing import Entry
from annotator_app.core.reduction import describe_cut, to_gif
from annotator_app.core.results.summary import rate_text
from annotator_app.core.sheets import from_sheet
from annotator_app.core.spreadsheet import csv_chunks
from annotator_app.core.video import encode_png
from annotator_app.models.searches import Node, NodeClip, Search
from annotator_app.models.studies import Study
from annotator_app.models.visits import Response
from annotator_app.selectors.nodes import rated_nodes
from annotator_app.selectors.results import LEFT_OUT, Row, found_in, results_of

MOST_DRAWN = 90  # A larger tree is drawn as the paths to its first results, with their children.
MOST_RESULTS_DRAWN = 4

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


def trials_csv(study: Study) -> Iterator[str]:
    """One row for each answer, excluded ones too. People appear by pseudonym only."""
    responses = Response.objects.filter(node__search__study=study).order_by("pk")
    stored = responses.values_list(*_TRIAL_COLUMNS.values(), "playback").iterator(5_000)
    rows = (
        (*row, time.isoformat(), *map(playback.get, _PLAYBACK_COLUMNS), _frame_ms(playback))
        for *row, time, playback in stored
    )
    return csv_chunks([*_TRIAL_COLUMNS, *_PLAYBACK_COLUMNS, "median_frame_ms"], rows)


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
    every = list(searches.values())
    rows = (row for n in range(0, len(every), 20) for row in rated_nodes(every[n : n + 20]))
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


def stimulus_files(study: Study) -> Iterator[Entry]:
    """Each stimulus as people saw it (GIF), and its frames in their native pixels (PNG)."""
    yield Entry("nodes.csv", (chunk.encode() for chunk in nodes_csv(study)))
    searches = _searches(study)
    clips = NodeClip.objects.filter(node__search__study=study).exclude(node__state="")
    fields = ("node", "node__search", "node__result", "count", "hz", "pixels", "sheet")
    stored = clips.exclude(node__search__kind=Search.Kind.CONFIRMATION).values_list(*fields)
    for node, search, result, count, hz, pixels, sheet in stored.order_by("node").iterator(50):
        if search not in searches:  # Added while this download ran.
            continue
        folder = f"{search}-{slugify(searches[search].name)[:60]}"
        stem = f"{folder}/node-{node}{'-' * bool(result)}{result}"
        yield Entry(f"{stem}.gif", to_gif(from_sheet(bytes(sheet), count), hz), compress=False)
        for number, frame in enumerate(from_sheet(bytes(pixels), count), start=1):
            yield Entry(f"{stem}/frame-{number}.png", encode_png(frame), compress=False)


def family_file(result: Node, file_format: str) -> bytes:
    from annotator_app.core.figures import figure_bytes
    from annotator_app.core.results.charts import Member, family_figure

    [found] = [found for found in results_of([result.search]) if found.node["id"] == result.pk]
    rows = [
        (role, row) for role in ("minimal", "spatial", "temporal") for row in found.members[role]
    ]
    frames = _frames_of([row["id"] for _, row in rows])
    name = LEFT_OUT[found.left_out] if found.left_out else "minimal video"
    members = [
        Member(
            frames=frames[row["id"]],
            role=role,
            label=describe_cut(row["cut"]) if role != "minimal" else name,
            rate=row["rate"],
            interval=row["interval"],
            answers=row["right"] + row["wrong"] + row["ungraded"],
            exploratory=row["exploratory"] and row["rate"] is not None,
        )
        for role, row in rows
    ]
    return figure_bytes(family_figure(members, result.search.threshold), file_format)


def _frames_of(nodes: list[int]) -> dict[int, np.ndarray]:
    clips = NodeClip.objects.filter(node__in=nodes).values_list("node", "pixels", "count")
    return {node: from_sheet(bytes(pixels), count) for node, pixels, count in clips}


def tree_file(search: Search, file_format: str) -> bytes:
    from annotator_app.core.figures import figure_bytes
    from annotator_app.core.results.charts import Drawn, tree_figure

    every = rated_nodes([search])
    rows = sorted(_worth_drawing(search, every), key=lambda row: row["depth"])
    position = {row["id"]: index for index, row in enumerate(rows)}
    frames = _frames_of(list(position))
    drawn = [
        Drawn(
            frames=frames[row["id"]],
            parent=position.get(row["parent"]),
            cut=row["cut"],
            state=row["state"],
            caption=_caption(row),
            exploratory=row["exploratory"] and row["interval"] is not None,
        )
        for row in rows
    ]
    part = f" ({len(rows)} of {len(every):,} nodes)" if len(rows) < len(every) else ""
    return figure_bytes(tree_figure(search.name + part, drawn), file_format)


def _worth_drawing(search: Search, rows: Sequence[Row]) -> Sequence[Row]:
    if len(rows) <= MOST_DRAWN:
        return rows
    by_id = {row["id"]: row for row in rows}
    families = found_in(search, list(rows))[:MOST_RESULTS_DRAWN]
    ends = [row for found in families for members in found.members.values() for row in members]
    kept: dict[int, Row] = {}
    for end in ends or sorted(rows, key=lambda row: row["depth"])[:MOST_DRAWN]:
        row: Row | None = end
        while row:
            kept[row["id"]], row = row, by_id.get(row["parent"])
    return list(kept.values())


def _caption(row: Row) -> str:
    answers = row["right"] + row["wrong"] + row["ungraded"]
    kept = f"frame{'s' * (len(row['frames']) > 1)} {','.join(str(n + 1) for n in row['frames'])}"
    cut = kept if row["temporal"] else f"{row['cut']} {row['side']} px".strip()
    if row["rate"] is None:
        return f"{cut}\n{'being graded' if answers else 'not shown'}"
    return f"{cut}\n{rate_text(row['rate'])}" + f" of {answers}" * bool(answers)
