import pytest

from tests.fakes.tunnel import FakeTunnel
from tests.support.crowds import FAKES, Lab, follow_clock, recognition_study


@pytest.fixture
def tunnel(settings):
    with FakeTunnel() as running:
        settings.PUBLIC_URL = running.url
        yield running


@pytest.fixture(params=FAKES)
def provider(request):
    return request.param


@pytest.fixture
def lab(provider, api, project, tunnel, monkeypatch):
    with FAKES[provider](allow_http=True) as fake:
        follow_clock(monkeypatch, fake.clock)
        yield Lab(fake, api, project)


@pytest.fixture
def study(lab):
    """A study that is recruiting, with its first wave of three places open."""
    return lab.launch(recognition_study(lab.project))
