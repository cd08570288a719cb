"""A strict Prolific API on loopback.

Where Prolific's documents leave a behaviour open, the fake takes the harsher reading.
"""

import json
import math
import re
from decimal import Decimal

from tests.fakes.prolific_market import ProlificMarket, Study
from tests.fakes.service import Reply, require

TOKEN, WORKSPACE, PROJECT = "made-up-prolific-token", "a" * 24, "b" * 24
REQUIRED = {
    *("name", "description", "external_study_url", "prolific_id_option"),
    *("total_available_places", "reward", "estimated_completion_time"),
}
CHANGEABLE = {"internal_name", "total_available_places", "access_details", "submissions_config"}
OPTIONAL = {
    *("completion_codes", "project", "filters", "maximum_allowed_time"),
    *("metadata", "device_compatibility", *CHANGEABLE),
}
TRANSITIONS = {
    ("UNPUBLISHED", "PUBLISH"): "PUBLISHING",
    ("ACTIVE", "PAUSE"): "PAUSED",
    ("PAUSED", "START"): "ACTIVE",
    ("ACTIVE", "STOP"): "COMPLETED",
    ("PAUSED", "STOP"): "COMPLETED",
}
ROUTES = {
    "GET workspaces/*/balance/": "balance_of",
    "POST study-cost-calculator/": "quote",
    "GET filters/": "list_filters",
    "POST studies/": "create_study",
    "GET studies/*/": "get_study",
    "PATCH studies/*/": "change_study",
    "DELETE studies/*/": "delete_study",
    "POST studies/*/transition/": "move_study",
    "GET studies/*/cost/": "cost",
    "GET projects/*/studies/": "list_studies",
    "GET submissions/": "list_submissions",
    "GET submissions/*/": "get_submission",
    "POST submissions/*/transition/": "move_submission",
    "POST submissions/bulk-approve/": "bulk_approve",
    "POST submissions/bonus-payments/": "set_up_bonuses",
    "POST bulk-bonus-payments/*/pay/": "pay_bonuses",
    "POST participant-groups/": "create_group",
    "POST participant-groups/*/participants/": "add_to_group",
    "GET hooks/secrets/": "list_secrets",
    "POST hooks/secrets/": "create_secret",
    "GET hooks/subscriptions/": "list_subscriptions",
    "POST hooks/subscriptions/": "subscribe",
    "POST hooks/subscriptions/*/": "confirm_subscription",
}
FILTERS = [
    {
        "filter_id": "age",
        "title": "Age",
        "type": "range",
        "data_type": "integer",
        "min": 18,
        "max": 100,
    },
    {
        "filter_id": "fluent-languages",
        "title": "Fluent languages",
        "question": "In which languages are you fluent?",
        "type": "select",
        "data_type": "ChoiceID",
        "choices": {"0": "English", "1": "French", "2": "Welsh"},
    },
    {
        "filter_id": "custom_blocklist",
        "title": "Custom blocklist",
        "type": "select",
        "data_type": "ParticipantID",
        "choices": {},
    },
]
ID = re.compile("[0-9a-f]{24}")


def found(table, key):
    require(key in table, "Not found.", status=404)
    return table[key]


