"""A researcher's verbs for a campaign. `steering` then carries them to the provider."""

from typing import Any

from django.db import transaction
from django.utils import timezone

from annotator_app.core.errors import ConflictError, InputError
from annotator_app.core.money import fair_reward, show
from annotator_app.models.jobs import Lane
from annotator_app.models.recruiting import Campaign, Listing, Provider, ProviderAccount
from annotator_app.models.studies import Study
from annotator_app.models.users import User
from annotator_app.selectors.recruiting import campaign_of, estimate_of
from annotator_app.services.crowds import ledger
from annotator_app.services.crowds.launch_checks import launch_checks
from annotator_app.services.jobs import enqueue
from annotator_app.services.studies.studies import set_study_status

State = Campaign.State
CHANGEABLE_WHILE_LIVE = {"budget", "wave_size", "id_parameter", "return_url"}
MINUTES_A_TASK = 4
TITLES: dict[str, str] = {
    Study.Kind.RECOGNITION: "Say what a few very small video clips show",
    Study.Kind.ANNOTATION: "Mark who does what in short videos",
}
DESCRIPTIONS: dict[str, str] = {
    Study.Kind.RECOGNITION: "Watch a few tiny looping clips, and type what each one shows.",
    Study.Kind.ANNOTATION: "Draw around the people, animals and things that act in a few videos, "
    "and say what they do. You need a mouse.",
}


def wake(campaign: Campaign) -> None:
    """Have a worker look at the campaign now, rather than at its next turn."""
    Campaign.objects.filter(pk=campaign.pk).update(due_at=timezone.now())
    steer_soon(campaign.pk)


def steer_soon(campaign_id: int, *, delay: float = 0) -> None:
    args, key = {"campaign_id": campaign_id}, f"crowds.steer:{campaign_id}"
    enqueue(kind="crowds.steer", args=args, lane=Lane.STUDIES, key=key, delay=delay, keep=False)


@transaction.atomic
def set_terms(*, study: Study, **terms: Any) -> Campaign:
    """Change a campaign, making it if need be. What people were promised stays as it is."""
    defaults: dict[str, Any] = {
        "title": TITLES[study.kind],
        "description": DESCRIPTIONS[study.kind],
    }
    if study.kind == Study.Kind.ANNOTATION:
        defaults["minutes"] = MINUTES_A_TASK * (study.batch.tasks_per_visit + 2)  # Practice, gold.
    ledger.lock(Campaign.objects.get_or_create(study=study, defaults=defaults)[0])
    campaign = campaign_of(study)
    if account := terms.get("account"):
        fair = fair_reward(terms.get("minutes", campaign.minutes), account.currency)
        terms = {"provider": account.provider, "reward": campaign.reward or fair} | terms
    elif terms.get("provider", campaign.provider) != campaign.provider:
        terms["account"] = None
    changed = {name: value for name, value in terms.items() if getattr(campaign, name) != value}
    _require_changeable(campaign, set(changed))
    if changed.keys() & {"provider", "account"}:
        changed |= {"state": State.DRAFT, "due_at": None, "block_list": "", "is_held": False}
    for name, value in changed.items():
        setattr(campaign, name, value)
    if campaign.account and campaign.account.provider != campaign.provider:
        raise InputError(f"That is not a {campaign.get_provider_display()} account.")
    least = max(campaign.reserved + campaign.paid, int(campaign.is_live))
    if "budget" in changed and campaign.budget < least:
        raise ConflictError(f"The budget cannot be less than {show(least, campaign.currency)}.")
    campaign.save(update_fields=list(changed))
    if campaign.is_paid and campaign.state != State.DRAFT:
        wake(campaign)
    return campaign


def _require_changeable(campaign: Campaign, names: set[str]) -> None:
    if names & {"provider", "account"} and campaign.listings.exists():
        raise ConflictError(
            "This study has posted with its account, so it cannot change to another."
        )
    in_use = campaign.unclosed_listings().exists()
    if (fixed := names - CHANGEABLE_WHILE_LIVE) and (campaign.is_live or in_use):
        raise ConflictError(
            f"Stop recruiting, and let those at work finish, to change: {', '.join(sorted(fixed))}."
        )


