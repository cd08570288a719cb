"""One turn of a paid campaign: read the provider, buy, open or pause, pay, and reconcile.

A turn keeps nothing in memory for the next. Whatever fails, or is cut off by a crash, is found
unfinished in the rows and taken up again.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Max, Q
from django.utils import timezone

from annotator_app.core.work_status import WorkStatus
from annotator_app.models.ledger import Bonus
from annotator_app.models.recruiting import Campaign, Listing, Submission
from annotator_app.models.studies import Study
from annotator_app.models.visits import Visit
from annotator_app.recruiters.base import ListingState, PaidRecruiter, ProviderError, RefusedError
from annotator_app.selectors import places
from annotator_app.selectors.recruiting import crowd_of, demand_of
from annotator_app.services.crowds import (
    bonuses,
    late_rewards,
    listings,
    payments,
    reconciling,
    recruiting,
)
from annotator_app.services.crowds.block_lists import update_block_list
from annotator_app.services.crowds.launch_checks import address_problem
from annotator_app.services.crowds.provider_accounts import read_wallet, subscribe
from annotator_app.services.crowds.stopping import shut_doors
from annotator_app.services.crowds.waves import reserve_wave
from annotator_app.services.studies.studies import set_study_status

State, Wait = Campaign.State, Campaign.Wait
LEASE = timedelta(minutes=3)
WHILE_ACTIVE, WHILE_IDLE = timedelta(seconds=15), timedelta(minutes=30)
WATCHED_FOR = timedelta(days=35)
"""After its last change. Both providers approve undecided work within this time."""
MOST_FAILURES = 3
"""After this many unanswered steps, a turn leaves the provider alone, except to close its doors.

