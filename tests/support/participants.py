"""A simulated participant who takes part over HTTP, sending what the page's script sends."""

import base64
import secrets
import time
from dataclasses import dataclass, field
from functools import cache

import httpx
import numpy as np

from annotator_app.core.check_clips import MOTIONS, SHAPES, CheckClip
from annotator_app.core.sheets import from_sheet

ENDINGS = ("done", "declined", "work")


def frames_of(step):
    stimulus = step["stimulus"]
    return from_sheet(base64.b64decode(stimulus["sheet"]), stimulus["count"])


@cache
def _check_clips():
    clips = (CheckClip(shape, motion) for shape in SHAPES for motion in MOTIONS)
    return {clip.frames().tobytes(): (clip.shape, clip.motion) for clip in clips}


def reply_to(step, answer, attentive=True):
    """What the page sends for a step. `answer(frames)` gives (object, action) for a stimulus."""
    if step["type"] != "trial":
        return {"turn": step["turn"], "agree": True} if step["type"] != "wait" else {}
    frames = frames_of(step)
    if is_stimulus(step):
        thing, action = answer(frames)
    else:
        thing, action = _check_clips()[frames.tobytes()] if attentive else ("", "")
    times = np.arange(2 * len(frames))[:240] * 1000 / step["stimulus"]["hz"]
    playback = {"frame_times": times.astype(int).tolist(), "response_ms": 4000, "display_px": 100}
    return {"turn": step["turn"], "object": thing, "action": action, "playback": playback}


def is_stimulus(step):
    """Whether it is a real trial, rather than a practice or a catch trial."""
    return step["type"] == "trial" and "example" not in step and step["form"] != "choose"


@dataclass
class SimulatedParticipant:
    """`client` is an httpx client with the server's base address, or Django's test client.

    Like the page, it repeats a request that gets no answer, for up to `patience` seconds.
    """

    client: object
    answer: object = lambda frames: ("boat", "rowing")
    attentive: bool = True
    patience: float = 60
    on_wait: object = lambda: time.sleep(0.05)
    browser_id: str = field(default_factory=lambda: secrets.token_hex(16))
    path: str = ""
    step: dict = field(default_factory=dict)
    stored: list = field(default_factory=list)  # Answers to stimuli that the server acknowledged.

    def arrive(self, link):
        """Agree to take part, on a plain link's first page."""
        arrival = self.post(link, {"browser_id": self.browser_id, "agree": True})
        self.path, self.step = arrival["url"], arrival["step"]
        return self

    def resume(self, visit_path):
        self.path = visit_path
        return self.send({})

    def send(self, reply):
        self.step = self.post(f"{self.path}step/", reply)
        return self

    def go_on(self):
        """Reply to the step on screen."""
        if self.step["type"] == "wait":
            self.on_wait()
        counts, reply = is_stimulus(self.step), reply_to(self.step, self.answer, self.attentive)
        self.send(reply)
        if counts:
            self.stored.append((reply["object"], reply["action"]))
        return self

    def until_stimulus(self):
        """Go on until a real trial is on screen, or there is none to be had now."""
        while not is_stimulus(self.step) and self.step["type"] not in (*ENDINGS, "wait"):
            self.go_on()
        return self

    def finish(self):
        """The last step: `done`, with `code` or `leave_url`; or `work`, for an annotation batch."""
        while self.step["type"] not in ENDINGS:
            self.go_on()
        return self.step

    def join(self, link):
        """A whole visit, through a plain link."""
        return self.arrive(link).finish()

    def work(self, visit_path):
        """The rest of a visit that a provider's entrance has opened."""
        return self.resume(visit_path).finish()

    def post(self, url, body):
        deadline = time.monotonic() + self.patience
        while True:
            try:
                response = self._post(url, body)
                if response.status_code != 429 or time.monotonic() > deadline:
                    assert response.status_code == 200, response.content
                    return response.json()
            except httpx.TransportError:
                if time.monotonic() > deadline:
                    raise
            time.sleep(0.1)

    def _post(self, url, body):
        if isinstance(self.client, httpx.Client):
            return self.client.post(url, json=body)
        return self.client.post(url, body, content_type="application/json")
