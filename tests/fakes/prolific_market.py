"""The participants' side of the fake Prolific: places, submissions, fees and webhooks."""

import base64
import hmac
import json
from dataclasses import dataclass, field

from tests.fakes.service import FakeService, Reply, require

DAY = 86_400
HOLDS_PLACE = ("RESERVED", "ACTIVE", "AWAITING REVIEW", "APPROVED")


@dataclass
class Submission:
    id: str
    study: "Study"
    worker: str
    status: str = "ACTIVE"
    code: str | None = None
    bonuses: list = field(default_factory=list)


@dataclass
class Study:
    id: str
    fields: dict
    status: str = "UNPUBLISHED"
    stopped: bool = False
    submissions: list = field(default_factory=list)

    @property
    def places(self):
        return self.fields["total_available_places"]

    def count(self, *statuses):
        return sum(work.status in statuses for work in self.submissions)


class ProlificMarket(FakeService):
    def __init__(self, *, vat_percent=20, **options):
        super().__init__(**options)
        self.vat_percent = vat_percent
        self.studies, self.submissions, self.groups = {}, {}, {}
        self.hook_secret, self.subscriptions, self.outbox = None, {}, []

    def new_id(self):
        return f"{self.random.getrandbits(96):024x}"

    @staticmethod
    def worker_id(number):
        return f"c{number:023x}"

    def fee_and_tax(self, amount):
        fee = (amount + 1) // 3
        return fee, (fee * self.vat_percent + 50) // 100

    def gross(self, amount):
        return amount + sum(self.fee_and_tax(amount))

    @property
    def available(self):
        """The balance, less the unpaid places of every published study."""
        locked = 0
        for study in self.studies.values():
            if study.status != "UNPUBLISHED":
                places = study.count(*HOLDS_PLACE) if study.stopped else study.places
                unpaid = max(0, places - study.count("APPROVED"))
                locked += unpaid * self.gross(study.fields["reward"])
        return self.balance - locked

    def is_blocked(self, study, worker):
        """A block list takes hold a minute after someone joins it."""
        return any(
            self.groups[group].get(worker, float("inf")) < self.clock() - 60
            for rule in study.fields.get("filters", [])
            if rule["filter_id"] == "participant_group_blocklist"
            for group in rule["selected_values"]
        )

    def open_to(self, worker):
        self.catch_up()
        return [
            study.id
            for study in self.studies.values()
            if study.status == "ACTIVE"
            and study.count(*HOLDS_PLACE) < study.places
            and all(work.worker != worker for work in study.submissions)
            and not self.is_blocked(study, worker)
        ]

    def accept(self, listing, worker):
        require(listing in self.open_to(worker), "This study has no place for you.")
        study = self.studies[listing]
        work = Submission(self.new_id(), study, worker)
        self.submissions[work.id] = work
        study.submissions.append(work)
        self.move(work, "ACTIVE")
        seconds = study.fields.get("maximum_allowed_time", 30) * 60
        self.later(seconds, lambda: work.status == "ACTIVE" and self.move(work, "TIMED-OUT"))
        return work

    def entrance(self, work):
        url = work.study.fields["external_study_url"]
        ids = {"PROLIFIC_PID": work.worker, "SESSION_ID": work.id, "STUDY_ID": work.study.id}
        for name, value in ids.items():
            url = url.replace("{{%" + name + "%}}", value)
        return url

    def give_up(self, work):
        if work.status in ("ACTIVE", "TIMED-OUT", "AWAITING REVIEW"):
            self.move(work, "RETURNED")

    def submit(self, work, code="NOCODE", *, late=False):
        """Any code will do. With `late`, work that timed out is taken, beyond the places."""
        self.catch_up()
        is_taken = work.status == "ACTIVE" or (late and work.status == "TIMED-OUT")
        require(is_taken, "This submission is no longer active.")
        work.code = code
        self.move(work, "AWAITING REVIEW")
        self.later(21 * DAY, lambda: work.status == "AWAITING REVIEW" and self.pay(work))

    def approve_on_site(self, work):
        """The researcher's green tick."""
        require(work.status in ("AWAITING REVIEW", "TIMED-OUT", "RETURNED"), "It is decided.")
        self.pay(work)

    def pay(self, work):
        reward = work.study.fields["reward"]
        fee = self.gross(reward) - reward
        self.charge("reward", work.study.id, work.id, work.worker, reward, fee)
        self.move(work, "APPROVED")

    def pay_bonus(self, work, amount):
        work.bonuses.append(amount)
        fee = self.gross(amount) - amount
        self.charge("bonus", work.study.id, work.id, work.worker, amount, fee)

    def move(self, work, status):
        work.status = status
        self.settle(work.study)
        self.announce(work)

    def settle(self, study):
        """A study ends when its places are used, and opens again when one comes free."""
        if study.stopped or study.status not in ("ACTIVE", "AWAITING REVIEW", "COMPLETED"):
            return
        if study.count("AWAITING REVIEW", "APPROVED") < study.places:
            study.status = "ACTIVE"
        else:
            study.status = "AWAITING REVIEW" if study.count("AWAITING REVIEW") else "COMPLETED"

    def announce(self, work):
        event = {"event_type": "submission.status.change", "resource_id": work.id}
        body, stamp = json.dumps(event).encode(), str(int(self.clock()))
        for hook in self.subscriptions.values():
            if hook["is_enabled"] and hook["event_type"] == event["event_type"]:
                digest = hmac.digest(self.hook_secret.encode(), stamp.encode() + body, "sha256")
                headers = {
                    "X-Prolific-Request-Signature": base64.b64encode(digest).decode(),
                    "X-Prolific-Request-Timestamp": stamp,
                    "X-Event-ID": self.new_id(),
                }
                self.outbox.append((hook["target_url"], headers, body))

    def take_webhooks(self, *, unreliable=False):
        """What is due, as (url, headers, body): if unreliable, lost, repeated and shuffled."""
        due, self.outbox = self.outbox, []
        if unreliable:
            due = [event for event in due for _ in range(self.random.choice([0, 0, 1, 2]))]
            self.random.shuffle(due)
        return due

    def page(self, request):
        """`/start?id=&worker=` takes a place. The browser's cookie says who completes."""
        if request.path == "/start":
            work = self.accept(request.query["id"], request.query["worker"])
            headers = {"Location": self.entrance(work), "Set-Cookie": f"submission={work.id}"}
            return Reply(302, b"", headers)
        require(request.path == "/submissions/complete", "Not found.", status=404)
        work_id = request.headers.get("Cookie", "").partition("submission=")[2][:24]
        require(work_id in self.submissions, "Sign in first.", status=401)
        self.submit(self.submissions[work_id], request.query.get("cc", "NOCODE"))
        return Reply.html("<h1>Your submission is awaiting review</h1>")
