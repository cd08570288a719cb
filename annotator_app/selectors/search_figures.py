"""Figures of a search: its tree, and a result beside its children."""

from collections.abc import Sequence

import numpy as np

from annotator_app.core.reduction import describe_cut, is_temporal
from annotator_app.core.results.summary import rate_text
from annotator_app.core.sheets import from_sheet
from annotator_app.models.searches import Node, NodeClip, Search
from annotator_app.selectors.nodes import rated_nodes
from annotator_app.selectors.results import LEFT_OUT, Row, found_in, results_of

MOST_DRAWN = 90  # A larger tree is drawn as the paths to its first results, with their children.
MOST_RESULTS_DRAWN = 4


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
            label=name if role == "minimal" else _cut_from(found.node, row["cut"]),
            rate=row["rate"],
            interval=row["interval"],
            answers=row["right"] + row["wrong"] + row["ungraded"],
            exploratory=row["exploratory"] and row["rate"] is not None,
        )
        for role, row in rows
    ]
    return figure_bytes(family_figure(members, result.search.threshold), file_format)


def _cut_from(result: Row, cut: str) -> str:
    """The figure shows no root, so a dropped frame is numbered among the result's own."""
    if is_temporal(cut):
        cut = f"drop{result['frames'].index(int(cut.removeprefix('drop')))}"
    return describe_cut(cut)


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
