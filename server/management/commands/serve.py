"""Start the web server and the workers, and open the browser signed in."""

from argparse import ArgumentParser
from typing import Any

from server.management.base import PraxinoCommand
from server.supervisor import DEFAULT_PORT, serve


class Command(PraxinoCommand):
    help = __doc__

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
        parser.add_argument("--port", type=int, help=f"default: {DEFAULT_PORT}, or a free one")
        parser.add_argument("--no-browser", action="store_true", help="only print the link")

    def handle(self, host: str, port: int | None, no_browser: bool, **options: Any) -> None:
        serve(owner=self.owner, host=host, port=port, open_browser=not no_browser)
