"""A search's tree of thousands of nodes."""

import numpy as np

from annotator_app.core.reduction import Stimulus
from annotator_app.models.bulk import json_text
from annotator_app.models.searches import Node, NodeClip, Search
from annotator_app.models.studies import Study
from annotator_app.services.studies.nodes import make_clip
from annotator_app.services.studies.planning import advance_search
from annotator_app.services.studies.searches import new_search
from annotator_app.services.workspace.accounts import ensure_owner
from annotator_app.services.workspace.projects import create_project
from benchmarks.features.bench import Bench
from benchmarks.scale.rows import copies

NODES, PANEL = (400, 4_000), 30
CARDS_SHOWN = "document.querySelector('#tree .node')"


def measure(bench: Bench) -> None:
    study = create_project(name="Trees", user=ensure_owner()).studies.create(name="Every child")
    searches = {nodes: _search(study, nodes) for nodes in NODES}
    tasks = {
        "a worker plans a tree again": advance_search,
        "search tree, REST": lambda pk: bench.call("GET", f"searches/{pk}/tree/"),
        "search tree, page": lambda pk: bench.open(f"/searches/{pk}/", CARDS_SHOWN),
        "search tree, PDF": lambda pk: bench.call("GET", f"searches/{pk}/tree.pdf"),
        "search tree, PNG": lambda pk: bench.call("GET", f"searches/{pk}/tree.png"),
    }
    for name, task in tasks.items():
        bench.time_read(name, "nodes", searches, task)


def _search(study: Study, count: int) -> int:
    """The paper's strategy has followed every child, level by level, until none was recognised."""
    search = new_search(
        study=study,
        action_type="Rowing",
        words={"objects": ["boat"], "actions": ["rowing"]},
        video_frames=[0, 1, 2, 3],
        strategy="paper",
        follow="every",
        status=Search.Status.RUNNING,
    )
    stimuli, recognised = _top_of_the_dag(search.root, count)
    rows = (
        (s.key, s.x, s.y, s.extent, s.side, json_text(s.frames))
        + ((24, 6) if place < recognised else (6, 24))
        for place, s in enumerate(stimuli)
    )
    nodes = copies(Node(search=search, taken=PANEL), "key x y extent side frames right wrong", rows)
    noise = np.random.default_rng(0).integers(0, 256, (4, 50, 50), np.uint8)
    clips = {n: make_clip(search, noise[:n]) for n in range(1, 5)}
    shown = zip(nodes, (clips[len(stimulus.frames)] for stimulus in stimuli), strict=True)
    NodeClip.objects.bulk_create(
        NodeClip(node_id=pk, count=c.count, hz=c.hz, pixels=c.pixels, sheet=c.sheet)
        for pk, c in shown
    )
    advance_search(search.pk)
    return search.pk


def _top_of_the_dag(root: Stimulus, count: int) -> tuple[list[Stimulus], int]:
    """About so many stimuli, breadth first, and how many have all their children among them."""
    stimuli, seen, parents = [root], {root}, 0
    while len(stimuli) < count:
        new = [child for child in stimuli[parents].children().values() if child not in seen]
        stimuli += new
        seen.update(new)
        parents += 1
    return stimuli, parents
