"""One seeded run: a study and a batch go to their end while everything that can fail does."""

import random
from collections import Counter
from contextlib import suppress
from urllib.parse import urlsplit

from django.db import connection

from annotator_app.core.work_status import WorkStatus
from annotator_app.models.grading import Phrase
from annotator_app.models.ledger import Bonus
from annotator_app.models.recruiting import Campaign
from annotator_app.selectors import places
from annotator_app.services.studies.grading import grade_phrase
from tests.fakes.service import Fault, Refusal
from worker_tasks.runner import execute

FAULTS = [*(fault for fault in Fault if fault is not Fault.HANG_AFTER), "kill"]
HABITS = {"finish": 12, "return": 2, "vanish": 1, "late": 2, "finish and return": 1, "no work": 1}
BONUS, ROUND_SECONDS, MOST_ROUNDS = 25, 420, 200


class Killed(BaseException):
    """The worker's process is gone. Its open transaction rolls back, and its leases stay."""


class Storm:
    def __init__(self, lab, tunnel, seed):
        self.lab, self.fake, self.tunnel = lab, lab.fake, tunnel
        self.random = random.Random(seed)
        self.people, self.at_work, self.ordered = [], [], Counter()
        self.events = Counter()
        self.queries_to_live = None
        self.fake.choose_fault, lab.run_job = self.choose_fault, self.run_job

    def choose_fault(self, operation):
        """Each operation's first call fails, and one in eight after that."""
        if self.fake.calls[operation] > 1 and self.random.random() > 1 / 8:
            return None
        fault = self.random.choice(FAULTS)
        if fault != "kill":
            return fault
        self.queries_to_live = 0  # The call takes effect, and its caller never records it.

    def run_job(self, job):
        def die_on_cue(run, sql, *arguments):
            if self.queries_to_live is not None and "SAVEPOINT" not in sql and sql[:5] != "BEGIN":
                self.queries_to_live -= 1
                if self.queries_to_live < 0:
                    self.queries_to_live = None
                    self.events["workers killed"] += 1
                    raise Killed
            return run(sql, *arguments)

        is_doomed = job.kind.startswith("crowds.") and self.random.random() < 1 / 8
        self.queries_to_live = self.random.randrange(80) if is_doomed else None
        with suppress(Killed), connection.execute_wrapper(die_on_cue):
            execute(job, strict=True)

    def run(self):
        for _ in range(MOST_ROUNDS):
            self.tunnel.is_up = self.random.random() > 0.05
            self.send_people()
            self.at_work = [entry for entry in self.at_work if not self.step(*entry)]
            self.deliver_webhooks()
            is_recruiting = Campaign.objects.exclude(state="stopped").exists()
            self.lab.wait(ROUND_SECONDS if is_recruiting else 4 * ROUND_SECONDS)
            for campaign in Campaign.objects.select_related("study"):
                assert campaign.reserved + campaign.paid <= campaign.budget
                assert self.spent_on(campaign) <= campaign.budget
                self.look_after(campaign)
            if not is_recruiting and not self.at_work and self.is_settled():
                return
        raise AssertionError(f"It did not end: {list(Campaign.objects.values())}")

    def is_settled(self):
        busy = Campaign.objects.exclude(reserved=0, problem="", busy_until=None)
        unchecked = Campaign.objects.filter(listings__isnull=False, listings__reconciled_at=None)
        return not (busy or unchecked or Campaign.objects.filter(listings__state="ending"))

    def spent_on(self, campaign):
        ours = set(campaign.listings.values_list("provider_id", flat=True))
        return sum(c.amount + c.fee for c in self.fake.books if c.listing in ours)

    def send_people(self):
        """Mostly new workers, and some who have been here before."""
        for _ in range(10):
            is_back = self.people and self.random.random() < 0.25
            number = self.random.randrange(len(self.people)) if is_back else len(self.people)
            if listings := self.fake.open_to(self.fake.worker_id(number)):
                person = self.lab.person(number, self.random.choice(listings))
                person.is_careful = self.random.random() > 0.1
                person.wording = "drifting" if self.random.random() < 0.2 else "moving"
                [habit] = self.random.choices(list(HABITS), list(HABITS.values()))
                self.people.append(person)
                self.at_work.append((person, habit, self.fake.clock()))

    def step(self, person, habit, since):
        """One person's round. True when they have gone."""
        if habit == "no work":
            self.fake.submit(person.work)
            return True
        if not person.token:
            status = next((s for _ in range(3) if (s := person.knock().status_code) != 429), 429)
            if status == 429:
                return False
            if status != 200:
                self.events["turned away"] += 1
                self.fake.give_up(person.work)
                return True
        if habit in ("return", "vanish"):
            person.finish(steps=2)
            if habit == "return":
                self.fake.give_up(person.work)
            return True
        if habit == "late" and self.fake.clock() < since + 21 * 60:
            return False
        if person.finish().visit.stage != "done":
            return person.visit.stage == "declined"
        if habit == "finish and return":
            self.fake.give_up(person.work)
        else:
            self.hand_in(person)
        return True

    def hand_in(self, person):
        coin = self.random.random() < 0.5
        with suppress(Refusal):  # Their time has run out.
            person.hand_in(
                **{"delay": 420 * coin} if self.fake.provider == "mturk" else {"late": coin}
            )

    def deliver_webhooks(self):
        if self.fake.provider == "prolific":
            for url, headers, body in self.fake.take_webhooks(unreliable=True)[:4]:
                path = urlsplit(url).path
                self.lab.client.post(path, body, "application/json", headers=headers)
                self.events["webhooks"] += 1

    def look_after(self, campaign):
        """What a researcher does: grade, answer questions truthfully, give bonuses, add money."""
        lab, study = self.lab, campaign.study
        if campaign.waiting_for == "grading":
            self.events["held by grading"] += 1
            for phrase in Phrase.objects.filter(verdict=None):
                grade_phrase(phrase=phrase, grader=campaign.confirmed_by, right=True)
        if campaign.waiting_for == "budget":
            self.events["budget ran out"] += 1
            lab.set_terms(study, budget=f"{campaign.budget // 100 + 5}")
        assert campaign.state != "paused", campaign.paused_because
        for submission in places.to_review(places.submissions_of(campaign)):
            verdict = {"decision": "reject", "message": "We received no work from you. " * 4}
            lab.call("post", f"submissions/{submission.pk}/decide/", verdict)
        for submission in places.to_approve_on_site(places.submissions_of(campaign)):
            self.events["approved on the site"] += 1
            work = self.fake.submissions[submission.assignment_id]
            with suppress(Refusal):  # Its person may hand it in first, hours late.
                if self.random.random() < 0.5:
                    self.fake.submit(work, late=True)
                else:
                    self.fake.approve_on_site(work)
        for bonus in places.bonuses_of(campaign).filter(state=Bonus.State.UNKNOWN):
            self.events["bonuses asked about"] += 1
            lab.call("post", f"bonuses/{bonus.pk}/resolve/", {"outcome": "send"})
        approved = places.submissions_of(campaign).filter(status=WorkStatus.APPROVED)
        if campaign.state == "recruiting" and self.random.random() < 0.25 and approved:
            self.give_bonus(study, self.random.choice(list(approved[:3])))

    def give_bonus(self, study, submission):
        order = {"amount": f"0.{BONUS}", "reason": "Thanks", "submissions": [submission.pk]}
        order["key"] = f"bonus-{self.ordered.total()}"
        url = f"/api/v1/studies/{study.pk}/recruiting/bonuses/"
        [status] = {self.lab.api.post(url, order).status_code for _ in range(2)}
        assert status in (201, 409)
        self.ordered[submission.assignment_id] += status == 201
