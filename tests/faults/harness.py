"""Break a real installation again and again while people work in it, then audit it.

The seed fixes the faults, their order and the pauses. What each one interrupts is up to the clock.
"""

import random
import re
import subprocess
import time
from collections import Counter
from contextlib import contextmanager, suppress

import psutil

from benchmarks.harness import wait_until
from tests.faults.people import People
from tests.support.backups import rows_in
from tests.support.servers import open_folder
from tests.support.stacks import ManyMachines, OneMachine

DISK_MB = 256
WORKERS = ["studies-worker", "media-worker", "heavy-worker", "scheduler"]
FAULTS = {
    OneMachine: ["kill web", "kill job processes", "fill disk"],
    ManyMachines: [
        *(f"kill {name}" for name in ("web", *WORKERS, "redis", "postgres", "store")),
        *("kill job processes", "fill disk"),
    ],
}


@contextmanager
def capped_disk(folder):
    """A small file system in memory. None for a user who may not mount one."""
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", f"size={DISK_MB}m,mode=755", "praxino-faults", folder]
    if subprocess.run(mount, capture_output=True).returncode:
        yield None
        return
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def run(set_up, *, faults, seed, say=print):
    """Raises AssertionError if anything was lost, doubled or served broken. Gives the counts."""
    chance, done = random.Random(seed), Counter()
    with (
        open_folder() as folder,
        capped_disk(folder / "disk") as disk,
        set_up(folder, disk) as stack,
    ):
        kinds = [kind for kind in FAULTS[set_up] if disk or kind != "fill disk"]
        if not disk:
            say("No disk is filled: mounting a small one needs root.")
        people = People(stack, random.Random(seed))
        people.start()
        try:
            while done.total() < faults and not people.failures:
                for fault in chance.sample(kinds, len(kinds))[: faults - done.total()]:
                    _let_work_go_on(people, chance.uniform(0.5, 3))
                    say(f"{done.total() + 1}: {fault}")
                    _strike(stack, fault, seconds=chance.uniform(0.5, 4))
                    done[fault] += 1
            people.stop()
            assert not people.failures, people.failures
            return {"faults": dict(done)} | audit(stack, people)
        except AssertionError as error:
            error.add_note(_errors_logged(stack))
            raise
        finally:
            people.stopping.set()


def _let_work_go_on(people, seconds):
    """So that each fault strikes an installation that has recovered from the one before."""
    edits = people.edits.total()
    wait_until(lambda: people.edits.total() > edits or people.failures, "an edit")
    time.sleep(seconds)


def _strike(stack, fault, seconds):
    if fault == "fill disk":
        filler = stack.disk / "filler"
        with filler.open("wb", buffering=0) as file:
            ends = time.monotonic() + 2 + seconds
            while time.monotonic() < ends:  # Whatever is freed meanwhile is taken too.
                try:
                    file.write(bytes(2**20))
                except OSError:
                    time.sleep(0.05)
        filler.unlink()
    elif fault == "kill job processes":
        workers = [p for name, p in stack.processes.items() if name in ("web", *WORKERS)]
        for child in wait_until(lambda: [c for p in workers for c in p.children()], "a job"):
            with suppress(psutil.NoSuchProcess):
                child.kill()
    else:
        stack.processes[fault.removeprefix("kill ")].kill()
        time.sleep(seconds)
    for process in stack.processes.values():  # As `restart: unless-stopped` would.
        if not process.is_alive:
            process.start()
            process.wait() if process.port else None


def audit(stack, people):
    def settled():
        jobs = f"{people.project}jobs/?status="
        return not any(people.call("GET", jobs + s)["count"] for s in ("pending", "running"))

    for job in people.jobs:
        people.finish(job)
    wait_until(settled, "the last jobs")
    stack.run("verify")
    stack.run("backup", stack.folder / "audit.zip")
    rows = rows_in(stack.folder / "audit.zip")

    for annotation, count in people.edits.items():
        tracks = [row["number"] for row in rows["track"] if row["annotation_id"] == annotation]
        assert sorted(tracks) == list(range(1, count + 1)), f"edits of annotation {annotation}"

    paths = {row["id"]: f"/p/visit/{row['token']}/" for row in rows["visit"]}
    shown_at = {row["id"]: paths[row["visit_id"]] for row in rows["exposure"]}
    stored = [
        (shown_at[row["exposure_id"]], row["object_text"], row["action_text"])
        for row in rows["response"]
    ]
    told = [(person.path, *answer) for person in people.participants for answer in person.stored]
    assert sorted(stored) == sorted(told), "answers"

    assert not [row for row in rows["job"] if row["status"] in ("failed", "cancelled")]
    assert set(people.jobs) <= {row["id"] for row in rows["job"] if row["status"] == "done"}
    assert {row["status"] for row in rows["video"]} == {"ready"}
    assert len(rows["video"]) == 2 * len(people.videos) - 1, "a video and its trim, once each"
    imported = [row for row in rows["annotation"] if row["author_kind"] == "import"]
    assert len(imported) == len(rows["import"]), "an annotation for each import"
    return {
        "edits": people.edits.total(),
        "answers": len(told),
        "videos": len(rows["video"]),
        "jobs followed": len(people.jobs),
        "jobs run again": sum(row["attempts"] > 1 for row in rows["job"]),
        "retry buttons pressed": people.rounds["retry"],
        "rounds of reading": people.rounds["reader"],
        "statuses": dict(people.statuses),
    }


def _errors_logged(stack):
    """Each different line once, whatever its numbers."""
    logs = [process.log for name, process in stack.processes.items() if name in ("web", *WORKERS)]
    lines = [line for log in logs for line in log.read_text().splitlines() if '"info"' not in line]
    return "\n".join({re.sub(r"\d", "", line): line[-400:] for line in lines}.values())
