"""A strict MTurk requester API on loopback. It speaks the JSON protocol, so botocore is real.

Where Amazon's documents leave a behaviour open, the fake takes the harsher reading.
"""

import json
import re
from decimal import Decimal
from functools import cache

import botocore.session
from defusedxml import ElementTree

from tests.fakes.mturk_market import BUILT_IN, DAY, Hit, MTurkMarket
from tests.fakes.service import Refusal, Reply, require

KEY_ID, SECRET = "MADEUPKEYID", "made-up-mturk-secret"
NAMESPACE = (
    "{http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas/2006-07-14/"
    "ExternalQuestion.xsd}"
)
LONGEST = {"Title": 128, "Description": 2000, "Keywords": 1000, "RequesterAnnotation": 255}
RANGES = {
    "LifetimeInSeconds": (30, 365 * DAY),
    "AssignmentDurationInSeconds": (30, 365 * DAY),
    "AutoApprovalDelayInSeconds": (0, 30 * DAY),
    "MaxAssignments": (1, 10**9),
    "NumberOfAdditionalAssignments": (1, 10**9),
}
TYPE_FIELDS = (
    *("Title", "Description", "Keywords", "Reward", "QualificationRequirements"),
    *("AssignmentDurationInSeconds", "AutoApprovalDelayInSeconds"),
)


@cache
def service_model():
    return botocore.session.get_session().get_service_model("mturk")


def validate(name, value, shape):
    """Check what botocore lets through: patterns, maximums and enums."""
    rules = shape.metadata
    if shape.type_name == "structure":
        require(set(rules.get("required", [])) <= set(value), f"{name} lacks a required field")
        for member, inner in value.items():
            require(member in shape.members, f"Unknown field {member}")
            validate(member, inner, shape.members[member])
    elif shape.type_name == "list":
        for item in value:
            validate(name, item, shape.member)
    elif shape.type_name == "string":
        require(len(value) <= LONGEST.get(name, rules.get("max", 65_535)), f"{name} is too long")
        require(re.search(rules.get("pattern", ""), value), f"{name} has the wrong form")
        require(value in rules.get("enum", [value]), f"{name} is not an allowed value")
    elif shape.type_name in ("integer", "long"):
        low, high = RANGES.get(name, (rules.get("min", value), rules.get("max", value)))
        require(low <= value <= high, f"{name} is out of range")


def cents(text):
    return int(Decimal(text) * 100)


def dollars(amount):
    return f"{Decimal(amount) / 100:.2f}"


