"""The fakes refuse what the providers refuse, including calls that Praxino never makes."""

import boto3
import httpx
import pytest
from botocore.config import Config
from botocore.exceptions import ClientError

from annotator_app.recruiters.mturk import QUESTION
from tests.fakes import mturk, prolific

HIT = {
    "Title": "T",
    "Description": "D",
    "Reward": "0.40",
    "AssignmentDurationInSeconds": 600,
    "LifetimeInSeconds": 600,
    "MaxAssignments": 9,
    "Question": QUESTION.format(url="https://lab.example/"),
}
STUDY = {
    "name": "T",
    "description": "D",
    "project": prolific.PROJECT,
    "external_study_url": "https://lab.example/",
    "prolific_id_option": "url_parameters",
    "total_available_places": 2,
    "reward": 40,
    "estimated_completion_time": 1,
    "completion_codes": [{"code": "C", "code_type": "COMPLETED", "actions": []}],
}


def refusal(call, **arguments):
    with pytest.raises(ClientError) as caught:
        call(**arguments)
    return f"{caught.value.response.get('TurkErrorCode')} {caught.value}"


def test_the_fake_mturk_holds_to_its_contract():
    with mturk.FakeMTurk(burst=2) as fake:
        once = Config(retries={"total_max_attempts": 1})
        session = boto3.Session(mturk.KEY_ID, mturk.SECRET, region_name="us-east-1")
        api = session.client("mturk", endpoint_url=fake.url, config=once)
        for change, reason in [
            ({"Reward": "$0.40"}, "wrong form"),
            ({"Title": "x" * 129}, "too long"),
            ({"LifetimeInSeconds": 5}, "out of range"),
            ({"Question": QUESTION.format(url="https://a.example/?a&b")}, "not valid XML"),
            ({"Question": HIT["Question"].replace("2006", "2005")}, "namespace"),
        ]:
            assert reason in refusal(api.create_hit, **HIT | change)
        hit = api.create_hit(**HIT, UniqueRequestToken="t")["HIT"]["HITId"]
        assert hit in refusal(api.create_hit, **HIT, UniqueRequestToken="t")
        fake.clock.advance(-60)  # So that the burst's window cannot pass while the test runs.
        api.create_hit(**HIT)
        assert "Throttling" in refusal(api.create_hit, **HIT)
        assert len(fake.hit_types) < 3
        grow = api.create_additional_assignments_for_hit
        assert "InvalidMaximum" in refusal(grow, HITId=hit, NumberOfAdditionalAssignments=1)

        work = fake.accept(hit, "AWORKER1")
        fake.submit(work, delay=420)
        assert "status of: null" in refusal(api.get_assignment, AssignmentId=work.id)
        fake.clock.advance(700)
        assert "decided" in refusal(api.delete_hit, HITId=hit)
        api.reject_assignment(AssignmentId=work.id, RequesterFeedback="No")
        assert "InvalidAssignmentState" in refusal(api.approve_assignment, AssignmentId=work.id)
        api.approve_assignment(AssignmentId=work.id, OverrideRejection=True)
        assert fake.spent == 48


def test_the_fake_prolific_holds_to_its_contract():
    headers = {"Authorization": f"Token {prolific.TOKEN}"}
    with (
        prolific.FakeProlific(wallet_busy_for=3600) as fake,
        httpx.Client(base_url=f"{fake.url}/api/v1/", headers=headers) as api,
    ):
        for change in (
            {"eligibility_requirements": []},
            {"completion_codes": []},
            {"reward": 9},
            {"maximum_allowed_time": 5},
        ):
            assert api.post("studies/", json=STUDY | change).status_code == 400
        assert api.post("studies", json=STUDY).status_code == 404
        assert api.get("submissions/").status_code == 400
        study = api.post("studies/", json=STUDY).json()["id"]
        url = f"studies/{study}/"
        assert api.post(f"{url}transition/", json={"action": "PAUSE"}).status_code == 400
        api.post(f"{url}transition/", json={"action": "PUBLISH"})
        assert api.delete(url).status_code == 400
        for change in ({"reward": 50}, {"total_available_places": 2}):
            assert api.patch(url, json=change).status_code == 400
        assert api.get("submissions/", params={"study": study, "page": 2}).status_code == 404

        fake.clock.advance(15)
        done, busy = (fake.accept(study, fake.worker_id(n)) for n in (1, 2))
        fake.submit(done)
        both = {"submission_ids": [done.id, busy.id]}
        statuses = [api.post("submissions/bulk-approve/", json=both).status_code for _ in range(2)]
        assert (statuses, fake.books) == ([200, 429], [])
        fake.clock.advance(15)
        api.post(f"{url}transition/", json={"action": "STOP"})
        assert [charge.assignment for charge in fake.books] == [done.id]
        assert api.patch(url, json={"total_available_places": 3}).json()["status"] == "ACTIVE"
