import pytest

from annotator_app.models.annotations import Annotation
from annotator_app.selectors.annotations import labelling_of
from tests.support.editor import EditorPage
from tests.support.videos import ready_video


@pytest.fixture
def video(site, project):
    """160 x 120 and 60 frames, of which 15, 30 and 45 are to be labelled."""
    return ready_video(project)


@pytest.fixture
def editor(page, video):
    return EditorPage(page).open(video)


@pytest.fixture
def stored(video):
    """A function that gives the labelling that the server holds."""
    return lambda: labelling_of(Annotation.objects.filter(video=video).latest("pk"))
