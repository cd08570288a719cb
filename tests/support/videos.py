"""Real videos, with pixels, for tests. Each frame shows its number: see clips.py."""

import io

from annotator_app.services.media.video_files import store_video
from annotator_app.services.media.videos import register_video
from tests.support.clips import clip_bytes


def ready_video(project, name="clip", frames=60, size=(160, 120), fps=25, data=None, **fields):
    """A ready video. Each is a different file, unless `data` gives the file's bytes."""
    data = data or clip_bytes(frames, tuple(size), fps, variant=project.videos.count())
    stored = store_video(file=io.BytesIO(data), filename=f"{name}.mp4")
    return register_video(project=project, stored=stored, name=name, **fields)
