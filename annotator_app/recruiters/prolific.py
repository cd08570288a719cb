"""Prolific. A listing is one Prolific study, whose total of places rises wave by wave."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from annotator_app.core.errors import InputError
from annotator_app.core.money import BASIS, Fees, to_major
from annotator_app.core.work_status import WorkStatus
from annotator_app.recruiters import base
from annotator_app.recruiters.base import (
    Arrival,
    BonusOrder,
    BusyError,
    ListingState,
    Offer,
    RefusedError,
    Spending,
    Wallet,
    WayOut,
    Work,
)
from annotator_app.recruiters.prolific_http import NotFoundError, ProlificApi

ENDPOINT = "https://api.prolific.com/api/v1"
SITE = "https://app.prolific.com"
ID_QUERY = "PROLIFIC_PID={{%PROLIFIC_PID%}}&SESSION_ID={{%SESSION_ID%}}&STUDY_ID={{%STUDY_ID%}}"
EVENT = "submission.status.change"
BLOCK_LIST = "participant_group_blocklist"
LEAST_REJECTION_LENGTH = 100

STATUSES = {
    "RESERVED": WorkStatus.WORKING,
    "ACTIVE": WorkStatus.WORKING,
    "AWAITING REVIEW": WorkStatus.SUBMITTED,
    "APPROVED": WorkStatus.APPROVED,
    "REJECTED": WorkStatus.REJECTED,
    "RETURNED": WorkStatus.RETURNED,
    "TIMED-OUT": WorkStatus.TIMED_OUT,
}


def _filters(offer: Offer) -> list[dict[str, Any]]:
    """The researcher's screeners, with our block list among any groups that they keep out."""
    chosen = offer.requirements.get("filters", [])
    rules = [rule for rule in chosen if rule.get("filter_id") != BLOCK_LIST]
    blocked = [
        group for rule in chosen if rule not in rules for group in rule.get("selected_values", [])
    ]
    blocked += filter(None, [offer.block_list])
    return [*rules, {"filter_id": BLOCK_LIST, "selected_values": blocked}] if blocked else rules


