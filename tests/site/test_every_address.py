"""Every address, by every method, as everybody. New addresses are found by themselves."""

import re

import pytest
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema

from annotator_app.api.schema import openapi_schema
from annotator_app.models.recruiting import ProviderAccount
from annotator_app.models.users import User
from annotator_app.models.videos import Video
from annotator_app.services.workspace.projects import create_project
from benchmarks.routes import routes
from tests.support.factories import annotate, track, video_row
from tests.support.tour import example_of, paths_of, values_in

PUBLIC = re.compile(r"/(sign-in/|join/|healthz$|p/|crowd/)")
OWNER_WRITES = re.compile(
    r"/api/v1/(projects/{project_id}/(taxonomy/|invitations/|provider-accounts/|webhooks/)?$"
    r"|studies/{study_id}/(recruiting|open|close|erase|redeem)"
    r"|bonuses|submissions|provider-accounts|invitations|webhooks|members/{membership_id}/$)"
)
CACHES = {"seekcopy", "job"}  # Looking at a frame asks for a copy that is quick to seek in.
ABSURD = {
    str: ["a\0b", "ü" * 300],
    int: [2**31, 2**63, -(2**63), "1" * 30],
    float: [1e308, "NaN"],
    dict: [{"a\0": "\0"}, [[]]],
}


def calls(project, values, only=lambda route: True):
    """(route, method, path, query, body)"""
    values = values | {"token_id": User.objects.get(is_superuser=True).tokens.earliest("pk").pk}
    for route in filter(only, routes()):
        assert all(values.get(name) is not None for name in route.names), (
            f"{route.template} needs a row in `everything`, or a value in tests/support/tour.py"
        )
        for path in paths_of(route, values, project):
            for method in route.methods:
                yield route, method, path, *example_of(route, method, values)


def is_private(route):
    return not PUBLIC.match(route.template)


def names_a_row(route):
    return any(name.endswith("_id") for name in route.names)


def test_the_schema_describes_every_call_without_a_warning():
    GENERATOR_STATS.reset()
    schema = openapi_schema.__wrapped__()
    assert not GENERATOR_STATS
    validate_schema(schema)
    served = {(r.template, method) for r in routes() if r.is_api for method in r.methods}
    described = {(path, method) for path, methods in schema["paths"].items() for method in methods}
    assert served - described == {("/api/v1/schema/", "get"), ("/api/v1/account/password/", "post")}
    unexplained = [(p, m) for p, m in described if not schema["paths"][p][m]["summary"]]
    assert not unexplained


def test_without_sign_in_only_the_public_addresses_answer(full, values, visitor):
    nobody, wrong = visitor(None), []
    for route, method, path, *data in calls(full, values, is_private):
        answer = nobody.ask(method, path, *data)
        is_refused = answer.status in (401, 403) if route.is_api else "/sign-in/" in answer.location
        if answer.changed or not is_refused:
            wrong.append((method, path, answer.status))
    assert not wrong, "\n".join(map(str, wrong))


def test_a_public_address_needs_its_secret(full, values, visitor):
    nobody, wrong = visitor(None), []
    guessed = values | dict.fromkeys(["key", "link_key", "token", "secret"], "guess")
    for _, method, path, *_ in calls(full, values, lambda route: not is_private(route)):
        if (status := nobody.ask(method, path, body={}).status) >= 500:
            wrong.append((method, path, status))
    for _, method, path, *_ in calls(full, guessed, lambda r: r.names and not is_private(r)):
        answer = nobody.ask(method, path, body={})
        if answer.changed or not 400 <= answer.status < 500:
            wrong.append((method, path, answer.status))
    assert not wrong, "\n".join(map(str, wrong))


def test_a_member_of_another_project_reads_and_changes_nothing(full, values, visitor):
    user = User.objects.create(username="neighbour")
    create_project(name="Next door", user=user)
    neighbour, wrong = visitor(user), []
    for route, method, path, *data in calls(full, values, is_private):
        answer = neighbour.ask(method, path, *data)
        if names_a_row(route):
            is_right = answer.status in (404, 405) and not answer.changed
        else:
            is_right = answer.status < 500 and "campaign" not in answer.changed
        if not is_right or full.name.encode() in answer.content:
            wrong.append((method, path, answer.status))
    assert not wrong, "\n".join(map(str, wrong))


def test_a_viewer_changes_nothing(full, values, visitor):
    viewer, wrong = visitor("viewer"), []
    for route, method, path, *data in calls(full, values, names_a_row):
        answer = viewer.ask(method, path, *data)
        only_reads = "/frames/" in path or path.endswith(("/downloads/", "/preview/"))
        is_write = route.is_api and method != "get" and not only_reads
        changed = answer.changed - CACHES if only_reads else answer.changed
        if changed or answer.status >= 500 or (is_write and answer.status not in (403, 404)):
            wrong.append((method, path, answer.status, answer.changed))
    assert not wrong, "\n".join(map(str, wrong))


