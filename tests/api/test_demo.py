"""The demo project."""

from dataclasses import replace

from annotator_app.core.demo import clips
from annotator_app.core.taxonomy import A2D
from annotator_app.models.projects import Project


def test_the_demo_is_marked_as_generated_and_partly_labelled(api, run_jobs, monkeypatch):
    few = [replace(clip, frame_count=8) for clip in clips.demo_clips()[::11]]
    monkeypatch.setattr(clips, "demo_clips", lambda: few)
    answer = api.post("/api/v1/demo/").json()
    run_jobs()
    project = Project.objects.get(pk=answer["id"])
    assert api.post("/api/v1/demo/").json()["id"] == project.pk
    run_jobs()

    assert project.generated and answer["url"] == f"/projects/{project.pk}/"
    videos = api.get(f"/api/v1/projects/{project.pk}/videos/?ordering=id").json()["results"]
    assert [(v["name"], v["state"], v["split"], v["primary_action"]) for v in videos] == [
        ("generated-adult-walking-1", "accepted", "train", "walking"),
        ("generated-ball-rolling-2", "accepted", "train", "rolling"),
        ("generated-fetch", "unlabelled", "", ""),
    ]


def test_every_pair_leads_clips_on_both_sides_of_the_split():
    sides = {"train": set(), "test": set()}
    for clip in (replace(clip, frame_count=6) for clip in clips.demo_clips() if clip.split):
        labelling = clip.labelling()
        largest = labelling.summary(6)[0]
        assert clip.name.startswith(f"generated-{largest.actor}-{largest.action}")
        assert labelling.complete_frames(A2D) == labelling.labelled_frames
        sides[clip.split].add((largest.actor, largest.action))
    assert sides["train"] == sides["test"] and len(sides["test"]) == 7


def test_the_outlines_lie_on_what_is_painted():
    clip = clips.DemoClip("ball", 0, (clips.ROLLING_BALL,), frame_count=2)
    picture = next(clip.pictures()).astype(int)
    mask = clip.labelling().tracks[0].outlines[0].to_mask(clips.WIDTH, clips.HEIGHT)
    red = abs(picture - clips.PAINTS[0]).max(axis=2) < 5
    assert red.sum() > 300 and mask[red].mean() > 0.98
