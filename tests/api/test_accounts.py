from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.test import Client
from django.utils import timezone

from annotator_app.models.users import ApiToken
from annotator_app.services.workspace.accounts import command_line_token, set_password, sign_in_path

PASSWORD = "three blind mice"


def status_with(token):
    return (
        Client().get("/api/v1/projects/", headers={"Authorization": f"Token {token}"}).status_code
    )


def test_the_owner_has_no_password_and_a_link_works_once(owner):
    assert not owner.has_usable_password()
    link, first, second = sign_in_path(user=owner), Client(), Client()
    assert first.get(link, follow=True).request["PATH_INFO"] == "/"
    assert second.get(link).status_code == 403
    assert second.get("/").status_code == 302


def test_a_session_ends_when_it_expires_or_its_user_is_switched_off(owner, client):
    client.get(sign_in_path(user=owner))
    for minutes, status in (5, 200), (-5, 302):
        Session.objects.update(expire_date=timezone.now() + timedelta(minutes=minutes))
        assert client.get("/").status_code == status
    client.get(sign_in_path(user=owner))
    assert client.get("/").status_code == 200
    type(owner).objects.update(is_active=False)
    assert client.get("/").status_code == 302


def test_tokens_are_stored_as_hashes_and_can_be_revoked(api, owner):
    made = api.post("/api/v1/account/tokens/", {"name": "script"}).json()
    printed = command_line_token(user=owner)
    assert printed == command_line_token(user=owner)
    assert status_with(made["token"]) == status_with(printed) == 200
    stored = str(list(ApiToken.objects.values()))
    assert made["token"] not in stored and printed not in stored
    api.delete(f"/api/v1/account/tokens/{made['id']}/")
    assert status_with(made["token"]) == 401


def test_guessing_passwords_is_throttled(owner, monkeypatch):
    monkeypatch.setattr("annotator_app.services.limits.time.time", lambda: 1_800_000_000)
    set_password(user=owner, password=PASSWORD)
    assert (
        Client().post("/sign-in/", {"username": "Owner", "password": PASSWORD}).status_code == 302
    )
    tries = [Client().post("/sign-in/", {"username": "owner", "password": "no"}) for _ in range(10)]
    assert [answer.status_code for answer in tries] == [200] * 9 + [429]
    wide = Client().post("/sign-in/", {"username": "\N{FULLWIDTH LATIN SMALL LETTER O}wner"})
    assert wide.status_code == 429  # Django reads this spelling as the same name.


@pytest.mark.parametrize(
    ("path", "body", "status", "code"),
    [
        ("projects/", "{", 400, "invalid"),
        ("projects/", "[]", 400, "invalid"),
        ("projects/", '{"name": " "}', 400, "invalid"),
        ("projects/999999999999999999999/split/", "{}", 404, "not_found"),
        ("nowhere/", "{}", 404, "not_found"),
        ("schema/", "{}", 405, "method_not_allowed"),
    ],
)
def test_every_error_has_one_shape(api, path, body, status, code):
    answer = api.post(f"/api/v1/{path}", body, content_type="application/json")
    error = answer.json()["error"]
    assert (answer.status_code, error["code"]) == (status, code)
    assert error.keys() == {"code", "message", "details"}


def test_a_post_without_its_final_slash_is_redirected_as_a_post(api):
    answer = api.post("/api/v1/projects", {"name": "Birds"})
    assert (answer.status_code, answer["Location"]) == (308, "/api/v1/projects/")