class FakeProlific(ProlificMarket):
    """`delay` is how long publishing takes, and a twentieth of how long a bonus takes."""

    provider, paying_operation = "prolific", "pay_bonuses"
    approvable = ("AWAITING REVIEW",)
    """Through the API. Prolific's site also approves lapsed work, and its API may or may not."""

    def __init__(self, *, page_size=20, delay=10, wallet_busy_for=0, **options):
        super().__init__(**options)
        self.page_size, self.delay, self.wallet_busy_for = page_size, delay, wallet_busy_for
        self.batches, self.published_at, self.wallet_used_at = {}, [], 0

    @property
    def credentials(self):
        """What Praxino's API needs to connect an account here."""
        account = {"provider": "prolific", "name": "Lab", "secret": TOKEN}
        ids = {"workspace_id": WORKSPACE, "provider_project_id": PROJECT}
        return account | ids | {"endpoint": f"{self.url}/api/v1", "worker_site": self.site}

    def operation(self, request):
        if not request.path.startswith("/api/v1/"):
            return None
        route = ID.sub("*", request.path.removeprefix("/api/v1/"))
        return ROUTES.get(f"{request.method} {route}", "unknown")

    def perform(self, operation, request):
        given = request.headers.get("Authorization")
        require(given == f"Token {TOKEN}", f"Bad credentials: {given}", status=401)
        require(operation != "unknown", "Not found.", status=404)
        data = json.loads(request.body) if request.body else request.query
        result = getattr(self, operation)(data, *ID.findall(request.path))
        return result if isinstance(result, Reply) else Reply(body=result)

    def refusal(self, refusal):
        text = str(refusal)
        detail = self.random.choice([text, [text], {"field": [text]}])
        error = {"status": refusal.status, "error_code": 1, "title": "Error", "detail": detail}
        shapes = [{"error": error}, error, {"message": "Error", "detail": text}]
        return Reply(refusal.status, self.random.choice(shapes))

    def throttled(self):
        return Reply(429, {"error": {"status": 429, "title": "Throttled", "detail": "Slow down."}})

    def failure(self):
        return self.random.choice([Reply.html("<h1>Bad Gateway</h1>", 502), Reply(500, {})])

    def _page(self, query, rows):
        number = int(query.get("page", 1))
        size = min(int(query.get("page_size", 20)), self.page_size)
        require(number == 1 or (number - 1) * size < len(rows), "Invalid page.", status=404)
        following = f"{self.url}/?page={number + 1}" if number * size < len(rows) else None
        return {
            "results": rows[(number - 1) * size : number * size],
            "meta": {"count": len(rows)},
            "_links": {"next": {"href": following}},
        }

    def _use_wallet(self):
        is_free = self.clock() - self.wallet_used_at >= self.wallet_busy_for
        require(is_free, "The wallet is busy.", status=429)
        self.wallet_used_at = self.clock()

    def _afford(self, study, places):
        cost = places * self.gross(study.fields["reward"])
        require(cost <= self.available, "Insufficient funds.")

    def _check_study(self, fields):
        require(set(fields) >= REQUIRED, f"Required: {sorted(REQUIRED - set(fields))}")
        require(set(fields) <= REQUIRED | OPTIONAL, "Unknown fields.")
        require(fields.get("project") == PROJECT, "No such project.")
        require(self.is_public_https(fields["external_study_url"]), "The address is not valid.")
        require(type(fields["reward"]) is int and fields["total_available_places"] > 0, "Bad size.")
        minutes = fields["estimated_completion_time"]
        require(fields["reward"] * 60 >= 600 * minutes, "The reward is below £6 an hour.")
        least = 2 + 2 * minutes + 2 * math.sqrt(minutes)
        require(fields.get("maximum_allowed_time", least) >= least, "The time is too short.")
        codes = fields.get("completion_codes", [])
        require(0 < len(codes) == len({code["code"] for code in codes}), "Give distinct codes.")
        for code in codes:
            actions = {step["action"] for step in code["actions"]}
            require(not {"MANUALLY_REVIEW", "AUTOMATICALLY_APPROVE"} <= actions, "Actions clash.")
            gated = {"FIXED_SCREEN_OUT_PAYMENT", "DYNAMIC_PAYMENT"}
            require(code["code_type"] and not actions & gated, "Not enabled for this workspace.")
        rules = fields.get("filters", [])
        require(len(rules) == len({rule["filter_id"] for rule in rules}), "A filter is repeated.")
        for rule in rules:
            self._check_filter(rule)

    def _check_filter(self, rule):
        offered = {
            row["filter_id"]: row
            for row in self.list_filters({"workspace_id": WORKSPACE})["results"]
        }
        require(kind := offered.get(rule["filter_id"]), "No such filter.")
        if kind["type"] == "range":
            bounds = rule.get("selected_range", {})
            require(bounds and set(bounds) <= {"lower", "upper"}, "Give a bound.")
            valid = (type(n) is int and kind["min"] <= n <= kind["max"] for n in bounds.values())
        else:
            require(values := rule.get("selected_values"), "Select a value.")
            is_id = kind["data_type"] == "ParticipantID"
            valid = (ID.fullmatch(value) if is_id else value in kind["choices"] for value in values)
        require(all(valid), f"A value of {rule['filter_id']} is not valid.")

    def list_filters(self, query):
        """Groups are offered only for the workspace that is named."""
        groups = dict.fromkeys(
            self.groups if query.get("workspace_id") == WORKSPACE else [], "Group"
        )
        block_list = {
            "filter_id": "participant_group_blocklist",
            "title": "Participant group blocklist",
            "type": "select",
            "data_type": "ParticipantGroupID",
            "choices": groups,
        }
        return {"results": [*FILTERS, block_list]}

    def balance_of(self, data, workspace):
        require(workspace == WORKSPACE, "Not found.", status=404)
        totals = {"total_balance": self.balance, "available_balance": self.available}
        return {"currency_code": "GBP", **totals}

    def quote(self, data):
        return {"total_cost": self.gross(data["reward"]) * data["total_available_places"]}

    def create_study(self, data):
        self._check_study(data)
        study = Study(self.new_id(), data)
        self.studies[study.id] = study
        return Reply(201, self.get_study({}, study.id))

    def get_study(self, data, study_id):
        study = found(self.studies, study_id)
        return study.fields | {"id": study.id, "status": study.status}

    def list_studies(self, query, project):
        require(project == PROJECT, "Not found.", status=404)
        return self._page(query, [self.get_study({}, key) for key in self.studies])

    def change_study(self, data, study_id):
        study = found(self.studies, study_id)
        if study.status != "UNPUBLISHED":
            require(set(data) <= CHANGEABLE, "That cannot change after publication.")
            if total := data.get("total_available_places"):
                require(total > study.places, "Places can only be increased.")
                self._afford(study, total - study.places)
                study.stopped = False
        self._check_study(study.fields | data)
        study.fields |= data
        self.settle(study)
        return self.get_study({}, study_id)

    def delete_study(self, data, study_id):
        require(found(self.studies, study_id).status == "UNPUBLISHED", "Only drafts.")
        del self.studies[study_id]

    def move_study(self, data, study_id):
        study, action = found(self.studies, study_id), data["action"]
        require((study.status, action) in TRANSITIONS, f"Cannot {action} when {study.status}.")
        if action == "PUBLISH":
            recent = [when for when in self.published_at if when > self.clock() - 60]
            require(len(recent) < 5, "Too many studies were published.", status=429)
            self._afford(study, study.places)
            self.published_at = [*recent, self.clock()]
            self.later(self.delay, lambda: setattr(study, "status", "ACTIVE"))
        study.status, study.stopped = TRANSITIONS[study.status, action], action == "STOP"
        if action == "STOP":
            for work in study.submissions:
                if work.status == "ACTIVE":
                    self.move(work, "RETURNED")
        self.settle(study)
        return self.get_study({}, study_id)

    def cost(self, query, study_id):
        def total(kind):
            paid = [c.amount for c in self.books if (c.kind, c.listing) == (kind, study_id)]
            extras = [self.fee_and_tax(amount) for amount in paid]
            sums = sum(paid), sum(fee for fee, _ in extras), sum(tax for _, tax in extras)
            names = ("rewards", "fees", "tax")
            return {n: {"amount": s, "currency": "GBP"} for n, s in zip(names, sums, strict=True)}

        found(self.studies, study_id)
        return {"rewards": total("reward"), "bonuses": total("bonus")}

    def list_submissions(self, query):
        require(query.get("study"), "A study is required.")
        rows = [
            {"id": w.id, "participant_id": w.worker, "status": w.status, "study_code": w.code}
            for w in found(self.studies, query["study"]).submissions
        ]
        return self._page(query, rows)

    def get_submission(self, query, work_id):
        work = found(self.submissions, work_id)
        ids = {"id": work.id, "participant": work.worker, "study_id": work.study.id}
        state = {"status": work.status, "entered_code": work.code, "bonus_payments": work.bonuses}
        return ids | state

    def move_submission(self, data, work_id):
        work = found(self.submissions, work_id)
        target = found({"APPROVE": "APPROVED", "REJECT": "REJECTED"}, data["action"])
        if work.status != target:
            allowed = self.approvable if target == "APPROVED" else ("AWAITING REVIEW",)
            require(work.status in allowed, f"The submission is {work.status}.")
            if target == "APPROVED":
                self._use_wallet()
                self.pay(work)
            else:
                require(len(data.get("message", "")) >= 100, "The message is too short.")
                require(data.get("rejection_category"), "A category is required.")
                self.move(work, target)
        return self.get_submission({}, work_id)

    def bulk_approve(self, data):
        self._use_wallet()
        for work in [found(self.submissions, key) for key in data["submission_ids"]]:
            self.later(self.delay, lambda w=work: w.status == "AWAITING REVIEW" and self.pay(w))
        return "The request to bulk approve has been made successfully."

    def set_up_bonuses(self, data):
        study, lines = found(self.studies, data["study_id"]), []
        for line in data["csv_bonuses"].splitlines():
            who, units = line.split(",")
            matches = [work for work in study.submissions if who in (work.id, work.worker)]
            require(matches, f"{who} did not take part in this study.")
            lines.append((matches[0], int(Decimal(units) * 100)))
        batch_id, amount = self.new_id(), sum(amount for _, amount in lines)
        self.batches[batch_id] = lines
        fees, vat = self.fee_and_tax(amount)
        totals = {"amount": amount, "fees": fees, "vat": vat, "total_amount": self.gross(amount)}
        return Reply(201, {"id": batch_id, **totals})

    def pay_bonuses(self, data, batch_id):
        lines = found(self.batches, batch_id)
        require(sum(self.gross(amount) for _, amount in lines) <= self.available, "No funds.")
        self._use_wallet()
        for line in lines:
            self.later(20 * self.delay, lambda line=line: self.pay_bonus(*line))
        return Reply(202, "The request to pay the bonuses has been made successfully.")

    def create_group(self, data):
        require(data.get("name") and data.get("workspace_id") == WORKSPACE, "Bad group.")
        group_id = self.new_id()
        self.groups[group_id] = {}
        return Reply(201, {"id": group_id})

    def add_to_group(self, data, group_id):
        require(all(map(ID.fullmatch, data["participant_ids"])), "Not a participant's id.")
        for worker in data["participant_ids"]:
            found(self.groups, group_id).setdefault(worker, self.clock())
        return {"results": []}

    def list_secrets(self, query):
        require(query.get("workspace_id") == WORKSPACE, "A workspace is required.")
        return {"results": [{"value": self.hook_secret}] if self.hook_secret else []}

    def create_secret(self, data):
        self.hook_secret = f"made-up-hook-secret-{self.new_id()}"
        return Reply(201, {"value": self.hook_secret})

    def list_subscriptions(self, query):
        return {"results": [hook for hook in self.subscriptions.values() if hook["is_enabled"]]}

    def subscribe(self, data):
        require(self.hook_secret, "Create a secret first.")
        require(self.is_public_https(data["target_url"]), "The target must use HTTPS.")
        hook = data | {"id": self.new_id(), "is_enabled": False}
        self.subscriptions[hook["id"]] = hook
        return Reply(201, hook, {"X-Hook-Secret": hook["id"][::-1]})

    def confirm_subscription(self, data, hook_id):
        require(data.get("secret") == hook_id[::-1], "Wrong secret.")
        found(self.subscriptions, hook_id)["is_enabled"] = True
        return self.subscriptions[hook_id]
