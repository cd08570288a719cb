"""Rows and labels for tests."""

import secrets

from rest_framework.test import APIClient

from annotator_app.core.labels import wire
from annotator_app.models.users import User
from annotator_app.models.videos import Video
from annotator_app.services.labelling.annotations import create_annotation
from annotator_app.services.workspace.accounts import create_token


def api_for(user):
    client = APIClient()
    client.credentials(HTTP_AUTHORIZATION=f"Token {create_token(user=user, name='test')[1]}")
    return client


def member(project, role, name=None):
    user = User.objects.create(
        username=name or f"{role}-{project.memberships.count()}-{project.pk}"
    )
    project.memberships.create(user=user, role=role)
    return user


def video_row(project, name="clip", **fields):
    """A ready video with no file behind it, for tests that need no pixels."""
    defaults = {"width": 160, "height": 120, "frame_count": 60, "sha256": secrets.token_hex(32)}
    return Video.objects.create(project=project, name=name, status="ready", **defaults | fields)


def square(x, y, side):
    return [[x, y], [x + side, y], [x + side, y + side], [x, y + side]]


def track(actor="dog", action="running", frames=(10,), at=(20, 20), side=30, end=59, **fields):
    """A track in the REST shape: a square on each of `frames`, and one action up to `end`."""
    return {
        "actor": actor,
        "actions": [{"start": 0, "end": end, "action": action}] if action else [],
        "polygons": [{"frame": frame, "rings": [square(*at, side)]} for frame in frames],
        **fields,
    }


def annotate(video, tracks, labelled_frames=(10,), status="accepted", **fields):
    labelling = wire.read_labelling({"tracks": tracks, "labelled_frames": list(labelled_frames)})
    return create_annotation(video=video, labelling=labelling, status=status, **fields)
