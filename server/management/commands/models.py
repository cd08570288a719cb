"""Download pretrained models, so that they load later with no network."""

from typing import Any

from django.core.management.base import CommandParser

from annotator_app.core import pretrained
from server.management.base import PraxinoCommand


class Command(PraxinoCommand):
    help = __doc__

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "names", nargs="*", metavar="NAME", help="default: all that Praxino uses"
        )
        parser.add_argument("--list", action="store_true", help="show what is there, and stop")

    def set_up(self) -> None:
        """Models need no database."""

    def handle(self, *, names: list[str], **options: Any) -> None:
        for name in names or pretrained.MODELS:
            if not options["list"]:
                self.fetch(name)
            place = pretrained.models_folder() / name if pretrained.is_downloaded(name) else None
            purpose = f" ({pretrained.MODELS[name]})" if name in pretrained.MODELS else ""
            self.stdout.write(f"{name}{purpose}: {place or 'not downloaded'}")

    def fetch(self, name: str) -> None:
        with self.progress(name) as show:
            pretrained.fetch(name, lambda done, total: show(done / total))
