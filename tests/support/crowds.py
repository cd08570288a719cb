"""A paid study against a fake provider: the researcher's side, the clock, and simulated people."""

import datetime
from dataclasses import dataclass, field
from functools import partial
from urllib.parse import urlsplit

from django.test import Client

from annotator_app.models.jobs import Job
from annotator_app.models.recruiting import Campaign
from annotator_app.models.searches import Node
from annotator_app.models.visits import Visit
from annotator_app.services import leases
from annotator_app.services.studies.searches import create_search
from annotator_app.services.studies.studies import create_study
from annotator_app.services.studies.visits import take_turn
from tests.fakes import mturk, prolific
from tests.support.factories import annotate, square, track
from tests.support.videos import ready_video
from worker_tasks.handlers import crowds, studies
from worker_tasks.runner import execute

FAKES = {"prolific": prolific.FakeProlific, "mturk": mturk.FakeMTurk}
TERMS = {"reward": "0.40", "minutes": 2, "budget": "50.00", "wave_size": 3}
PLAYBACK = {"frame_times": [0, 500, 1000, 1500], "response_ms": 2000}


def follow_clock(monkeypatch, clock):
    """Make Django's `now` the fake's."""

    class Moved(datetime.datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.datetime.fromtimestamp(clock(), tz)

    monkeypatch.setattr("django.utils.timezone.datetime", Moved)


def recognition_study(project, actions=("Rowing",), panel=4):
    """A search for each action, small enough to end: only its root is ever recognised."""
    study = create_study(project=project, name="Clips", practice_trials=0)
    video = ready_video(project, frames=8)
    for action in actions:
        words = {"objects": ["boat"], "actions": ["moving"], "rejected_objects": ["nothing"]}
        square = {"x": 0, "y": 0, "extent": 20, "side": 20, "strategy": "paper", "panel": panel}
        create_search(
            study=study, video=video, video_frames=[0, 4], action_type=action, words=words, **square
        )
    return study


def labelled_video(project, name, *, boxes=False, frames=60):
    """A video whose accepted labels are the dog that `Person` draws."""
    video, end = ready_video(project, name, frames=frames), frames - 1
    if boxes:
        annotate(
            video, [track(frames=(), end=end, boxes=[{"frame": 0, "xyxy": [20, 20, 50, 50]}])], []
        )
    else:
        annotate(video, [track(end=end)])
    return video


@dataclass
class Lab:
    """A project's owner, with an account at a fake provider."""

    fake: object
    api: object
    project: object
    account: int = 0
    run_job: object = partial(execute, strict=True)
    client: Client = field(default_factory=Client)

    def call(self, method, path, body=None, status=200):
        response = getattr(self.api, method)(f"/api/v1/{path}", body)
        assert response.status_code == status, response.content
        return response.json()

    def act(self, study, verb, body=None, status=200):
        return self.call("post", f"studies/{study.pk}/recruiting/{verb}/", body, status)

    def get(self, study, part=""):
        return self.call("get", f"studies/{study.pk}/recruiting/{part}")

    def set_terms(self, study, status=200, **terms):
        return self.call("patch", f"studies/{study.pk}/recruiting/", terms, status)

    def prepare(self, study, **terms):
        if not self.account:
            path = f"projects/{self.project.pk}/provider-accounts/"
            self.account = self.call("post", path, self.fake.credentials, 201)["id"]
        self.run_jobs()
        return self.set_terms(study, **{"account": self.account} | TERMS | terms)

    def launch(self, study, *, turns=2, **terms):
        total = self.prepare(study, **terms)["estimate"]["total"]
        self.act(study, "launch", {"confirmed_total": total})
        self.wait(20, turns)
        return study

    def run_jobs(self):
        while job := leases.claim(among=leases.due_jobs() & Job.objects.all(), worker="test"):
            self.run_job(job)

    def wait(self, seconds=20, turns=1):
        """Let time pass, and the timers fire."""
        for _ in range(turns):
            self.fake.clock.advance(seconds)
            studies.tick(None)
            crowds.tick(None)
            self.run_jobs()

    def person(self, number, listing=None):
        """Someone who has just taken a place."""
        worker = self.fake.worker_id(number)
        work = self.fake.accept(listing or self.fake.open_to(worker)[0], worker)
        return Person(self.client, self.fake, work)

    def served(self, number):
        """Someone who has done everything, up to handing in at the provider."""
        return self.person(number).arrive().finish().hand_in()

    def paid_to(self, person):
        return [(c.kind, c.amount) for c in self.fake.books if c.worker == person.work.worker]

    def assert_books_agree(self):
        campaigns = Campaign.objects.all()
        assert sum(campaign.paid for campaign in campaigns) == self.fake.spent
        for campaign in campaigns:
            entries = list(campaign.entries.all())
            assert sum(entry.paid for entry in entries) == campaign.paid
            assert sum(entry.reserved for entry in entries) == campaign.reserved
            assert not campaign.listings.exclude(difference=0)


@dataclass
class Person:
    """A simulated worker. Doors and the editor are used over HTTP, and trials by their service."""

    client: Client
    fake: object = None
    work: object = None
    token: str = ""
    is_careful: bool = True
    wording: str = "moving"
    shown: list = field(default_factory=list)

    @property
    def visit(self):
        return Visit.objects.select_related("study").get(token=self.token)

    def knock(self, url=None):
        """Agree to take part, as the entrance's script does."""
        parts = urlsplit(url or self.fake.entrance(self.work))
        response = self.post(f"{parts.path}?{parts.query}", {"agree": "true"})
        if response.status_code == 200:
            self.token = response.json()["url"].split("/")[-2]
        return response

    def arrive(self, url=None):
        response = self.knock(url)
        assert response.status_code == 200, response.content
        return self

    def finish(self, steps=40):
        """Go on until the visit ends or has to wait, or for so many steps."""
        visit = self.visit
        for _ in range(steps):
            if visit.stage in ("done", "declined"):
                break
            if visit.stage == "work" and visit.study.kind == "annotation":
                self.do_task()
                visit = self.visit
                continue
            turn = visit.turn
            visit = take_turn(visit=visit, reply={"turn": turn} | self._reply(visit))
            if visit.trial and visit.trial["kind"] == "stimulus":
                self.shown.append(visit.trial["node"])
            if visit.turn == turn and not visit.trial:
                break
        return self

    def _reply(self, visit):
        if not (trial := visit.trial):
            return {"agree": True}
        if trial["kind"] != "stimulus":
            said = (trial["shape"], trial["motion"]) if self.is_careful else ("no", "idea")
        elif Node.objects.filter(pk=trial["node"], depth=0).exists():
            said = "boat", self.wording
        else:
            said = "nothing", "nothing"
        return {"object": said[0], "action": said[1], "playback": PLAYBACK}

    def task(self):
        """The editor's configuration for the task in hand, or None when there is none."""
        response = self.client.get(f"/crowd/work/{self.token}/")
        return response.context["config"] if response.status_code == 200 else None

    def post(self, url, body=None):
        return self.client.post(url, body or {}, content_type="application/json")

    def draw(self, config):
        (first, last), at = config["frames"], 20 if self.is_careful else 90
        op = {"op": "track", "id": 1, "actor": "dog"}
        op["actions"] = [{"start": first, "end": last, "action": "running"}]
        if frames := config["to_label"]:
            op["polygons"] = [{"frame": n, "rings": [square(at, 20, 30)]} for n in frames]
        else:
            op["boxes"] = [{"frame": first, "xyxy": [at, 20, at + 30, 50]}]
        response = self.post(config["urls"]["edits"], {"id": "1", "version": 0, "ops": [op]})
        assert response.status_code == 200, response.content

    def do_task(self):
        if config := self.task():
            self.draw(config)
            response = self.post(config["urls"]["submit"])
            assert response.status_code == 200, response.content
            return response.json()["next"]

    def leave(self):
        return self.client.get(f"/crowd/leave/{self.token}/")

    def hand_in(self, **options):
        assert self.leave().context["way_out"]
        self.fake.submit(self.work, **options)
        return self
