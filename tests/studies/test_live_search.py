"""A whole search on a real server process, which is killed in the middle."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx

from annotator_app.core.sheets import from_sheet
from benchmarks.harness import Server, add_video, wait_until
from tests.support.participants import SimulatedParticipant
from tests.support.studies import RIGHT, WORDS, WRONG, textured_clip

AT_ONCE = 10


class Onlookers:
    """Simulated people, who recognise two frames of at least `side` pixels.

    All that a participant gets is pixels, so they look these up through the researcher's API.
    """

    def __init__(self, api, search, side):
        self.api, self.search, self.side = api, search, side
        self.known, self.nodes, self.lock = {}, set(), threading.Lock()

    def __call__(self, frames):
        wait_until(lambda: self.knows(frames.tobytes()), "the stimulus", 240)
        node = self.known[frames.tobytes()]
        return RIGHT if node["side"] >= self.side and len(node["frames"]) > 1 else WRONG

    def knows(self, pixels):
        with self.lock, suppress(httpx.TransportError):
            if pixels not in self.known:
                self.learn()
        return pixels in self.known

    def learn(self):
        for node in self.api.get(f"searches/{self.search}/tree/").json()["nodes"]:
            if node["id"] not in self.nodes:
                sheet = self.api.get(f"nodes/{node['id']}/sheet/").content
                self.known[from_sheet(sheet, len(node["frames"])).tobytes()] = node
                self.nodes.add(node["id"])


def start_study(api, name, data, **search):
    project = api.post("projects/", json={"name": "Minimal"}).json()["id"]
    video = add_video(api, project, name, data)
    trials = {"practice_trials": 0, "catch_trials": 0}
    study = api.post(f"projects/{project}/studies/", json={"name": "Pilot", **trials}).json()
    search |= {"video": video, "action_type": "Rowing", "words": WORDS}
    made = api.post(f"studies/{study['id']}/searches/", json=search).raise_for_status().json()
    api.post(f"studies/{study['id']}/open/").raise_for_status()
    return study["link"], made["id"]


def run_with_a_kill(server, api, link, search, cliff):
    """Gives the final tree, and every answer that the server acknowledged."""
    onlookers, stored, over = Onlookers(api, search, cliff), [], threading.Event()

    def send_people():
        with httpx.Client(base_url=server.url, timeout=60, trust_env=False) as client:
            while not over.is_set():
                person = SimulatedParticipant(client, onlookers, patience=120)
                person.on_wait = lambda: time.sleep(0.2)
                assert len(person.join(link)["code"]) == 10
                stored.extend(person.stored)

    with ThreadPoolExecutor(AT_ONCE) as pool:
        crowd = [pool.submit(send_people) for _ in range(AT_ONCE)]
        try:
            wait_until(
                lambda: len(stored) >= 15 or any(person.done() for person in crowd), "answers", 240
            )
            assert api.get(f"searches/{search}/").json()["status"] == "running"
            server.kill()
            server.start()
            wait_until(
                lambda: api.get(f"searches/{search}/").json()["status"] == "finished",
                "the end",
                240,
            )
        finally:
            over.set()
    for person in crowd:
        person.result()
    return api.get(f"searches/{search}/tree/").json(), stored


def check(tree, stored, cliff):
    [result] = [node for node in tree["nodes"] if node["result"]]
    assert (result["result"], len(result["frames"]), result["rate"]) == ("minimal", 2, 1)
    assert result["side"] * 0.8**0.5 < cliff <= result["side"]
    counts = [sum(node[name] for node in tree["nodes"]) for name in ("right", "wrong")]
    assert counts == [stored.count(RIGHT), stored.count(WRONG)]


def test_a_search_survives_a_killed_server_and_loses_no_answer(tmp_path):
    with Server(tmp_path) as server, server.client() as api:
        square = {"x": 10, "y": 20, "extent": 40, "side": 20, "video_frames": [2, 7]}
        link, search = start_study(
            api, "a.mp4", textured_clip(), **square, strategy="paper", panel=3
        )
        tree, stored = run_with_a_kill(server, api, link, search, cliff=17)
    check(tree, stored, 17)
    assert {node["right"] + node["wrong"] for node in tree["nodes"]} == {3}


def test_an_adaptive_search_on_a_ucf101_clip(tmp_path, real_data):
    clip = next((real_data / "minimal/raw_data/Rowing1").glob("*.avi"))
    with Server(tmp_path) as server, server.client() as api:
        square = {"x": 110, "y": 70, "extent": 100, "video_frames": [5, 30, 56]}
        link, search = start_study(api, clip.name, clip.read_bytes(), **square)
        tree, stored = run_with_a_kill(server, api, link, search, cliff=20)
    check(tree, stored, 20)