@pytest.mark.parametrize("role", ["annotator", "reviewer", "owner"])
def test_no_role_meets_an_error_and_only_owners_touch_money(full, values, visitor, role):
    person, wrong, answered = visitor(role), [], 0
    for route, method, path, *data in calls(full, values, is_private):
        is_figure = "kind" in route.names  # Slow to draw, and the viewer's walk has drawn it.
        if not is_figure and (route.is_api or method in ("get", "post")):
            answer = person.ask(method, path, *data)
            answered += answer.status < 400
            is_barred = role != "owner" and method != "get" and OWNER_WRITES.match(route.template)
            if answer.status >= 500 or (is_barred and answer.status != 403):
                wrong.append((method, path, answer.status))
    assert not wrong, "\n".join(map(str, wrong))
    assert answered > 150  # The addresses led somewhere.


def test_ids_from_another_project_are_refused_even_to_the_owner_of_both(full, values, visitor):
    owner = full.memberships.get(role="owner").user
    other = create_project(name="Other", user=owner)
    annotate(video_row(other, "foreign"), [track()])
    other.studies.create(name="Foreign")
    account = ProviderAccount.objects.get()
    account.pk, account.project, account.hook_key = None, other, "other"
    account.save()
    theirs = values_in(other)
    video, annotation = theirs["video_id"], theirs["annotation_id"]
    ours = {"name": "Crowd", "videos": [Video.objects.get(name="for the crowd").pk]}
    search = {"action_type": "Rowing", "words": {"objects": ["boat"], "actions": ["rowing"]}}
    root = {"video_frames": [0, 1], "x": 0, "y": 0}
    cases = [
        ("projects/{project_id}/assignments/", {"usernames": [owner.username]}, "videos", [video]),
        ("projects/{project_id}/batches/", ours, "videos", [video]),
        ("projects/{project_id}/batches/", ours, "gold_videos", [video]),
        ("projects/{project_id}/batches/", ours, "practice_video", video),
        ("projects/{project_id}/batches/", ours, "frames", {video: [1]}),
        ("projects/{project_id}/model-runs/", {"model": "scores"}, "study", theirs["study_id"]),
        ("studies/{study_id}/searches/", search | root, "video", video),
        ("studies/{study_id}/lists/", search, "clips", [{"video": video}]),
        ("videos/{video_id}/trims/", {"clips": [{"start": 0, "end": 5}]}, "annotation", annotation),
        ("videos/{video_id}/consensus/", {}, "annotations", [values["annotation_id"], annotation]),
    ]
    asked = [
        ("post", path.format_map(values), body | {name: ids}) for path, body, name, ids in cases
    ]
    asked += [
        ("patch", f"studies/{values['study_id']}/recruiting/", {"account": account.pk}),
        ("post", f"projects/{other.pk}/comparisons/", {"runs": [values["baseline_run_id"]]}),
        ("post", f"baselines/{values['baseline_run_id']}/videos/{video}/draft/", {}),
        ("post", f"studies/{theirs['study_id']}/erase/", {"participant": "a"}),
    ]
    person, wrong = visitor(owner), []
    for method, path, body in asked:
        answer = person.ask(method, f"/api/v1/{path}", body=body)
        if not 400 <= answer.status < 500 or b"required" in answer.content:
            wrong.append((path, body, answer.status, answer.content[:200]))
    assert not wrong, "\n".join(map(str, wrong))


def spoilt(value):
    """The value with one of its parts replaced by something absurd, in every way."""
    if isinstance(value, dict) and value:
        yield from (value | {key: new} for key, part in value.items() for new in spoilt(part))
    elif isinstance(value, list):
        yield from ([new, *value[1:]] for new in spoilt(value[0]))
    else:
        yield from ABSURD.get(type(value), [])


def test_absurd_values_are_never_a_server_error(full, values, visitor):
    owner, wrong = visitor("owner"), []
    for route, method, path, query, body in calls(full, values, lambda route: route.is_api):
        whole_query, whole_body = example_of(route, method, values, whole=True)
        tries = [(query | new, body) for new in _each(whole_query)]
        tries += [(query, body | new) for new in _each(whole_body)]
        for data in tries:
            if owner.ask(method, path, *data).status >= 500:
                wrong.append((method, path, *data))
    for route, method, path, *data in calls(full, values | {"number": 10**30}, has_number):
        if owner.ask(method, path, *data).status >= 500:
            wrong.append((method, route.template))
    assert not wrong, "\n".join(map(str, wrong))


def has_number(route):
    return "number" in route.names


def _each(fields):
    return (new for name, value in fields.items() for new in spoilt({name: value}))
