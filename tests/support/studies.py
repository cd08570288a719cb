"""Studies and searches for tests."""

import io
from functools import cache

import numpy as np
from django.test import Client

from annotator_app.core.video import write_clip
from annotator_app.models.searches import Node
from annotator_app.services.studies.searches import create_search
from annotator_app.services.studies.studies import create_study, set_study_status
from tests.support.participants import SimulatedParticipant
from tests.support.videos import ready_video

WORDS = {"objects": ["boat"], "actions": ["rowing"], "rejected_objects": ["dog"]}
RIGHT, WRONG, UNCLEAR = ("a boat", "rows"), ("dog", "running"), ("skiff", "sculling")


@cache
def textured_clip():
    """A generated clip in which no two squares or frames look alike."""
    blocks = np.random.default_rng(0).integers(0, 256, (12, 32, 40, 3), np.uint8)
    out = io.BytesIO()
    write_clip(out, blocks.repeat(3, axis=1).repeat(3, axis=2))
    return out.getvalue()


def add_search(study, action_type="Rowing", words=WORDS, **settings):
    """A small search by the paper's strategy. Run the jobs to start it."""
    video = study.project.videos.filter(name="river").first() or ready_video(
        study.project, "river", data=textured_clip()
    )
    defaults = {"video_frames": [2, 7], "x": 10, "y": 20, "extent": 40, "side": 20}
    settings = defaults | {"strategy": "paper", "panel": 3} | settings
    return create_search(study=study, video=video, action_type=action_type, words=words, **settings)


def live_study(project, action_types=("Rowing",), practice_trials=0, catch_trials=0, **settings):
    trials = {"practice_trials": practice_trials, "catch_trials": catch_trials}
    study = create_study(project=project, name="Pilot", **trials)
    for action_type in action_types:
        add_search(study, action_type, **settings)
    set_study_status(study=study, status="live")
    return study


def link_of(study):
    return f"/p/join/{study.link_key}/"


def arrival(study, says=RIGHT, **options):
    """Somebody new, who has come by the plain link as far as their first stimulus."""
    person = SimulatedParticipant(Client(), lambda frames: says, **options)
    return person.arrive(link_of(study)).until_stimulus()


def node_on_screen(person):
    token = person.path.split("/")[-2]
    return Node.objects.get(exposures__visit__token=token, exposures__state="shown")


def answer_all(study, run_jobs, says):
    """Fill every place that opens, one person at a time. `says(node)` is the answer."""
    run_jobs()
    while (person := arrival(study)).step["type"] == "trial":
        person.answer = lambda frames, person=person: says(node_on_screen(person))
        person.go_on()
        run_jobs()


def cliff_at(side):
    """People who recognise two frames of at least this size, and nothing less."""
    return lambda node: RIGHT if node.side >= side and len(node.frames) == 2 else WRONG
