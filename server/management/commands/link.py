"""Print a one-time sign-in link, for the owner or for someone who forgot their password."""

from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError

from annotator_app.models.users import User
from annotator_app.services.workspace.accounts import sign_in_path
from server.management.base import PraxinoCommand
from server.supervisor import local_address


class Command(PraxinoCommand):
    help = __doc__

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", nargs="?", help="the owner, if not given")

    def handle(self, username: str | None, **options: Any) -> None:
        user = User.objects.filter(username__iexact=username).first() if username else self.owner
        if user is None:
            raise CommandError(f"Nobody is called “{username}”.")
        self.stdout.write((settings.PUBLIC_URL or local_address()) + sign_in_path(user=user))