def launch(*, campaign: Campaign, user: User, confirmed_total: int) -> None:
    """Go live, if every check passes and the researcher has confirmed today's estimate."""
    if not campaign.is_paid:
        raise ConflictError("Choose a paid crowd first. A link needs no launch: open the study.")
    if problems := [check.problem for check in launch_checks(campaign) if check.problem]:
        raise ConflictError(" ".join(problems), {"problems": problems})
    with transaction.atomic():
        ledger.lock(campaign)
        campaign.refresh_from_db()
        estimate = estimate_of(campaign)
        if confirmed_total != estimate["total"]:
            total = show(int(estimate["total"]), campaign.currency)
            raise ConflictError(f"The estimate is {total}. Confirm that figure.", estimate)
        campaign.confirmed_estimate, campaign.confirmed_by = estimate, user
        campaign.save(update_fields=["confirmed_estimate", "confirmed_by"])
        _start(campaign)


@transaction.atomic
def resume(*, campaign: Campaign) -> None:
    if campaign.pk:
        ledger.lock(campaign)
    if campaign.state != State.PAUSED:
        raise ConflictError("Only paused recruiting can be resumed.")
    _start(campaign)


def _start(campaign: Campaign) -> None:
    if campaign.is_held:
        raise ConflictError("This study is on hold since a restore. Lift the hold first.")
    set_study_status(study=campaign.study, status=Study.Status.LIVE)
    campaign.listings.update(paused_by_us=True)  # Whoever paused them, they may open now.
    _set_state(campaign, State.RECRUITING)


@transaction.atomic
def pause(*, campaign: Campaign, because: str = "") -> None:
    """Let nobody else in, and keep the places for later."""
    if campaign.pk:
        ledger.lock(campaign)
    if campaign.state == State.RECRUITING:
        _set_state(campaign, State.PAUSED, because)


@transaction.atomic
def stop(*, study: Study, because: str = "") -> None:
    """Close every way in, until the next launch. Those at work may finish, and are paid."""
    campaign = campaign_of(study)
    if not campaign.is_paid:
        if study.status == Study.Status.LIVE:
            set_study_status(study=study, status=Study.Status.PAUSED)
        return
    ledger.lock(campaign)
    if campaign.state != State.DRAFT:
        campaign.listings.filter(state=Listing.State.LIVE).update(state=Listing.State.ENDING)
        _set_state(campaign, State.STOPPED, because)


def _set_state(campaign: Campaign, state: Campaign.State, because: str = "") -> None:
    campaign.state, campaign.paused_because, campaign.waiting_for = state, because, ""
    campaign.save(update_fields=["state", "paused_because", "waiting_for"])
    wake(campaign)


@transaction.atomic
def reconcile_now(*, campaign: Campaign) -> None:
    if not campaign.is_paid or campaign.state == State.DRAFT:
        raise ConflictError("Nothing has been posted, so there is nothing to reconcile.")
    Campaign.objects.filter(pk=campaign.pk).update(reconciled_at=None)
    campaign.listings.update(reconciled_at=None)
    wake(campaign)


@transaction.atomic
def hold_paid_studies() -> int:
    """After a restore: pause every paid study, and change nothing at any provider.

    The old copy may have spent more since the backup, and may still be running.
    """
    paid = Campaign.objects.exclude(provider=Provider.LINK)
    paid.update(restored_at=timezone.now(), busy_until=None)
    launched = paid.exclude(state=State.DRAFT)
    live = Study.objects.filter(campaign__in=launched, status=Study.Status.LIVE)
    live.update(status=Study.Status.PAUSED)
    launched.filter(state=State.RECRUITING).update(
        state=State.PAUSED, paused_because="It was restored from a backup."
    )
    Listing.objects.update(reconciled_at=None)
    return launched.update(is_held=True, reconciled_at=None, due_at=timezone.now())


@transaction.atomic
def lift_hold(*, campaign: Campaign, old_copy_stopped: bool) -> None:
    """Let payments go on. The books are read once more first, as the old copy left them."""
    if not campaign.is_held:
        raise ConflictError("This study is not on hold.")
    if not old_copy_stopped:
        raise InputError("Confirm that the copy from which the backup came has stopped.")
    if not campaign.reconciled_at:
        raise ConflictError("The ledger has not been reconciled with the provider yet.")
    campaign.is_held, campaign.restored_at = False, timezone.now()
    campaign.save(update_fields=["is_held", "restored_at"])
    ProviderAccount.objects.filter(campaigns=campaign).update(recall_at=timezone.now())
    reconcile_now(campaign=campaign)
