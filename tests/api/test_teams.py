from urllib.parse import urlsplit

from django.test import Client
from django.utils import timezone

from annotator_app.models.jobs import Job
from annotator_app.models.projects import Role
from tests.support.factories import annotate, api_for, member, track, video_row

PASSWORD = "three blind mice"


def test_an_invitation_admits_one_person_with_its_role(api, project):
    link = api.post(f"/api/v1/projects/{project.pk}/invitations/", {"role": "reviewer"}).json()[
        "link"
    ]
    path = urlsplit(link).path
    for name, password in [("OWNER", PASSWORD), ("new", "12345678"), ("a\0b", PASSWORD)]:
        assert Client().post(path, {"username": name, "password": password}).status_code == 400
    assert Client().post(path, {"username": "new", "password": PASSWORD}).status_code == 302
    assert project.memberships.get(user__username="new").role == "reviewer"
    assert Client().post(path, {"username": "late", "password": PASSWORD}).status_code == 403


def test_a_project_keeps_an_owner(api, project):
    address = f"/api/v1/members/{project.memberships.get().pk}/"
    assert api.patch(address, {"role": "viewer"}).status_code == 409
    assert api.delete(address).status_code == 409
    member(project, Role.OWNER)
    assert api.delete(address).status_code == 204
    assert api.get(f"/api/v1/projects/{project.pk}/").status_code == 404


def test_the_queue_gives_sent_back_then_assigned_then_free_videos(api, project):
    free, assigned, others, returned, done = (video_row(project, str(n)) for n in range(5))
    me, other = member(project, Role.ANNOTATOR), member(project, Role.ANNOTATOR)
    annotate(done, [track()])
    work = annotate(returned, [track()], status="sent_back", user=me)
    for user, video in [(me, assigned), (other, others)]:
        body = {"usernames": [user.username], "videos": [video.pk]}
        assert api.post(f"/api/v1/projects/{project.pk}/assignments/", body).json() == {
            "created": 1
        }
    mine = api_for(me)

    def next_task():
        return mine.get(f"/api/v1/projects/{project.pk}/next-task/").json()["video"]

    assert next_task() == returned.pk
    mine.post(f"/api/v1/annotations/{work.pk}/submit/")
    for video in (assigned, free):
        assert next_task() == video.pk
        annotate(video, [track()], status="submitted", user=me)
    assert next_task() is None


def test_videos_are_dealt_evenly_and_never_twice_to_one_person(api, project):
    videos = [video_row(project, str(n)) for n in range(6)]
    people = [member(project, Role.ANNOTATOR) for _ in range(3)]
    body = {"usernames": [person.username for person in people], "copies": 2}
    assert api.post(f"/api/v1/projects/{project.pk}/assignments/", body).json() == {"created": 12}
    assert [person.assignments.count() for person in people] == [4, 4, 4]
    assert {video.assignments.count() for video in videos} == {2}


def test_open_work_holds_a_video_until_its_author_leaves(api, project):
    colleague = member(project, Role.ANNOTATOR)
    videos = [video_row(project), video_row(project)]
    for video, status in zip(videos, ["draft", "sent_back"], strict=True):
        annotate(video, [track()], status=status, user=colleague)
    path = f"/api/v1/projects/{project.pk}/next-task/"
    assert api.get(path).json()["video"] is None
    project.memberships.filter(user=colleague).delete()
    assert api.get(path).json()["video"] == videos[0].pk


def test_a_lost_role_cannot_be_used_through_an_old_job(api, project):
    former = member(project, Role.OWNER)
    theirs, url = api_for(former), f"/api/v1/projects/{project.pk}/"
    clips = {"clips": [{"start": 0, "end": 5}]}
    trim = theirs.post(f"/api/v1/videos/{video_row(project).pk}/trims/", clips).json()["id"]
    theirs.delete(url)
    purge = theirs.delete(f"/api/v1/bin/projects/{project.pk}/").json()["id"]
    Job.objects.update(status="cancelled", ended_at=timezone.now())
    api.post(f"/api/v1/bin/projects/{project.pk}/")

    api.patch(f"/api/v1/members/{former.memberships.get().pk}/", {"role": "annotator"})
    assert theirs.post(f"/api/v1/jobs/{trim}/retry/").status_code == 403
    assert theirs.post(f"/api/v1/jobs/{purge}/retry/").status_code == 404
    assert api.post(f"/api/v1/jobs/{trim}/retry/").status_code == 200
