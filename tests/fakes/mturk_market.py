"""The workers' side of the fake MTurk: HITs, who may take them, and the framing page."""

import operator
from dataclasses import dataclass, field
from html import escape
from urllib.parse import parse_qsl, urlencode

from tests.fakes.service import FakeService, Reply, require

DAY = 86_400
PREVIEW = "ASSIGNMENT_ID_NOT_AVAILABLE"
BUILT_IN = {"00000000000000000071": "US", "000000000000000000L0": 99, "00000000000000000040": 500}
COMPARISONS = {
    "LessThan": operator.lt,
    "LessThanOrEqualTo": operator.le,
    "GreaterThan": operator.gt,
    "GreaterThanOrEqualTo": operator.ge,
    "EqualTo": operator.eq,
    "NotEqualTo": operator.ne,
}


@dataclass
class Assignment:
    id: str
    hit: "Hit"
    worker: str
    deadline: float
    status: str = "Accepted"  # Then "InTransit", "Submitted", "Approved" or "Rejected".
    submitted_at: float = 0

    @property
    def is_visible(self):
        return self.status not in ("Accepted", "InTransit")


@dataclass
class Hit:
    id: str
    type_id: str
    kind: dict
    url: str
    reward: int
    places: int
    expires: float
    annotation: str
    assignments: list = field(default_factory=list)
    freed_ids: list = field(default_factory=list)

    def count(self, *statuses):
        return sum(work.status in statuses for work in self.assignments)


class MTurkMarket(FakeService):
    def __init__(self, **options):
        super().__init__(**options)
        self.hits, self.assignments, self.scores = {}, {}, {}

    def new_id(self):
        return f"3{self.random.getrandbits(100):029X}"

    @staticmethod
    def worker_id(number):
        return f"AWORKER{number}"

    def qualifies(self, worker, rule):
        type_id, comparator = rule["QualificationTypeId"], rule["Comparator"]
        score = self.scores.get((type_id, worker), BUILT_IN.get(type_id))
        if comparator in ("Exists", "DoesNotExist"):
            return (score is None) == (comparator == "DoesNotExist")
        values = rule.get("IntegerValues") or [place["Country"] for place in rule["LocaleValues"]]
        if comparator in ("In", "NotIn"):
            return (score in values) == (comparator == "In")
        return score is not None and COMPARISONS[comparator](score, values[0])

    def open_to(self, worker):
        self.catch_up()
        return [
            hit.id
            for hit in self.hits.values()
            if hit.expires > self.clock()
            and len(hit.assignments) < hit.places
            and all(work.worker != worker for work in hit.assignments)
            and all(self.qualifies(worker, r) for r in hit.kind["QualificationRequirements"] or [])
        ]

    def accept(self, listing, worker):
        """A returned or abandoned assignment's id goes to the next worker."""
        require(listing in self.open_to(worker), "This HIT cannot be accepted.")
        hit = self.hits[listing]
        duration = hit.kind["AssignmentDurationInSeconds"]
        work_id = hit.freed_ids.pop() if hit.freed_ids else self.new_id()
        work = self.assignments[work_id] = Assignment(work_id, hit, worker, self.clock() + duration)
        hit.assignments.append(work)
        self.later(duration, lambda: self.give_up(work))
        return work

    def give_up(self, work):
        if work.status == "Accepted":
            work.status = "Returned"
            work.hit.assignments.remove(work)
            work.hit.freed_ids.append(work.id)
            del self.assignments[work.id]

    def submit(self, work, *, delay=0):
        """With a delay, the API does not show the submission until it has passed."""
        self.catch_up()
        require(work.status == "Accepted", "This assignment is no longer yours.")
        work.status, work.submitted_at = "InTransit", self.clock()

        def show():
            work.status = "Submitted"
            wait = work.hit.kind["AutoApprovalDelayInSeconds"]
            self.later(30 * DAY if wait is None else wait, auto_approve)

        def auto_approve():
            if work.status == "Submitted":
                self.pay(work)

        self.later(delay, show)
        self.catch_up()

    @staticmethod
    def fee(amount, places=1):
        return max(1, -(-amount * (40 if places >= 10 else 20) // 100))

    def pay(self, work):
        hit, work.status = work.hit, "Approved"
        fee = self.fee(hit.reward, hit.places)
        self.charge("reward", hit.id, work.id, work.worker, hit.reward, fee)

    def entrance(self, work):
        ids = {"assignmentId": work.id, "workerId": work.worker}
        return self._frame_url(work.hit, ids)

    def _frame_url(self, hit, ids):
        site = self.site + self.random.choice(["", "/"])
        query = urlencode(ids | {"hitId": hit.id, "turkSubmitTo": site})
        return f"{hit.url}{'&' if '?' in hit.url else '?'}{query}"

    def page(self, request):
        """`/hit?id=` previews a HIT, and accepts it if `worker` is given too."""
        if request.path == "/mturk/externalSubmit":
            require(request.method == "POST", "Use POST.", status=405)
            form = dict(parse_qsl(request.body.decode()))
            require(form.get("assignmentId") in self.assignments, "No such assignment.")
            require(len(form) > 1, "The form holds no answer.")
            self.submit(self.assignments[form["assignmentId"]])
            return Reply.html("<h1>The HIT was submitted</h1>")
        require(request.path == "/hit", "Not found.", status=404)
        hit = self.hits[request.query["id"]]
        if worker := request.query.get("worker"):
            held = [work for work in hit.assignments if work.worker == worker]
            url = self.entrance(held[0] if held else self.accept(hit.id, worker))
        else:
            url = self._frame_url(hit, {"assignmentId": PREVIEW})
        return Reply.html(
            f'<iframe src="{escape(url)}" width="1200" height="680" frameborder="0" '
            'sandbox="allow-scripts allow-forms allow-same-origin"></iframe>'
        )
