"""The seeded fault runs. PRAXINO_FAULT_SEEDS=200 runs that many against each fake."""

import os
import random
from collections import Counter, defaultdict

import pytest
from django.db import connection

from annotator_app.models.annotations import Annotation
from annotator_app.models.batches import Batch
from annotator_app.models.recruiting import Campaign
from annotator_app.models.searches import Node
from tests.crowds.storm import BONUS, Storm
from tests.support.crowds import labelled_video, recognition_study
from tests.support.videos import ready_video

REWARD = 40


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("seed", range(int(os.environ.get("PRAXINO_FAULT_SEEDS", 2))))
def test_the_money_is_right_whatever_fails(lab, tunnel, seed, record_property):
    if connection.vendor == "sqlite":
        connection.cursor().execute("PRAGMA synchronous = OFF")  # No power cut is simulated.
    lab.fake.random.seed(seed)
    if lab.fake.provider == "prolific" and seed % 4 == 3:
        lab.fake.approvable += ("TIMED-OUT", "RETURNED")
    random.seed(seed)  # The order of trials.
    study = recognition_study(lab.project, ("Rowing", "Mopping", "Biking"), panel=1)
    batch = make_batch(lab, "tracks" if seed % 2 else "outlines")
    for work in (study, batch.study):
        lab.launch(work, turns=0, wave_size=6, budget=["2", "6", "60"][seed % 3])
    storm = Storm(lab, tunnel, seed)
    storm.run()

    assert set(study.searches.values_list("status", flat=True)) == {"finished"}
    assert Annotation.objects.filter(author_kind="crowd", status="submitted").count() >= 2
    assert not any(lab.fake.open_to(lab.fake.worker_id(10**6)))
    assert_each_is_paid_once(storm)
    assert_nobody_saw_an_action_twice(storm.people)
    lab.assert_books_agree()
    assert all(storm.spent_on(campaign) == campaign.paid for campaign in Campaign.objects.all())
    counts = {"faults": lab.fake.injected.total(), "payments": len(lab.fake.books), **storm.events}
    for name, count in counts.items():
        record_property(name, count)


def make_batch(lab, mode):
    ready_video(lab.project, "new", frames=24)
    gold = labelled_video(lab.project, "gold", boxes=mode == "tracks", frames=24)
    body = {"name": "Batch", "mode": mode, "gold_videos": [gold.pk], "redundancy": 2}
    body |= {"videos": [lab.project.videos.get(name="new").pk], "segment_frames": 16}
    made = lab.call(
        "post", f"projects/{lab.project.pk}/batches/", body | {"overlap_frames": 4}, 201
    )
    return Batch.objects.get(pk=made["id"])


def assert_each_is_paid_once(storm):
    """A reward for each finished visit, and each bonus that was ordered. Nothing else.

    MTurk cannot pay for a HIT that was never submitted.
    """
    owed = Counter()
    for person in storm.people:
        work = person.work
        can_be_paid = storm.fake.provider == "prolific" or work.status != "Returned"
        if person.token and person.visit.stage == "done" and can_be_paid:
            owed[work.id, work.worker, REWARD] = 1
            owed[work.id, work.worker, BONUS] = storm.ordered[work.id]
    assert Counter((c.assignment, c.worker, c.amount) for c in storm.fake.books) == +owed


def assert_nobody_saw_an_action_twice(people):
    action_of, seen = dict(Node.objects.values_list("pk", "search__action_type")), defaultdict(list)
    for person in people:
        seen[person.work.worker] += [action_of[node] for node in person.shown]
    assert sum(map(len, seen.values())) >= len(action_of) > 3
    assert all(len(actions) == len(set(actions)) for actions in seen.values())
