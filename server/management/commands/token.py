"""Print the owner's API token."""

from typing import Any

from annotator_app.services.workspace.accounts import command_line_token
from server.management.base import PraxinoCommand


class Command(PraxinoCommand):
    help = __doc__

    def handle(self, **options: Any) -> None:
        self.stdout.write(command_line_token(user=self.owner))
