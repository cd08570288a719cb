"""Amazon Mechanical Turk, through boto3. A listing is a HIT that frames our page."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cached_property, lru_cache
from typing import Any
from xml.sax.saxutils import escape

from annotator_app.core.errors import InputError
from annotator_app.core.money import Fees, to_major, to_minor
from annotator_app.core.work_status import WorkStatus
from annotator_app.recruiters import base
from annotator_app.recruiters.base import (
    Arrival,
    BonusOrder,
    BusyError,
    ListingState,
    Offer,
    OutcomeUnknownError,
    RefusedError,
    Spending,
    Wallet,
    WayOut,
    Work,
)

SANDBOX_ENDPOINT = "https://mturk-requester-sandbox.us-east-1.amazonaws.com"
SANDBOX_SITE = "https://workersandbox.mturk.com"
LIVE_ENDPOINT = "https://mturk-requester.us-east-1.amazonaws.com"
LIVE_SITE = "https://www.mturk.com"

FEES = Fees(rate=2000)
PREVIEW = "ASSIGNMENT_ID_NOT_AVAILABLE"
LIFETIME = timedelta(hours=1)
"""A HIT is renewed while it is wanted, so one whose server has died ends by itself."""

QUESTION = (
    '<ExternalQuestion xmlns="http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas/'
    '2006-07-14/ExternalQuestion.xsd"><ExternalURL>{url}</ExternalURL>'
    "<FrameHeight>0</FrameHeight></ExternalQuestion>"
)
COUNTRY = "00000000000000000071"
AT_LEAST = {"approval_percent": "000000000000000000L0", "approved_hits": "00000000000000000040"}


@lru_cache(maxsize=16)
def _client(endpoint: str, key_id: str, secret: str, timeout: float) -> Any:
    import boto3
    from botocore.config import Config

    # At DEBUG, botocore logs each request's signed headers.
    logging.getLogger("botocore").setLevel(logging.WARNING)
    # Left alone, botocore would send a bonus again after a 500.
    once = Config(retries={"total_max_attempts": 1}, connect_timeout=timeout, read_timeout=timeout)
    session = boto3.Session(key_id, secret, region_name="us-east-1")
    return session.client("mturk", endpoint_url=endpoint, config=once)


def qualifications(offer: Offer) -> list[dict[str, Any]]:
    wanted = offer.requirements
    rules: list[dict[str, Any]] = [
        {
            "QualificationTypeId": type_id,
            "Comparator": "GreaterThanOrEqualTo",
            "IntegerValues": [wanted[name]],
        }
        for name, type_id in AT_LEAST.items()
        if wanted.get(name)
    ]
    if countries := wanted.get("countries"):
        locales = [{"Country": country} for country in countries]
        rules.append({"QualificationTypeId": COUNTRY, "Comparator": "In", "LocaleValues": locales})
    if offer.block_list:
        rules.append({"QualificationTypeId": offer.block_list, "Comparator": "DoesNotExist"})
    return [rule | {"ActionsGuarded": "DiscoverPreviewAndAccept"} for rule in rules]


@dataclass
class MTurkRecruiter(base.PaidRecruiter):
    key_id: str = field(repr=False)
    secret: str = field(repr=False)
    endpoint: str = SANDBOX_ENDPOINT
    worker_site: str = SANDBOX_SITE
    timeout: float = base.TIMEOUT_SECONDS

    most_places = 9  # From ten places the fee doubles.
    pays_lapsed = False  # Work that was never submitted does not exist for the API.
    bonus_has_key = True
    lag = timedelta(minutes=10)

    def read_arrival(self, query: Mapping[str, str]) -> Arrival | None:
        if query.get("assignmentId", PREVIEW) == PREVIEW:
            return None
        ids = [query.get(name, "") for name in ("workerId", "assignmentId", "hitId")]
        is_ours = query.get("turkSubmitTo", "").rstrip("/") == self.worker_site
        if not (is_ours and all(re.fullmatch("[A-Z0-9]{1,64}", value) for value in ids)):
            raise InputError("This link is not complete. Open the task from MTurk.")
        return Arrival(*ids)

    def way_out(self, arrival: Arrival, code: str) -> WayOut:
        fields = {"assignmentId": arrival.assignment_id, "receipt": code}
        return WayOut(f"{self.worker_site}/mturk/externalSubmit", fields)

    def wallet(self) -> Wallet:
        return Wallet("USD", to_minor(self._call("get_account_balance")["AvailableBalance"]), FEES)

    def holds_place(self, arrival: Arrival) -> bool:
        """MTurk does not say who is at work, only that somebody is."""
        return self._hit(arrival.listing_id)["NumberOfAssignmentsPending"] > 0

    def create_block_list(self, key: str) -> str:
        try:
            made = self._call(
                "create_qualification_type",
                Name=key,
                Description="Has already taken part in one of our studies.",
                QualificationTypeStatus="Active",
            )
        except RefusedError as error:
            if "already created" not in str(error):
                raise
            return self._find_qualification(key)
        return made["QualificationType"]["QualificationTypeId"]

    def block(self, block_list: str, worker_ids: Sequence[str]) -> None:
        for worker_id in worker_ids:
            self._call(
                "associate_qualification_with_worker",
                QualificationTypeId=block_list,
                WorkerId=worker_id,
                IntegerValue=1,
                SendNotification=False,
            )

    def posted(self) -> dict[str, str]:
        hits = self._list("list_hits", "HITs")
        return {hit.get("RequesterAnnotation", ""): hit["HITId"] for hit in hits}

    def post(self, offer: Offer, *, key: str, places: int) -> str:
        try:
            made = self._call(
                "create_hit",
                Title=offer.title,
                Description=offer.description,
                Keywords="video, study, research",
                Reward=to_major(offer.reward),
                AssignmentDurationInSeconds=offer.allowed_minutes * 60,
                LifetimeInSeconds=int(LIFETIME.total_seconds()),
                MaxAssignments=places,
                Question=QUESTION.format(url=escape(offer.entrance_url)),
                QualificationRequirements=qualifications(offer),
                RequesterAnnotation=key,
                UniqueRequestToken=key,
            )
        except RefusedError as error:
            if "hitalreadyexists" in str(error).lower():
                raise OutcomeUnknownError("MTurk already has this HIT.") from None
            raise
        return made["HIT"]["HITId"]

    def read(self, listing_id: str, *, now: datetime) -> ListingState:
        hit = self._hit(listing_id)
        return ListingState(
            places=hit["MaxAssignments"],
            is_open=hit["Expiration"] > now,
            is_quiet=hit["NumberOfAssignmentsPending"] == 0,
            work=self._work(listing_id),
        )

    def raise_places(self, listing_id: str, *, key: str, current: int, total: int) -> None:
        self._call(
            "create_additional_assignments_for_hit",
            HITId=listing_id,
            NumberOfAdditionalAssignments=total - current,
            UniqueRequestToken=f"{key}-from-{current}",
        )

    def open(self, listing_id: str, *, now: datetime) -> None:
        self._call("update_expiration_for_hit", HITId=listing_id, ExpireAt=now + LIFETIME)

    def pause(self, listing_id: str) -> None:
        long_ago = datetime(2015, 1, 1, tzinfo=UTC)
        self._call("update_expiration_for_hit", HITId=listing_id, ExpireAt=long_ago)

    def close(self, listing_id: str) -> None:
        """An expired HIT is closed. Deleting it would lose the record of who was paid."""

    def approve(self, assignment_id: str) -> None:
        self._call("approve_assignment", AssignmentId=assignment_id)

    def reject(self, assignment_id: str, message: str) -> None:
        self._call("reject_assignment", AssignmentId=assignment_id, RequesterFeedback=message)

    def prepare_bonus(self, order: BonusOrder) -> str:
        return order.key

    def pay_bonus(self, order: BonusOrder, handle: str) -> None:
        self._call(
            "send_bonus",
            WorkerId=order.worker_id,
            AssignmentId=order.assignment_id,
            BonusAmount=to_major(order.amount),
            Reason=order.reason,
            UniqueRequestToken=handle,
        )

    def bonuses_paid(self, assignment_id: str) -> list[int]:
        return self._bonuses(AssignmentId=assignment_id)

    def spending(self, listing_id: str) -> Spending:
        """MTurk reports no fees, so they are worked out from its price list."""
        reward = to_minor(self._hit(listing_id)["Reward"])
        rewards = [reward for work in self._work(listing_id) if work.status == WorkStatus.APPROVED]
        bonuses = self._bonuses(HITId=listing_id)
        return Spending(sum(rewards), sum(bonuses), sum(map(FEES.on, rewards + bonuses)))

    def _hit(self, hit_id: str) -> dict[str, Any]:
        return self._call("get_hit", HITId=hit_id)["HIT"]

    def _work(self, hit_id: str) -> list[Work]:
        return [
            Work(row["AssignmentId"], row["WorkerId"], WorkStatus(row["AssignmentStatus"].lower()))
            for row in self._list("list_assignments_for_hit", "Assignments", HITId=hit_id)
        ]

    def _bonuses(self, **scope: str) -> list[int]:
        rows = self._list("list_bonus_payments", "BonusPayments", **scope)
        return [to_minor(row["BonusAmount"]) for row in rows]

    def _find_qualification(self, name: str) -> str:
        own = {"Query": name, "MustBeRequestable": False, "MustBeOwnedByCaller": True}
        for row in self._list("list_qualification_types", "QualificationTypes", **own):
            if row["Name"] == name:
                return row["QualificationTypeId"]
        raise BusyError("MTurk does not list the new qualification yet.")

    def _list(self, operation: str, items: str, **arguments: Any) -> Iterator[dict[str, Any]]:
        while True:
            page = self._call(operation, MaxResults=100, **arguments)
            yield from page.get(items, [])
            if not page.get("NextToken"):
                return
            arguments["NextToken"] = page["NextToken"]

    @cached_property
    def _api(self) -> Any:
        return _client(self.endpoint, self.key_id, self.secret, self.timeout)

    def _call(self, operation: str, **arguments: Any) -> dict[str, Any]:
        from botocore import exceptions

        base.require_secret(self.secret)  # Or boto3 would look for the machine's own.
        try:
            return getattr(self._api, operation)(**arguments)
        except exceptions.ClientError as error:
            raise self._explain(error.response) from None
        except (exceptions.EndpointConnectionError, exceptions.ConnectTimeoutError):
            raise BusyError("MTurk cannot be reached.") from None
        except exceptions.BotoCoreError:
            raise OutcomeUnknownError("MTurk did not answer.") from None

    def _explain(self, response: Mapping[str, Any]) -> base.ProviderError:
        status, error = response["ResponseMetadata"]["HTTPStatusCode"], response["Error"]
        if status == 429 or error.get("Code") == "ThrottlingException":
            return BusyError("MTurk asks us to slow down.")
        if status >= 500 or error.get("Code") == "ServiceFault":
            return OutcomeUnknownError(f"MTurk failed with status {status}.")
        code = response.get("TurkErrorCode") or error.get("Code")
        message = re.sub(r"\s*\(\d+( s)?\)$", "", error.get("Message", ""))  # Its time stamp.
        text = f"MTurk refused ({code}): {message}"
        return RefusedError(base.without([self.secret, self.key_id], text))
