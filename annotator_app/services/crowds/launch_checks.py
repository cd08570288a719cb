"""What must be true before a paid study goes live."""

import ipaddress
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from django.conf import settings
from django.urls import reverse
from django.utils.crypto import salted_hmac

from annotator_app.core import money
from annotator_app.models.recruiting import Campaign
from annotator_app.models.studies import ActionType
from annotator_app.recruiters.base import ProviderError
from annotator_app.recruiters.prolific_http import shared_client
from annotator_app.selectors.recruiting import crowd_of, demand_of, estimate_of
from annotator_app.services.crowds.provider_accounts import read_wallet

LOCAL_ENDINGS = (".localhost", ".local", ".internal", ".lan", ".home.arpa")


@dataclass(frozen=True)
class Check:
    name: str
    problem: str


def launch_checks(campaign: Campaign) -> list[Check]:
    """Each check, with its problem if it has one. The provider and our own address are called."""
    return [
        Check("Account", _account_problem(campaign)),
        Check("Work", _work_problem(campaign)),
        Check("Pay and budget", _pay_problem(campaign)),
        Check("Public wording", _wording_problem(campaign)),
        Check("Public address", address_problem(campaign)),
    ]


def is_local(url: str) -> bool:
    """Whether the address, by its form alone, means nothing outside this network."""
    host = urlsplit(url).hostname or ""
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith(LOCAL_ENDINGS)


def proof_of(campaign: Campaign) -> str:
    """What only this installation answers, so that another site's 200 does not pass for it."""
    return salted_hmac("public address", campaign.key, algorithm="sha256").hexdigest()


def address_problem(campaign: Campaign) -> str:
    """A provider that is itself local, as in a rehearsal, can reach a local address."""
    import httpx

    address = settings.PUBLIC_URL
    endpoint = campaign.account.endpoint if campaign.account else ""
    is_rehearsal = bool(endpoint) and is_local(endpoint)
    if not address:
        return "No public address is set. Start Praxino with PRAXINO_PUBLIC_URL=https://…"
    if not is_rehearsal and is_local(address):
        return f"Participants cannot reach {address}: it is private to this machine or network."
    if not is_rehearsal and not address.startswith("https://"):
        return f"{address} is not an HTTPS address, which providers require."
    try:
        url = address + reverse("crowd-proof", args=[campaign.key])
        response = shared_client().get(url, timeout=15)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        return f"{address} does not answer ({type(error).__name__})."
    if response.text != proof_of(campaign):
        return f"{address} answers with status {response.status_code}, but not as this Praxino."
    return ""


def _account_problem(campaign: Campaign) -> str:
    if not (account := campaign.account):
        return f"Choose a {campaign.get_provider_display()} account."
    try:
        read_wallet(account, crowd_of(account))
    except ProviderError as error:
        return str(error)
    if account.balance < campaign.fees.gross(campaign.reward):
        return f"The account holds {money.show(account.balance, account.currency)}. Top it up."
    return ""


def _work_problem(campaign: Campaign) -> str:
    if demand_of(campaign.study).finished or not estimate_of(campaign)["people"]:
        return "The study has nothing for people to do."
    return ""


def _pay_problem(campaign: Campaign) -> str:
    least = money.least_reward(campaign.minutes, campaign.currency)
    if campaign.reward < least:
        amount = money.show(least, campaign.currency)
        return f"The reward is below the lowest hourly rate. Pay at least {amount}."
    if campaign.free + campaign.reserved < campaign.fees.gross(campaign.reward):
        return "Set a budget that covers at least one more person."
    return ""


def _wording_problem(campaign: Campaign) -> str:
    if not (campaign.title and campaign.description):
        return "Give the crowd a title and a description."
    words = " ".join(re.findall(r"\w+", f"{campaign.title} {campaign.description}".casefold()))
    studied = ActionType.objects.filter(pk__in=campaign.study.searches.values("action_type"))
    for name in studied.values_list("name", flat=True):
        if f" {name.casefold()} " in f" {words} ":
            return f"The title or description names “{name}”, which gives the answer away."
    return ""
