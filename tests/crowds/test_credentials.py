"""Neither a backup nor a dump of the database gives a way to spend money."""

import io
import zipfile

import pytest
from django.contrib.sessions.models import Session
from django.core.management import call_command
from django.test import Client

from annotator_app import storage
from annotator_app.models.recruiting import ProviderAccount
from annotator_app.services.workspace.accounts import command_line_token
from tests.fakes.receiver import receiving


@pytest.mark.django_db(transaction=True)
def test_a_restore_elsewhere_asks_for_the_secrets_that_no_backup_holds(
    lab, study, owner, client, settings, tmp_path
):
    person, token = lab.served(1), command_line_token(user=owner)
    account, given = ProviderAccount.objects.get(), lab.fake.credentials
    with receiving() as receiver:
        hooks = f"projects/{lab.project.pk}/webhooks/"
        hook = lab.call("post", hooks, {"url": receiver.url, "allow_private": True}, 201)
        call_command("backup", backup := str(tmp_path / "backup.zip"), stdout=io.StringIO())
        with zipfile.ZipFile(backup) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
        secrets = [given["secret"], account.hook_secret, hook["secret"], token, settings.VAULT_KEY]
        assert not [secret for secret in secrets if secret and secret.encode() in content]

        call_command("flush", interactive=False)
        storage.delete_folder("")
        settings.VAULT_KEY = "that of another installation"
        call_command("restore", backup, stdout=(said := io.StringIO()))
        assert "credentials of “Lab” again" in said.getvalue()
        assert receiver.url in said.getvalue()
        assert command_line_token(user=owner) != token
        assert (
            Client()
            .get(f"/api/v1/{hooks}", headers={"Authorization": f"Token {token}"})
            .json()["results"][0]["needs_secret"]
        )

        calls = lab.fake.calls.total()
        lab.api.post(f"/api/v1/webhooks/{hook['id']}/messages/")
        lab.wait()
        assert (lab.fake.calls.total(), receiver.calls) == (calls, [])
        client.force_login(owner)
        assert "credentials of Lab again" in client.get(f"/studies/{study.pk}/recruiting/").text

        assert lab.call("post", f"webhooks/{hook['id']}/secret/")["secret"] != hook["secret"]
        assert not lab.call("patch", f"provider-accounts/{account.pk}/", given)["needs_credentials"]
        lab.wait()
        assert [message["event"] for message in receiver.messages()] == ["ping"]
    lab.act(study, "lift-hold", {"old_copy_stopped": True})
    lab.wait()
    assert lab.paid_to(person) == [("reward", 40)]


def test_a_process_under_another_vault_key_says_what_it_cannot_read(
    study, settings, monkeypatch, caplog
):
    def said_by_a_command():
        caplog.clear()
        call_command("token", stdout=io.StringIO())
        return caplog.text

    right = settings.VAULT_KEY
    assert not said_by_a_command()
    monkeypatch.setenv("PRAXINO_VAULT_KEY", "mistyped")
    settings.VAULT_KEY = "mistyped"
    for _ in range(2):
        assert "1 stored secret cannot be read" in said_by_a_command()
    monkeypatch.delenv("PRAXINO_VAULT_KEY")
    settings.VAULT_KEY = right
    assert not said_by_a_command()
    assert not ProviderAccount.objects.get().needs_credentials


def test_a_stored_session_signs_nobody_in(client, owner, settings):
    client.force_login(owner)
    other = Client()
    other.cookies[settings.SESSION_COOKIE_NAME] = Session.objects.get().pk
    assert [browser.get("/api/v1/projects/").status_code for browser in (client, other)] == [
        200,
        401,
    ]
    client.logout()
    assert not Session.objects.exists()
