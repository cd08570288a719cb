"""One project that holds every kind of record, made through the services from generated clips."""

from functools import partial

import numpy as np
import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client, override_settings
from django.utils import timezone

from annotator_app.core.segmentation.dataset import Settings
from annotator_app.models.batches import Batch
from annotator_app.models.grading import Phrase
from annotator_app.models.jobs import Job
from annotator_app.models.webhooks import Event
from annotator_app.services import keys, webhooks
from annotator_app.services.compare import baseline_data, baselines, comparisons, model_runs
from annotator_app.services.jobs import cancel_job, no_progress
from annotator_app.services.labelling import edits, encodings, review
from annotator_app.services.media import seek_copies, uploads
from annotator_app.services.studies import grading, lost_exposures, panels, published
from annotator_app.services.studies.visits import open_visit
from annotator_app.services.transfer import exports, import_uploads
from annotator_app.services.workspace import accounts, teams
from annotator_app.services.workspace.bin import move_to_bin
from annotator_app.services.workspace.projects import create_project
from tests.fakes.tunnel import FakeTunnel
from tests.support import crowds, results, studies
from tests.support.factories import annotate, api_for, member, track
from tests.support.scenes import small_dataset
from tests.support.videos import ready_video
from worker_tasks.runner import execute, run_one


def tables():
    return list(apps.get_app_config("annotator_app").get_models())


def everything(*, finish_baselines=False):
    """The new project, which belongs to the installation's owner. It has a member of each role.

    Slow runs are cancelled, but `finish_baselines` lets the baselines and a comparison finish.
    Nothing in it can make a connection: the webhook is refused, and the fake provider has gone.
    """
    keys.require_same_keys()
    lost_exposures.note_gap(backup_taken_at=timezone.now())
    owner = accounts.ensure_owner()
    project = create_project(name="Everything", user=owner)
    _baselines(project, owner, finish_baselines)
    video = _labels(project, owner)
    _files(project, owner, video)
    _searches(project, owner)
    _comparisons(project, owner, finish_baselines)
    _crowds(project, owner)
    accounts.sign_in_path(user=owner)
    hook = {"url": "http://127.0.0.1:1/hook", "events": Event.values, "allow_private": True}
    webhooks.ping(webhook=webhooks.create_webhook(project=project, user=owner, **hook))
    project.webhooks.update(allow_private=False)
    project.provider_accounts.update(endpoint="gone://provider")
    return project


def _run_jobs():
    while run_one(Job.objects.all(), partial(execute, strict=True)):
        pass


def _baselines(project, owner, finish):
    small_dataset(project)
    run = baselines.start_run(project=project, user=owner, settings=Settings())
    if not finish:
        baseline_data.recorded_plan(run=run, progress=no_progress)
        baselines.cancel_run(run=run)
    _run_jobs()


def _labels(project, owner):
    annotator, reviewer, _ = (member(project, role) for role in ("annotator", "reviewer", "viewer"))
    teams.invite(project=project, role="annotator", user=owner)
    video = ready_video(project, "labelled", frames=12)
    teams.assign_videos(
        project=project, usernames=[annotator.username], video_ids=[video.pk], copies=1
    )
    dog = track(end=11, boxes=[{"frame": 0, "xyxy": [20, 20, 50, 50]}])
    work = annotate(video, [dog], status="draft", user=annotator)
    edit = {"id": "first", "version": work.version, "ops": [{"op": "complete", "frames": [2]}]}
    edits.apply_edit(annotation=work, edit=edit)
    review.submit_annotation(annotation=work, user=annotator)
    review.add_comment(annotation=work, user=reviewer, text="Très bien 🐕", frame=10, x=5.5, y=5)
    review.accept_annotation(annotation=work, reviewer=reviewer)
    annotate(video, [dog], status="draft", user=owner)
    annotate(video, [dog], status="prediction", author_kind="model", author_name="a model")
    move_to_bin(row=ready_video(project, "binned", frames=2))
    return video


def _files(project, owner, video):
    seek_copies.write_copy(video=video)
    encodings.store_encoding(video=video, frame=0, encoding=np.zeros(4, np.float16))
    uploads.start_upload(project=project, user=owner, filename="large.mp4", size=10**8, key="k")
    accepted = video.annotations.filter(status="accepted")
    export = exports.export_project(project=project, format="cvat", annotations=accepted)
    for content in (b"".join(export.chunks()), b"no labels"):
        file = SimpleUploadedFile("labels.zip", content)
        import_uploads.start_import(project=project, user=owner, files=[file], options={})
    _run_jobs()


def _searches(project, owner):
    """A search that has found a minimal video, its follow-ups, and published families."""
    study = studies.live_study(project, panel=1)
    studies.answer_all(study, _run_jobs, studies.cliff_at(20))
    minimal = study.searches.get().nodes.get(result="minimal")
    panels.confirm_result(node=minimal)
    panels.create_probe(node=minimal, part="oar", points=[(5, 5)], accepted=["oar"])
    _run_jobs()
    studies.arrival(study, studies.UNCLEAR).go_on()
    grading.grade_phrase(phrase=Phrase.objects.latest("pk"), grader=owner, right=True)
    families = SimpleUploadedFile("families.zip", results.families_zip())
    published.start_import(project=project, user=owner, upload=families, filename=families.name)
    _run_jobs()


def _comparisons(project, owner, finish):
    comparison = comparisons.start_comparison(project=project, user=owner)
    if not finish:
        cancel_job(job=comparison.job)
    study = project.studies.earliest("pk")
    run = model_runs.start_model_run(study=study, user=owner, model="scores", negatives=0)
    cancel_job(job=run.job)
    _run_jobs()


def _crowds(project, owner):
    """A paid study that is recruiting and has paid somebody, and a batch with work in hand."""
    with (
        FakeTunnel() as tunnel,
        crowds.FAKES["prolific"](allow_http=True) as fake,
        override_settings(PUBLIC_URL=tunnel.url),
        pytest.MonkeyPatch.context() as patch,
    ):
        crowds.follow_clock(patch, fake.clock)
        lab = crowds.Lab(fake, api_for(owner), project)
        study = lab.launch(crowds.recognition_study(project, actions=["Sailing"]))
        lab.served(1)
        lab.wait()
        bonus = {"key": "thanks", "amount": "0.25", "reason": "Thanks", "everyone": True}
        lab.act(study, "bonuses", bonus, 201)
        lab.wait()
    video = ready_video(project, "for the crowd", frames=12)
    batch = {"name": "Dogs", "videos": [video.pk]}
    made = lab.call("post", f"projects/{project.pk}/batches/", batch, 201)
    lab.call("post", f"studies/{made['study']}/open/")
    visit = open_visit(study=Batch.objects.get(pk=made["id"]).study, provider="link", worker_id="a")
    worker = crowds.Person(Client(), token=visit.token).finish(steps=2)
    worker.draw(worker.task())