class FakeMTurk(MTurkMarket):
    provider, paying_operation = "mturk", "SendBonus"

    def __init__(self, *, page_size=4, burst=1000, **options):
        super().__init__(**options)
        self.page_size, self.burst = page_size, burst
        self.hit_types, self.qualification_types, self.tokens = {}, {}, {}
        self.emails, self.creations = [], []

    @property
    def credentials(self):
        """What Praxino's API needs to connect an account here."""
        account = {"provider": "mturk", "name": "Lab", "key_id": KEY_ID, "secret": SECRET}
        return account | {"endpoint": self.url, "worker_site": self.site}

    def operation(self, request):
        return request.headers.get("X-Amz-Target", "").partition("V20170117.")[2] or None

    def perform(self, operation, request):
        signed = request.headers.get("Authorization", "")
        require(f"Credential={KEY_ID}/" in signed, f"Bad credentials: {signed}", status=403)
        require(hasattr(self, operation), f"The fake does not offer {operation}")
        body = json.loads(request.body)
        validate(operation, body, service_model().operation_model(operation).input_shape)
        token = operation, body.get("UniqueRequestToken")
        used_at, result = self.tokens.get(token, (0, None))
        if token[1] and self.clock() - used_at < DAY:
            require("HIT" not in result, f"{result.get('HIT')} already exists", "HitAlreadyExists")
            raise Refusal("The idempotency token has already been used.", "DuplicateRequest")
        result = getattr(self, operation)(body) or {}
        self.tokens[token] = self.clock(), result
        return Reply(body=result)

    def refusal(self, refusal):
        if refusal.status == 429:
            return self.throttled()
        body = {
            "__type": "RequestError",
            "Message": f"{refusal} ({int(self.clock() * 1000)})",
            "TurkErrorCode": f"AWS.MechanicalTurk.{refusal.code or 'InvalidParameterValue'}",
        }
        return Reply(refusal.status, body)

    def throttled(self):
        status = self.random.choice([400, 429])
        return Reply(status, {"__type": "ThrottlingException", "message": "Rate exceeded"})

    def failure(self):
        return Reply(500, {"__type": "ServiceFault", "Message": "Try again."})

    def _page(self, body, name, rows):
        """Short pages, and a token after every full one, so the last may be empty."""
        start = int(body.get("NextToken", 0))
        size = min(body.get("MaxResults", 10), self.page_size)
        rows = rows[start : start + size]
        more = {"NextToken": str(start + size)} if len(rows) == size else {}
        return {name: rows, "NumResults": len(rows), **more}

    def _hit(self, body):
        require(body["HITId"] in self.hits, "That HIT does not exist.", "HITDoesNotExist")
        return self.hits[body["HITId"]]

    def _work(self, body, *statuses):
        work = self.assignments.get(body["AssignmentId"])
        require(work, "That assignment does not exist.", "AssignmentDoesNotExist")
        now = work.status if work.is_visible else "null"
        message = f"Needs a status of: {statuses[0]}. It has a status of: {now}"
        require(work.status in statuses, message, "InvalidAssignmentState")
        return work

    def _afford(self, amount):
        require(amount <= self.balance, "Your balance is too low.", "InsufficientFunds")

    def _describe(self, hit):
        pending, free = hit.count("Accepted", "InTransit"), hit.places - len(hit.assignments)
        is_open = free and hit.expires > self.clock()
        return {
            "HITId": hit.id,
            "HITTypeId": hit.type_id,
            "HITStatus": "Assignable" if is_open else "Unassignable" if pending else "Reviewable",
            "Reward": dollars(hit.reward),
            "MaxAssignments": hit.places,
            "Expiration": hit.expires,
            "RequesterAnnotation": hit.annotation,
            "NumberOfAssignmentsPending": hit.count("Accepted"),
            "NumberOfAssignmentsAvailable": free,
            "NumberOfAssignmentsCompleted": hit.count("Approved", "Rejected"),
        }

    def _describe_work(self, work):
        ids = {"AssignmentId": work.id, "WorkerId": work.worker, "HITId": work.hit.id}
        return ids | {"AssignmentStatus": work.status, "SubmitTime": work.submitted_at}

    def _external_url(self, question):
        try:
            root = ElementTree.fromstring(question)
        except ElementTree.ParseError:
            raise Refusal("The Question is not valid XML.", "XMLParseError") from None
        require(root.tag == f"{NAMESPACE}ExternalQuestion", "Wrong root or namespace.")
        require(root.findtext(f"{NAMESPACE}FrameHeight", "").isdigit(), "FrameHeight is missing.")
        url = root.findtext(f"{NAMESPACE}ExternalURL", "")
        require(self.is_public_https(url), "ExternalURL must use HTTPS.")
        return url

    def GetAccountBalance(self, body):
        return {"AvailableBalance": dollars(self.balance), "OnHoldBalance": "0.00"}

    def CreateHITType(self, body):
        kind = {name: body.get(name) for name in TYPE_FIELDS}
        rules = kind["QualificationRequirements"] or []
        require(len(rules) <= 10, "Too many qualification requirements.")
        for rule in rules:
            known = rule["QualificationTypeId"] in BUILT_IN | self.qualification_types
            require(known, "That qualification type does not exist.")
            values = rule.get("IntegerValues", []), rule.get("LocaleValues", [])
            require(any(values) != rule["Comparator"].endswith(("Exists", "Exist")), "Bad values.")
            require(len(values[0]) <= 15 and len(values[1]) <= 30, "Too many values.")
            require(not {"ActionsGuarded", "RequiredToPreview"} <= set(rule), "Do not mix these.")
        type_id = next((key for key, old in self.hit_types.items() if old == kind), self.new_id())
        self.hit_types[type_id] = kind
        return {"HITTypeId": type_id}

    def CreateHIT(self, body):
        return self.CreateHITWithHITType(body | self.CreateHITType(body))

    def CreateHITWithHITType(self, body):
        require(body["HITTypeId"] in self.hit_types, "That HIT type does not exist.")
        require("Question" in body, "A Question is needed.")
        recent = [when for when in self.creations if when > self.clock() - 1]
        require(len(recent) < self.burst, "Rate exceeded", status=429)
        kind, places = self.hit_types[body["HITTypeId"]], body.get("MaxAssignments", 1)
        reward, url = cents(kind["Reward"]), self._external_url(body["Question"])
        self._afford(places * (reward + self.fee(reward, places)))
        expires, note = self.clock() + body["LifetimeInSeconds"], body.get("RequesterAnnotation")
        hit = Hit(self.new_id(), body["HITTypeId"], kind, url, reward, places, expires, note)
        self.hits[hit.id], self.creations = hit, [*recent, self.clock()]
        self.later(120 * DAY, lambda: self.hits.pop(hit.id, None))
        return {"HIT": self._describe(hit)}

    def CreateAdditionalAssignmentsForHIT(self, body):
        hit, more = self._hit(body), body["NumberOfAdditionalAssignments"]
        crosses = hit.places < 10 <= hit.places + more
        require(not crosses, "A small HIT cannot reach 10.", "InvalidMaximumAssignmentsIncrease")
        self._afford(more * (hit.reward + self.fee(hit.reward, hit.places)))
        hit.places += more

    def UpdateExpirationForHIT(self, body):
        self._hit(body).expires = max(body["ExpireAt"], self.clock() - 1)

    def DeleteHIT(self, body):
        hit = self._hit(body)
        done = self._describe(hit)["HITStatus"] == "Reviewable" and not hit.count("Submitted")
        require(done, "The HIT must be reviewable, with all its work decided.")
        del self.hits[hit.id]

    def GetHIT(self, body):
        return {"HIT": self._describe(self._hit(body))}

    def ListHITs(self, body):
        return self._page(body, "HITs", [self._describe(hit) for hit in self.hits.values()])

    def ListAssignmentsForHIT(self, body):
        wanted = body.get("AssignmentStatuses", ["Submitted", "Approved", "Rejected"])
        rows = [self._describe_work(w) for w in self._hit(body).assignments if w.status in wanted]
        return self._page(body, "Assignments", rows)

    def GetAssignment(self, body):
        work = self._work(body, "Submitted", "Approved", "Rejected")
        return {"Assignment": self._describe_work(work), "HIT": self._describe(work.hit)}

    def ApproveAssignment(self, body):
        work = self._work(body, "Submitted", *["Rejected"] * body.get("OverrideRejection", False))
        in_time = self.clock() - work.submitted_at <= 30 * DAY and work.hit.id in self.hits
        require(in_time, "It is too late to reverse this rejection.")
        self._afford(work.hit.reward + self.fee(work.hit.reward, work.hit.places))
        self.pay(work)

    def RejectAssignment(self, body):
        self._work(body, "Submitted").status = "Rejected"

    def SendBonus(self, body):
        work, amount = self._work(body, "Approved", "Rejected"), cents(body["BonusAmount"])
        require(work.worker == body["WorkerId"], "The worker and assignment do not match.")
        require(amount > 0, "A bonus must be positive.")
        self._afford(amount + self.fee(amount))
        self.charge("bonus", work.hit.id, work.id, work.worker, amount, self.fee(amount))

    def ListBonusPayments(self, body):
        scope = {body.get("HITId"), body.get("AssignmentId")} - {None}
        require(len(scope) == 1, "Give a HITId or an AssignmentId.")
        rows = [
            {"WorkerId": c.worker, "AssignmentId": c.assignment, "BonusAmount": dollars(c.amount)}
            for c in self.books
            if c.kind == "bonus" and scope & {c.listing, c.assignment}
        ]
        return self._page(body, "BonusPayments", rows)

    def CreateQualificationType(self, body):
        taken = any(name == body["Name"] for name, _ in self.qualification_types.values())
        require(not taken, "You have already created a QualificationType with this name.")
        type_id = self.new_id()
        self.qualification_types[type_id] = body["Name"], self.clock()
        return {"QualificationType": {"QualificationTypeId": type_id, "Name": body["Name"]}}

    def ListQualificationTypes(self, body):
        """The search is loose, and lags half a minute behind."""
        rows = [
            {"QualificationTypeId": type_id, "Name": name}
            for type_id, (name, made) in self.qualification_types.items()
            if made < self.clock() - 30 and body.get("Query", "")[:4] in name
        ]
        return self._page(body, "QualificationTypes", rows)

    def AssociateQualificationWithWorker(self, body):
        require(body["QualificationTypeId"] in self.qualification_types, "It does not exist.")
        self.scores[body["QualificationTypeId"], body["WorkerId"]] = body.get("IntegerValue", 1)
        if body.get("SendNotification") is not False:
            self.emails.append(body["WorkerId"])
