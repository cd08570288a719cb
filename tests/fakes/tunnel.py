"""A public address on loopback that answers the launch check, and can go down."""

from annotator_app.models.recruiting import Campaign
from annotator_app.services.crowds.launch_checks import proof_of
from tests.fakes.service import FakeService, Reply


class FakeTunnel(FakeService):
    is_up = True

    def operation(self, request):
        return None

    def page(self, request):
        if not self.is_up:
            return Reply.html("<h1>Bad Gateway</h1>", 502)
        return Reply.html(proof_of(Campaign(key=request.path.split("/")[-2])))