@dataclass
class ProlificRecruiter(base.PaidRecruiter):
    token: str = field(repr=False)
    workspace_id: str
    project_id: str
    endpoint: str = ENDPOINT
    worker_site: str = SITE
    timeout: float = base.TIMEOUT_SECONDS

    most_places = 100_000
    pays_lapsed = True
    bonus_has_key = False
    lag = timedelta(0)

    def __post_init__(self) -> None:
        self._api = ProlificApi(self.endpoint, self.token, self.timeout)

    def read_arrival(self, query: Mapping[str, str]) -> Arrival | None:
        ids = [query.get(name, "") for name in ("PROLIFIC_PID", "SESSION_ID", "STUDY_ID")]
        if not any(ids):
            return None
        if not all(re.fullmatch("[A-Za-z0-9]{1,64}", value) for value in ids):
            raise InputError("This link is not complete. Open the study from Prolific.")
        return Arrival(*ids)

    def way_out(self, arrival: Arrival, code: str) -> WayOut:
        return WayOut(f"{self.worker_site}/submissions/complete?cc={code}")

    def wallet(self) -> Wallet:
        """The fee rate, which depends on the account and its tax, is read off a quote."""
        balance = self._api.json("GET", f"workspaces/{self.workspace_id}/balance/")
        sample = {"reward": BASIS, "total_available_places": 1}
        quote = self._api.json("POST", "study-cost-calculator/", sample)
        fees = Fees(rate=round(quote["total_cost"]) - BASIS + 1, slack=1)
        return Wallet(balance["currency_code"], int(balance["available_balance"]), fees)

    def holds_place(self, arrival: Arrival) -> bool:
        try:
            row = self._api.json("GET", f"submissions/{arrival.assignment_id}/")
        except NotFoundError:
            return False
        is_theirs = (row["participant"], row["study_id"]) == (arrival.worker_id, arrival.listing_id)
        return is_theirs and STATUSES.get(row["status"]) == WorkStatus.WORKING

    def create_block_list(self, key: str) -> str:
        group = {"name": key, "workspace_id": self.workspace_id}
        return self._api.json("POST", "participant-groups/", group)["id"]

    def block(self, block_list: str, worker_ids: Sequence[str]) -> None:
        members = {"participant_ids": list(worker_ids)}
        self._api.send("POST", f"participant-groups/{block_list}/participants/", members)

    def posted(self) -> dict[str, str]:
        """A repeated create leaves a spare draft, so a published study wins."""
        studies = self._api.rows(f"projects/{self.project_id}/studies/")
        drafts_first = sorted(studies, key=lambda study: study["status"] != "UNPUBLISHED")
        return {study.get("internal_name") or "": study["id"] for study in drafts_first}

    def post(self, offer: Offer, *, key: str, places: int) -> str:
        """Make a draft. It costs nothing until `open` publishes it."""
        # Codes get passed around, so payment rests on the stored work and never on the code.
        code = {
            "code": offer.completion_code,
            "code_type": "COMPLETED",
            "actions": [{"action": "MANUALLY_REVIEW"}],
        }
        study = {
            "name": offer.title,
            "internal_name": key,
            "description": offer.description,
            "project": self.project_id,
            "external_study_url": f"{offer.entrance_url}?{ID_QUERY}",
            "prolific_id_option": "url_parameters",
            "total_available_places": places,
            "reward": offer.reward,
            "estimated_completion_time": offer.minutes,
            "maximum_allowed_time": offer.allowed_minutes,
            "device_compatibility": ["desktop"],
            "completion_codes": [code],
            "filters": _filters(offer),
        }
        return self._api.json("POST", "studies/", study)["id"]

    def read(self, listing_id: str, *, now: datetime) -> ListingState:
        study = self._study(listing_id)
        work = [
            Work(row["id"], row["participant_id"], STATUSES.get(row["status"], WorkStatus.OTHER))
            for row in self._api.rows("submissions/", study=listing_id, ordering="started_at")
        ]
        return ListingState(
            places=int(study["total_available_places"]),
            is_open=study["status"] in ("ACTIVE", "PUBLISHING"),
            is_quiet=all(row.status != WorkStatus.WORKING for row in work),
            work=work,
            is_paused=study["status"] == "PAUSED",
        )

    def raise_places(self, listing_id: str, *, key: str, current: int, total: int) -> None:
        self._api.send("PATCH", f"studies/{listing_id}/", {"total_available_places": total})

    def open(self, listing_id: str, *, now: datetime) -> None:
        self._move(listing_id, {"UNPUBLISHED": "PUBLISH", "PAUSED": "START"})

    def pause(self, listing_id: str) -> None:
        if self._move(listing_id, {"ACTIVE": "PAUSE"}) == "PUBLISHING":
            raise BusyError("Prolific is still publishing this study, and cannot pause it yet.")

    def close(self, listing_id: str) -> None:
        self._move(listing_id, {"ACTIVE": "STOP", "PAUSED": "STOP"})

    def approve(self, assignment_id: str) -> None:
        self._api.send("POST", f"submissions/{assignment_id}/transition/", {"action": "APPROVE"})

    def reject(self, assignment_id: str, message: str) -> None:
        verdict = {"action": "REJECT", "message": message, "rejection_category": "NO_DATA"}
        self._api.send("POST", f"submissions/{assignment_id}/transition/", verdict)

    def prepare_bonus(self, order: BonusOrder) -> str:
        """Set the payment up, which pays nothing, and check that it is the one we meant."""
        line = f"{order.assignment_id},{to_major(order.amount)}"
        request = {"study_id": order.listing_id, "csv_bonuses": line}
        batch = self._api.json("POST", "submissions/bonus-payments/", request)
        if round(batch["amount"]) != order.amount or batch["total_amount"] > order.most_cost:
            raise RefusedError("Prolific would charge more for this bonus than was reserved.")
        return batch["id"]

    def pay_bonus(self, order: BonusOrder, handle: str) -> None:
        """Each call pays again, and the money shows only minutes later."""
        self._api.send("POST", f"bulk-bonus-payments/{handle}/pay/")

    def bonuses_paid(self, assignment_id: str) -> list[int]:
        row = self._api.json("GET", f"submissions/{assignment_id}/")
        return [round(amount) for amount in row.get("bonus_payments") or []]

    def spending(self, listing_id: str) -> Spending:
        cost = self._api.json("GET", f"studies/{listing_id}/cost/")
        rewards, bonuses = cost["rewards"], cost["bonuses"]
        fees = sum(part[name]["amount"] for part in (rewards, bonuses) for name in ("fees", "tax"))
        return Spending(
            round(rewards["rewards"]["amount"]), round(bonuses["rewards"]["amount"]), round(fees)
        )

    def screeners(self) -> list[dict[str, Any]]:
        return self._api.json("GET", "filters/", workspace_id=self.workspace_id)["results"]

    def subscribe(self, url: str) -> str:
        """Use the workspace's secret if it has one: a new one would break its other hooks."""
        scope = {"workspace_id": self.workspace_id}
        secrets = self._api.json("GET", "hooks/secrets/", **scope)["results"]
        secret = secrets[0] if secrets else self._api.json("POST", "hooks/secrets/", scope)
        hooks = self._api.json("GET", "hooks/subscriptions/", **scope)["results"]
        if not any(hook["target_url"] == url for hook in hooks):
            wanted = scope | {"event_type": EVENT, "target_url": url}
            made = self._api.send("POST", "hooks/subscriptions/", wanted)
            proof = {"secret": made.headers.get("X-Hook-Secret", "")}
            self._api.send("POST", f"hooks/subscriptions/{made.json()['id']}/", proof)
        return secret["value"]

    def _study(self, study_id: str) -> dict[str, Any]:
        return self._api.json("GET", f"studies/{study_id}/")

    def _move(self, study_id: str, actions: Mapping[str, str]) -> str:
        """Take the action that suits the study's present status, if any does. Gives that status."""
        status = self._study(study_id)["status"]
        if action := actions.get(status):
            self._api.send("POST", f"studies/{study_id}/transition/", {"action": action})
        return status
