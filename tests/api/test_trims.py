"""Trimming a long video into short ones."""

import pytest

from annotator_app.models.jobs import Job
from annotator_app.models.videos import Video
from annotator_app.selectors.annotations import labelling_of
from annotator_app.selectors.frames import open_video_reader
from tests.support.awkward_clips import AWKWARD
from tests.support.clips import read_number
from tests.support.factories import annotate, track
from tests.support.videos import ready_video


@pytest.fixture
def trim(api, run_jobs):
    def make(video, *clips, **more):
        job = api.post(f"/api/v1/videos/{video.pk}/trims/", {"clips": clips} | more).json()
        run_jobs()
        return [Video.objects.get(pk=pk) for pk in Job.objects.get(pk=job["id"]).result["videos"]]

    return make


def test_a_clip_has_its_sources_frames_times_labels_and_split(project, trim, tmp_path):
    recipe = AWKWARD["variable rate.mp4"]
    data = recipe.write(tmp_path / "a.mp4").read_bytes()
    source = ready_video(project, "long", data=data, split="test")
    annotate(source, [track(frames=(5, 20), end=39, id=4)], labelled_frames=(5, 20))
    cuts = {"start": 13, "end": 26}, {"start": 39, "end": 39, "name": "the end"}
    clip, last = trim(source, *cuts)

    assert (clip.name, clip.split, clip.trimmed_at) == ("long_13-26", "test", 13)
    with open_video_reader(clip) as reader:
        assert [read_number(picture) for picture in reader.frames()] == list(range(13, 27))
        assert reader.index.times == pytest.approx(recipe.times[13:27] - recipe.times[13], abs=1e-3)
    labels = labelling_of(clip.annotations.get(status="accepted"))
    [dog] = labels.tracks
    assert (dog.id, [key.frame for key in dog.outlines], labels.labelled_frames) == (4, [0, 7], [7])
    assert (clip.primary_actor, clip.primary_action) == ("dog", "running")
    assert (last.name, last.frame_count, last.annotations.count()) == ("the end", 1, 0)

    assert trim(source, *cuts) == [clip, last]
    assert clip.annotations.count() == 1


def test_trims_of_trims_move_between_splits_together(api, project, trim):
    source, other = ready_video(project, "long"), ready_video(project, "other")
    [clip] = trim(source, {"start": 10, "end": 30})
    [shorter] = trim(clip, {"start": 2, "end": 5})
    api.patch(f"/api/v1/videos/{shorter.pk}/", {"split": "train"})
    assert list(Video.objects.exclude(split="train")) == [other]


def test_ones_own_draft_stays_a_draft(project, owner, trim):
    source = ready_video(project)
    annotate(source, [track()], status="draft", user=owner)
    [clip] = trim(source, {"start": 0, "end": 20})
    assert list(clip.annotations.values_list("status", "author")) == [("draft", owner.pk)]


@pytest.mark.parametrize("kind", ["crowd", "consensus", "import"])
def test_work_that_no_member_could_hand_in_goes_to_review(project, trim, kind):
    source = ready_video(project)
    work = annotate(source, [track()], status="submitted", author_kind=kind, author_name="them")
    [clip] = trim(source, {"start": 0, "end": 20}, annotation=work.pk)
    assert list(clip.annotations.values_list("status", flat=True)) == ["submitted"]


def test_a_bad_request_starts_no_job(api, project):
    video, foreign = ready_video(project), annotate(ready_video(project, "other"), [track()])
    for body, cause in [
        ({"clips": [{"start": 5, "end": 60}]}, "0 to 59"),
        ({"clips": [{"start": 5, "end": 4}]}, "before it starts"),
        ({"clips": [{"start": 5, "end": 9}], "annotation": foreign.pk}, "of this video"),
    ]:
        response = api.post(f"/api/v1/videos/{video.pk}/trims/", body)
        assert cause in response.json()["error"]["message"]
    assert not Job.objects.exists()
