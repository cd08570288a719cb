"""Simulated people who keep working whatever happens, and remember what the server acknowledged."""

import hashlib
import io
import itertools
import threading
import time
import zipfile
from collections import Counter

import httpx

from tests.support.clips import clip_bytes, read_number
from tests.support.participants import SimulatedParticipant

FRAMES = 12
WORDS = {"objects": ["boat"], "actions": ["rowing"], "rejected_objects": ["dog"]}
PATIENCE_SECONDS = 300


class Insisting(httpx.BaseTransport):
    """Sends a request again until all of an answer comes that is no server's error."""

    def __init__(self, trust, statuses):
        self.inner, self.statuses = httpx.HTTPTransport(verify=trust), statuses

    def handle_request(self, request):
        request.read()
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            try:
                response = self.inner.handle_request(request)
                response.read()
            except httpx.TransportError:
                self.statuses["no answer"] += 1
            else:
                self.statuses[response.status_code] += 1
                if response.status_code < 500:
                    return response
            time.sleep(0.3)
        raise AssertionError(f"{request.url} never recovered.")


class People:
    answers = (("boat", "rowing"), ("boat", "rowing"), ("dog", "running"))

    def __init__(self, stack, random):
        self.stack, self.random, self.stopping = stack, random, threading.Event()
        self.statuses, self.failures, self.under_faults = Counter(), [], False
        self.edits, self.participants, self.videos, self.jobs = Counter(), [], {}, []
        self.rounds, self.numbers = Counter(), itertools.count(1)
        self.api = stack.api(transport=Insisting(stack.trust, self.statuses))
        self.project = f"projects/{self.call('POST', 'projects/', json={'name': 'Faults'})['id']}/"
        self.video = self.add_video(0)
        study = {"name": "Faults", "practice_trials": 0, "catch_trials": 0}
        self.study = self.call("POST", f"{self.project}studies/", json=study)
        self.add_search()
        self.call("POST", f"studies/{self.study['id']}/open/")
        drafts = [self.annotate(self.video, "draft", []) for _ in range(2)]
        roles = [self.annotator(draft) for draft in drafts]
        roles += [role() for role in (self.participant, self.researcher) for _ in range(2)]
        roles.append(self.reader())
        self.threads = [threading.Thread(target=self._play, args=[r], daemon=True) for r in roles]

    def start(self):
        self.under_faults = True
        for thread in self.threads:
            thread.start()

    def stop(self):
        self.under_faults = False
        self.stopping.set()
        for thread in self.threads:
            thread.join()

    def _play(self, role):
        try:
            for _ in role:
                self.rounds[role.__name__] += 1
                if self.stopping.wait(0.25):
                    return
        except Exception as error:
            self.failures.append(f"The {role.__name__} met {error!r}")

    def fetch(self, method, path, **options):
        response = self.api.request(method, path, **options)
        assert response.is_success, (method, path, response.status_code, response.text)
        return response

    def call(self, method, path, **options):
        return self.fetch(method, path, **options).json()

    def follow(self, path, field, waiting):
        """While faults keep coming, a job may take any time."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (row := self.call("GET", path))[field] in waiting:
            if self.under_faults:
                deadline = time.monotonic() + PATIENCE_SECONDS
            assert time.monotonic() < deadline, f"{path} is stuck: {row}"
            time.sleep(0.5)
        return row

    def finish(self, job):
        """A job that is killed five times stops, as it should, and its retry button is pressed."""
        row = self.follow(f"jobs/{job}/", "status", ("pending", "running"))
        if row["status"] == "failed" and "died" in row["error"]:
            self.rounds["retry"] += 1
            self.api.post(f"jobs/{job}/retry/")
            return self.finish(job)
        assert row["status"] == "done", row
        return row["result"]

    def add_video(self, number):
        """In one request and in chunks, by turns."""
        data, name = clip_bytes(FRAMES, variant=number), f"clip{number}.mp4"
        if number % 2:
            about = {"filename": name, "size": len(data), "key": name}
            path = f"uploads/{self.call('POST', f'{self.project}uploads/', json=about)['id']}/"
            video = self.finish(self.call("PUT", f"{path}chunks/0/", content=data)["job"])["video"]
        else:
            video = self.call("POST", f"{self.project}videos/", files={"file": (name, data)})["id"]
        row = self.follow(f"videos/{video}/", "status", ["processing"])
        assert (row["status"], row["frame_count"]) == ("ready", FRAMES), row
        self.videos[video] = hashlib.sha256(data).hexdigest()
        return video

    def annotate(self, video, status, tracks):
        labels = {"status": status, "tracks": tracks, "labelled_frames": [2] if tracks else []}
        return self.call("POST", f"videos/{video}/annotations/", json=labels)["id"]

    def add_search(self):
        root = {"video": self.video, "video_frames": [1, 5], "x": 0, "y": 0, "side": 20}
        terms = {"action_type": "Rowing", "words": WORDS, "strategy": "paper", "panel": 3}
        self.call("POST", f"studies/{self.study['id']}/searches/", json=root | terms)

    def annotator(self, annotation):
        """Edit N adds track N, so a lost or doubled edit shows."""
        for version in itertools.count():
            box = {"frame": version % FRAMES, "xyxy": [1, 1, 30, 30]}
            op = {"op": "track", "id": version + 1, "actor": "dog", "boxes": [box]}
            edit = {"id": f"edit-{version}", "version": version, "ops": [op]}
            answer = self.call("POST", f"annotations/{annotation}/edits/", json=edit)
            assert answer["version"] == version + 1
            self.edits[annotation] += 1
            yield

    def participant(self):
        client = self.stack.client(transport=Insisting(self.stack.trust, self.statuses))
        while True:
            said = self.random.choice(self.answers)
            person = SimulatedParticipant(client, lambda _, said=said: said, on_wait=lambda: None)
            self.participants.append(person.arrive(httpx.URL(self.study["link"]).path))
            while person.step["type"] != "done":
                person.go_on()
                yield

    def researcher(self):
        """Every lane gets work: indexing, importing, tracking, trimming and searching."""
        waiting = []
        for number in self.numbers:
            searches = self.call("GET", f"studies/{self.study['id']}/searches/")["results"]
            if all(search["status"] == "finished" for search in searches):
                self.add_search()
            video = self.add_video(number)
            boxes = [{"frame": 0, "xyxy": [10, 10, 60, 60]}]
            spans = [{"start": 0, "end": FRAMES - 1, "action": "running"}]
            dog = {"actor": "dog", "boxes": boxes, "actions": spans}
            labels = self.annotate(video, "accepted", [dog])
            files = {"file": (f"{video}.zip", self.export(f"annotations/{labels}/", "cvat"))}
            imported = self.call("POST", f"{self.project}imports/", files=files)["job"]
            cuts = {"clips": [{"start": 2, "end": 7}]}
            trimmed = self.call("POST", f"videos/{video}/trims/", json=cuts)["id"]
            track = {"track": 1, "kind": "boxes", "frame": 0}
            draft = self.annotate(video, "draft", [dog])
            tracked = self.call("POST", f"annotations/{draft}/tracking/", json=track)["id"]
            waiting += [imported, trimmed, tracked]
            self.jobs += waiting[-3:]
            while len(waiting) > 3:  # A round behind, so that a fault always finds jobs in hand.
                self.finish(waiting.pop(0))
            yield

    def export(self, owner, format):
        content = self.fetch("GET", f"{owner}export/{format}/").content
        assert zipfile.ZipFile(io.BytesIO(content)).testzip() is None
        return content

    def reader(self):
        """Whatever is served must be whole, and right."""
        while True:
            video, digest = self.random.choice(list(self.videos.items()))
            number = self.random.randrange(FRAMES)
            frame = self.fetch("GET", f"videos/{video}/frames/{number}/").content
            assert read_number(frame) == number
            original = self.fetch("GET", f"videos/{video}/original/").content
            assert hashlib.sha256(original).hexdigest() == digest
            assert self.fetch("GET", f"videos/{video}/thumbnail/").content.endswith(b"\xff\xd9")
            yield
