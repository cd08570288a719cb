"""Accounts, terms, the estimate and the launch checks."""

import pytest

from annotator_app.models.recruiting import Campaign, ProviderAccount
from annotator_app.services.crowds.launch_checks import is_local
from tests.support.crowds import recognition_study
from tests.support.factories import api_for, member

only_prolific = pytest.mark.parametrize("provider", ["prolific"])


def test_a_launch_needs_a_budget_and_todays_estimate(lab):
    study = recognition_study(lab.project)
    estimate = lab.prepare(study, budget="0")["estimate"]
    fee = {"prolific": 18, "mturk": 8}[lab.fake.provider]
    people = estimate["people"] + estimate["spare_people"]
    assert (estimate["total"], estimate["hourly"]) == (f"{people * (40 + fee) / 100:.2f}", "12.00")
    confirmation = {"confirmed_total": estimate["total"]}
    assert "budget" in lab.act(study, "launch", confirmation, 409)["error"]["message"]
    lab.set_terms(study, budget="20", reward="0.50")
    assert "Confirm" in lab.act(study, "launch", confirmation, 409)["error"]["message"]
    lab.call("post", f"studies/{study.pk}/open/", status=409)
    lab.wait()
    assert not lab.fake.open_to(lab.fake.worker_id(1))


@only_prolific
def test_the_reward_starts_at_a_fair_rate(lab):
    account = lab.call(
        "post", f"projects/{lab.project.pk}/provider-accounts/", lab.fake.credentials, 201
    )
    terms = lab.set_terms(recognition_study(lab.project), account=account["id"])
    assert (terms["reward"], terms["estimate"]["hourly"]) == ("0.45", "9.00")


@only_prolific
def test_each_launch_check_names_its_problem(lab, tunnel, settings):
    def problems():
        return {c["name"]: c["problem"] for c in lab.act(study, "check") if c["problem"]}

    study = recognition_study(lab.project)
    lab.prepare(study)
    assert problems() == {}
    lab.set_terms(study, reward="0.19", title="Spot the ROWING!")
    tunnel.is_up, lab.fake.balance = False, 5
    found = problems()
    assert "at least £0.20" in found["Pay and budget"]
    assert "Rowing" in found["Public wording"]
    assert "status 502" in found["Public address"]
    assert "Top it up" in found["Account"]
    settings.PUBLIC_URL = ""
    assert "PRAXINO_PUBLIC_URL" in problems()["Public address"]


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1", "[::1]", "10.0.0.5", "pc", "pc.local"])
def test_a_private_address_is_known_by_its_form(host):
    assert is_local(f"https://{host}:8000")
    assert not is_local("https://lab.example.org")


@only_prolific
def test_promised_terms_are_fixed_and_the_budget_cannot_undercut_them(lab, study):
    assert "reward" in lab.set_terms(study, 409, reward="0.30")["error"]["message"]
    assert "£1.74" in lab.set_terms(study, 409, budget="1.00")["error"]["message"]
    lab.set_terms(study, 400, budget=5000)
    lab.set_terms(study, 409, provider="link")
    assert lab.set_terms(study, budget="1.74", reward="0.40")["budget"] == "1.74"


def test_credentials_are_checked_and_never_given_back(lab, study, client, owner, caplog):
    url, given = f"projects/{lab.project.pk}/provider-accounts/", lab.fake.credentials
    wrong = given | {"secret": "WRONG1", "key_id": "WRONG1"}
    refusals = [
        lab.call("post", url, wrong, 409),
        lab.call("patch", f"provider-accounts/{lab.account}/", wrong, 409),
    ]
    account = ProviderAccount.objects.get()
    assert account.secret == given["secret"]
    client.force_login(owner)
    page = client.get(f"/studies/{study.pk}/recruiting/")
    ledger = lab.api.get(f"/api/v1/studies/{study.pk}/recruiting/ledger.csv").getvalue()
    everything = (
        f"{refusals} {lab.call('get', url)} {lab.get(study)} {page.text} {ledger} {caplog.text}"
    )
    for secret in filter(None, ["WRONG1", account.secret, account.key_id, account.hook_secret]):
        assert secret not in everything


@only_prolific
def test_only_the_installations_owner_chooses_an_endpoint(lab):
    other = api_for(member(lab.project, "owner"))
    url = f"/api/v1/projects/{lab.project.pk}/provider-accounts/"
    assert other.post(url, lab.fake.credentials).status_code == 403
    assert not lab.fake.calls


@only_prolific
def test_an_account_of_another_project_cannot_be_used(lab, study, owner):
    from annotator_app.services.workspace.projects import create_project

    elsewhere = recognition_study(create_project(name="Other", user=owner))
    lab.set_terms(elsewhere, 400, account=lab.account)
    lab.call("delete", f"provider-accounts/{lab.account}/", status=409)
    assert Campaign.objects.count() == 1


@only_prolific
def test_a_group_that_the_researcher_keeps_out_shares_our_block_list(lab):
    lab.fake.groups[group := "d" * 24] = {}
    theirs = {"filter_id": "participant_group_blocklist", "selected_values": [group]}
    study = lab.launch(recognition_study(lab.project), requirements={"filters": [theirs]})
    [posted] = lab.fake.studies.values()
    assert posted.fields["filters"] == [
        theirs | {"selected_values": [group, Campaign.objects.get(study=study).block_list]}
    ]