Refusals are not counted: a few that last would keep everyone behind them from being paid.
"""
BROKEN = "Praxino failed while recruiting and paying, and keeps trying. The server's log says why."


class LeaseLostError(Exception):
    """The turn took so long that another worker has the campaign."""


def steer(campaign_id: int) -> bool:
    """Take a turn, unless another worker is taking one."""
    now = timezone.now()
    idle = Campaign.objects.filter(Q(busy_until=None) | Q(busy_until__lt=now), pk=campaign_id)
    if not idle.filter(account__isnull=False).update(busy_until=now + LEASE):
        return False
    campaign = Campaign.objects.select_related("account", "study__project").get(pk=campaign_id)
    try:
        Turn(campaign, crowd_of(campaign.account), now + LEASE).take()
    except LeaseLostError:
        return False
    except Exception:
        Campaign.objects.filter(pk=campaign_id).update(problem=BROKEN)
        raise
    return True


@dataclass
class Turn:
    campaign: Campaign
    crowd: PaidRecruiter
    lease: datetime
    problems: list[str] = field(default_factory=list)
    failures: int = 0
    seen: dict[int, ListingState] = field(default_factory=dict)
    """The listings that this turn has read, by id. It buys and opens on no others."""

    def take(self) -> None:
        campaign = self.campaign
        if not campaign.reconciled_at and campaign.restored_at:
            self.reconcile()
        may_spend = not campaign.is_held and (campaign.reconciled_at or not campaign.restored_at)
        for listing in self.in_use():
            self.attempt(self.read, listing, always=True)
        self.follow_study()
        if may_spend:
            self.recruit()
            self.pay()
        elif campaign.state == State.STOPPED:
            self.problems += shut_doors(campaign)
        self.reconcile()
        self.finish()

    def attempt(self, step: Callable[..., Any], *arguments: Any, always: bool = False) -> bool:
        """One step's failure is noted, and holds up no other."""
        if self.failures >= MOST_FAILURES and not always:
            return False
        if self.lease < timezone.now() + LEASE * 0.8:
            self.renew(busy_until=timezone.now() + LEASE)
        try:
            step(*arguments)
        except ProviderError as error:
            self.problems.append(str(error))
            self.failures += not isinstance(error, RefusedError)
            return False
        return True

    def renew(self, **fields: Any) -> None:
        if not Campaign.objects.filter(pk=self.campaign.pk, busy_until=self.lease).update(**fields):
            raise LeaseLostError
        self.lease = fields["busy_until"]

    def in_use(self) -> list[Listing]:
        """Those not closed, and closed ones on which somebody is still to be paid."""
        unpaid = places.submissions_of(self.campaign).filter(status=WorkStatus.SUBMITTED)
        owing = Q(reserved__gt=0) | Q(pk__in=unpaid.values("listing"))
        return list(self.campaign.listings.filter(~Q(state=Listing.State.CLOSED) | owing))

    def read(self, listing: Listing) -> None:
        if not listing.provider_id:
            return
        self.seen[listing.pk] = state = listings.read(listing, self.crowd)
        if state.is_paused and not listing.paused_by_us:
            where = self.campaign.get_provider_display()
            recruiting.pause(campaign=self.campaign, because=f"It was paused on {where}'s site.")

    def follow_study(self) -> None:
        campaign, study = self.campaign, self.campaign.study
        study.refresh_from_db(fields=["status"])
        if campaign.is_live:
            if study.status == Study.Status.CLOSED or study.project.deleted_at:
                recruiting.stop(study=study, because="The study was closed.")
            elif study.status != Study.Status.LIVE:
                recruiting.pause(campaign=campaign, because="The study was paused.")

    def recruit(self) -> None:
        campaign = self.campaign
        campaign.waiting_for = self.buy() if campaign.state == State.RECRUITING else ""
        for listing in self.in_use():
            if listing.state != Listing.State.CLOSED:
                campaign.refresh_from_db(fields=["state"])
                is_wanted = campaign.state == State.RECRUITING and not campaign.waiting_for
                if is_wanted and listing.state == Listing.State.LIVE:
                    self.attempt(self.offer, listing)
                else:
                    self.attempt(self.withdraw, listing, always=True)
        if campaign.state == State.RECRUITING:
            self.attempt(update_block_list, campaign, self.crowd)
            self.attempt(subscribe, campaign.account, self.crowd)

    def buy(self) -> str:
        """Reserve a wave if one is due, and say what recruiting waits for, if anything."""
        if self.campaign.account and self.campaign.account.recall_at:
            return Wait.RECALL
        demand = demand_of(self.campaign.study)
        if demand.finished:
            return self.wind_up()
        if address_problem(self.campaign):
            return Wait.ADDRESS
        if not demand.people:
            return Wait.GRADING if demand.held_by_grading else Wait.WORK
        return "" if reserve_wave(self.campaign, self.crowd, wanted=demand.people) else Wait.BUDGET

    def wind_up(self) -> str:
        """Stop, once no verdict can be undone: a failed catch trial takes answers back.

        The last turn of waiting lets the searches take in what the last person did.
        """
        study = self.campaign.study
        recent = study.visits.filter(shown__gt=0, seen_at__gt=timezone.now() - places.GRACE)
        if recent.filter(stage__in=Visit.UNDER_WAY).exists():
            return Wait.WORK
        if self.campaign.waiting_for == Wait.FINISHING:
            recruiting.stop(study=study, because="No work was left.")
        return Wait.FINISHING

    def offer(self, listing: Listing) -> None:
        try:
            if not listing.provider_id:
                listings.post(listing, self.crowd, wanted=True)
                self.read(listing)
            if listing.pk in self.seen and listing.state == Listing.State.LIVE:
                listings.open_up(listing, self.crowd)
        except RefusedError as error:
            # Once may be a race with the provider. Twice running, it needs a person.
            if str(error) in self.campaign.problem:
                recruiting.pause(campaign=self.campaign, because=str(error))
            raise

    def withdraw(self, listing: Listing) -> None:
        if not listing.provider_id:
            listings.post(listing, self.crowd, wanted=False)
            self.read(listing)
        if listing.provider_id and (listing.is_open or listing.pk not in self.seen):
            listings.pause(listing, self.crowd)
            self.read(listing)
        if listing.state == Listing.State.ENDING and listing.pk in self.seen:
            listings.end_if_quiet(listing, self.crowd)

    def pay(self) -> None:
        read = [listing for listing in self.in_use() if listing.pk in self.seen]
        for listing in read:
            owed = listings.addressed(payments.to_settle(listing), self.seen[listing.pk])
            self.pay_each(listing, owed, payments.settle)
        restored = self.campaign.restored_at
        if restored and restored > timezone.now() - bonuses.SHOWS_WITHIN:
            return  # A bonus that the old copy sent may not show in the provider's books yet.
        for listing in read if self.crowd.pays_lapsed else []:
            late_rewards.end_abandoned_visits(listing)
            self.pay_each(listing, late_rewards.to_approve(listing), late_rewards.approve)
            late_rewards.reserve_bonuses(listing)
        for bonus in bonuses.due_now(self.campaign):
            self.attempt(bonuses.advance, bonus, self.crowd)

    def pay_each(
        self, listing: Listing, owed: Iterable[Submission], step: Callable[..., None]
    ) -> None:
        if [row for row in owed if self.attempt(step, row, self.crowd)]:
            self.attempt(self.read, listing)

    def reconcile(self) -> None:
        campaign, now = self.campaign, timezone.now()
        is_first = not campaign.reconciled_at
        if is_first and campaign.restored_at:
            is_first = self.attempt(reconciling.find_lost_listings, campaign, self.crowd)
            if not is_first:
                return
        due = reconciling.due(campaign)
        done = [self.attempt(reconciling.reconcile, listing, self.crowd) for listing in due]
        if (done or is_first) and all(done):
            campaign.reconciled_at = now
            campaign.save(update_fields=["reconciled_at"])
            self.attempt(read_wallet, campaign.account, self.crowd)

    def finish(self) -> None:
        campaign, now = self.campaign, timezone.now()
        campaign.refresh_from_db(fields=["state", "reserved"])
        is_posted = campaign.unclosed_listings().exists()
        if campaign.state == State.STOPPED and not is_posted:
            self.close_study()
        due_at: datetime | None = now + WHILE_ACTIVE
        if not (is_posted or self.problems or self.is_moving()):
            changed = campaign.listings.aggregate(at=Max("active_at"))["at"] or now - WATCHED_FOR
            due_at = now + WHILE_IDLE if campaign.reserved or changed > now - WATCHED_FOR else None
        waiting_for = campaign.waiting_for if campaign.state == State.RECRUITING else ""
        problem = "\n".join(dict.fromkeys(self.problems))
        self.renew(busy_until=None, due_at=due_at, problem=problem, waiting_for=waiting_for)

    def is_moving(self) -> bool:
        on_its_way = [Bonus.State.RESERVED, Bonus.State.SENDING]
        sending = places.bonuses_of(self.campaign).filter(state__in=on_its_way)
        return self.campaign.state == State.RECRUITING or sending.exists()

    def close_study(self) -> None:
        """The study stays live until the last paid person has left it."""
        study = self.campaign.study
        if study.status == Study.Status.LIVE:
            set_study_status(study=study, status=Study.Status.PAUSED)
