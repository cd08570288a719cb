"""Generated studies of any size, with simulated answers and payments. No provider is called."""

from itertools import cycle, islice

import numpy as np
import orjson
from django.utils import timezone

from annotator_app.core.reduction import Stimulus
from annotator_app.models.batches import Attempt, Batch, CrowdTask
from annotator_app.models.grading import Grade, Phrase, Rubric
from annotator_app.models.ledger import LedgerEntry
from annotator_app.models.projects import Project
from annotator_app.models.recruiting import Campaign, Listing, ProviderAccount, Submission
from annotator_app.models.searches import Node, NodeClip
from annotator_app.models.studies import Study
from annotator_app.models.visits import Exposure, Participant, Response, Visit
from annotator_app.services.studies.nodes import make_clip
from annotator_app.services.studies.searches import action_type_named
from benchmarks.scale.rows import copies

TYPES, NODES, PANEL = 10, 50, 40  # Action types; nodes of a search; answers to a node.
WAVE = 9
ROOT = Stimulus(0, 0, 50, 50, (0, 1, 2, 3))
PLAYBACK = {"frame_times": [0, 500, 1000, 1500], "display_px": 100, "pixel_ratio": 1}


def make_study(project: Project, searches_per_type: int) -> Study:
    """Finished searches. Each person answered once for each action type, and was paid."""
    study = Study.objects.create(project=project, name="Minimal videos", status="paused")
    people, visits = _visits(study, searches_per_type * NODES * PANEL)
    for number in range(TYPES):
        action_type = action_type_named(f"Action {'ABCDEFGHIJ'[number]}")
        words = {"objects": ["boat"], "actions": ["rowing"]}
        rubric = Rubric.objects.create(project=project, action_type=action_type, words=words)
        nodes = [node for _ in range(searches_per_type) for node in _search(study, rubric)]
        places = [node for node in nodes for _ in range(PANEL)]
        exposure = Exposure(action_type=action_type, turn=number + 1, state="answered")
        seen = copies(exposure, "participant visit node", zip(people, visits, places, strict=True))
        response = Response(object_text="a boat", action_text="rowing", playback=PLAYBACK)
        phrases = cycle(_phrases(rubric, len(people) // 20))
        copies(response, "exposure node phrase", zip(seen, places, phrases, strict=False))
    _pay(study, visits)
    return study


def _visits(study: Study, count: int) -> tuple[range, range]:
    names = [f"{study.pk}-{number}" for number in range(count)]
    rows = ((name, name, f"P-{name}") for name in names)
    people = copies(Participant(provider="mturk"), "identity worker_id pseudonym", rows)
    visit = Visit(study=study, stage="done", shown=TYPES, finished_at=timezone.now())
    fields = "participant token completion_code"
    return people, copies(visit, fields, zip(people, names, names, strict=True))


def _search(study: Study, rubric: Rubric) -> range:
    """A walk down from the root that tests every child on its way, as the paper's strategy does."""
    search = study.searches.create(
        name=rubric.action_type.name,
        action_type=rubric.action_type,
        rubric=rubric,
        video_frames=list(ROOT.frames),
        strategy="paper",
        panel=PANEL,
        status="finished",
    )
    first = (Node.objects.order_by("pk").values_list("pk", flat=True).last() or 0) + 1
    tree: list[tuple[Stimulus, int | None, str, int]] = [(ROOT, None, "", 0)]
    path = [0]
    while len(tree) < NODES:
        parent, path = path[-1], [*path, len(tree)]
        children = tree[parent][0].children(search.settings.rules)
        tree += [(child, first + parent, cut, len(path) - 1) for cut, child in children.items()]
    rows = (
        (s.key, s.x, s.y, s.extent, s.side, orjson.dumps(s.frames).decode(), *place)
        + (("recognised", 30, 10) if n in path[:-1] else ("unrecognised", 8, 32))
        + ("minimal" if n == path[-2] else "",)
        for n, (s, *place) in enumerate(tree[:NODES])
    )
    fields = "key x y extent side frames parent cut depth state right wrong result"
    nodes = copies(Node(search=search, taken=PANEL, quota=PANEL), fields, rows)
    clip = make_clip(search, np.indices((4, 20, 20), np.uint8).sum(axis=0, dtype=np.uint8) * 5)
    same = {"count": clip.count, "hz": clip.hz, "pixels": clip.pixels, "sheet": clip.sheet}
    NodeClip.objects.bulk_create(NodeClip(node_id=node, **same) for node in nodes)
    return nodes


def _phrases(rubric: Rubric, count: int) -> range:
    """A tenth were judged by a grader, and a tenth wait for one."""
    verdicts = cycle([(None, False), (True, True), *[(True, False), (False, False)] * 4])
    rows = ((f"answer {number}", *next(verdicts)) for number in range(count))
    phrases = copies(Phrase(rubric=rubric), "text verdict by_grader", rows)
    graders = rubric.project.memberships.order_by("pk").values_list("user", flat=True)
    for grader, decides in zip(graders, (True, False), strict=False):
        copies(Grade(grader_id=grader, right=True, decides=decides), "phrase", zip(phrases[1::10]))
    return phrases


def _pay(study: Study, visits: range) -> None:
    account = ProviderAccount.objects.create(
        project=study.project,
        provider="mturk",
        name="Simulated",
        currency="USD",
        endpoint="http://127.0.0.1:0",
    )
    terms = {"reward": 40, "budget": 50 * len(visits), "paid": 48 * len(visits)}
    campaign = Campaign.objects.create(
        study=study, provider="mturk", account=account, state="stopped", **terms
    )
    listing = Listing(campaign=campaign, state="closed", reward=40, fee=8, places=WAVE)
    listings = copies(listing, "number", zip(range(len(visits) // WAVE + 1)))
    rows = [(listings[n // WAVE], str(visit)) for n, visit in enumerate(visits)]
    paid = Submission(status="approved", is_booked=True)
    copies(paid, "listing assignment_id visit", ((*row, int(row[1])) for row in rows))
    entry = LedgerEntry(campaign=campaign, kind="reward", paid=48, fee=8, currency="USD")
    copies(entry, "listing key", rows)


def make_batch(project: Project) -> Batch:
    """A crowd's task for every video. A third are done, each by three people."""
    study = project.studies.create(name="Outlines", kind="annotation", status="paused")
    batch = Batch.objects.create(study=study)
    videos = list(project.videos.order_by("pk").values_list("pk", flat=True))
    done = len(videos) // 3
    task = CrowdTask(batch=batch, first=0, last=59, frames=[10, 30, 50])
    tasks = copies(task, "video counted", ((pk, 3 * (n < done)) for n, pk in enumerate(videos)))
    people, visits = _visits(study, done)
    attempt = Attempt(state="counted", expires_at=timezone.now(), is_delivered=True, gold_score=0.8)
    rows = (
        (task_id, visits[n], people[n], position)
        for position in range(3)
        for n, task_id in zip(
            range(done), islice(cycle(tasks[:done]), position, None), strict=False
        )
    )
    copies(attempt, "task visit participant position", rows)
    return batch
