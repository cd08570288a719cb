import hashlib
import hmac

import pytest
from django.db import transaction
from django.utils import timezone

from annotator_app.core.addresses import is_public
from annotator_app.models.jobs import Job
from annotator_app.models.webhooks import Webhook, WebhookMessage
from annotator_app.services.jobs import enqueue
from annotator_app.services.labelling.review import accept_annotation
from annotator_app.services.studies.planning import advance_search
from tests.fakes.receiver import receiving
from tests.support.factories import annotate, api_for, member, track, video_row
from tests.support.studies import answer_all, cliff_at, live_study


@pytest.fixture
def receiver():
    with receiving() as server:
        yield server


@pytest.fixture
def hooks(project):
    return f"/api/v1/projects/{project.pk}/webhooks/"


@pytest.fixture
def hook(api, hooks, receiver):
    return api.post(hooks, {"url": receiver.url, "allow_private": True}).json()


def test_each_event_arrives_once_and_signed(api, project, owner, hooks, hook, receiver, run_jobs):
    work = annotate(video_row(project), [track()], status="submitted")
    accept_annotation(annotation=work, reviewer=owner)
    with transaction.atomic():
        annotate(video_row(project), [track()])
        transaction.set_rollback(True)
    job = enqueue(kind="videos.nothing", lane="media", project=project)
    run_jobs()
    accepted, ended = receiver.messages()
    assert (accepted["event"], accepted["data"]["annotation"]) == ("annotation.accepted", work.pk)
    assert (ended["data"]["job"], ended["data"]["status"]) == (job.pk, "failed")

    study = live_study(project, panel=1)
    answer_all(study, run_jobs, cliff_at(20))
    advance_search((search := study.searches.get()).pk)
    run_jobs()
    found = [m["data"]["node"] for m in receiver.messages() if m["event"] == "minimal_video.found"]
    assert found == [search.nodes.get(result="minimal").pk]

    for headers, body in receiver.calls:
        time, digest = (part.split("=")[1] for part in headers["Praxino-Signature"].split(","))
        signed = hmac.new(hook["secret"].encode(), f"{time}.".encode() + body, hashlib.sha256)
        assert (digest, headers["Host"]) == (signed.hexdigest(), receiver.url.split("/")[2])
    assert hook["secret"] not in api.get(hooks).text


def test_a_message_that_is_not_taken_waits_and_keeps_its_place(project, hook, receiver, run_jobs):
    receiver.status = 307
    first, second = (annotate(video_row(project), [track()]).pk for _ in range(2))
    run_jobs()
    assert WebhookMessage.objects.earliest("pk").outcome == "It answered 307."
    receiver.status = 204
    Job.objects.update(due_at=timezone.now())
    run_jobs()
    assert [m["data"]["annotation"] for m in receiver.messages()] == [first, first, second]


def test_a_private_address_needs_the_installations_owner(api, project, hooks, receiver, run_jobs):
    other = api_for(member(project, "owner"))
    assert other.post(hooks, {"url": receiver.url, "allow_private": True}).status_code == 403
    for host in ("localhost", "127.0.0.1", "[::ffff:127.0.0.1]"):
        assert "private" in api.post(hooks, {"url": receiver.url.replace("localhost", host)}).text
    for url in ("localhost", "file:///x", "http://", "http://localhost:99999/", "http://xn--/"):
        assert api.post(hooks, {"url": url, "allow_private": True}).status_code == 400

    for host in ("localhost", "2130706433"):  # As a name that turns private only later would be.
        url = receiver.url.replace("localhost", host)
        webhook = Webhook.objects.create(secret="made-up", project=project, url=url, events=[])
        other.post(messages := f"/api/v1/webhooks/{webhook.pk}/messages/")
        run_jobs()
        assert "private address" in api.get(messages).json()["results"][0]["outcome"]
    assert receiver.calls == []


def test_the_rule_for_addresses():
    private = "0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.2 169.254.1.1 172.16.0.1 192.168.1.1 224.0.0.1"
    private += " 255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::"
    private += " fd00::1 fe80::1 fec0::1 ff02::1"
    assert [address for address in private.split() if is_public(address)] == []
    assert all(map(is_public, ["1.2.3.4", "::ffff:1.2.3.4", "64:ff9b::102:304", "2600::1"]))
