"""What the import and export commands share."""

from argparse import ArgumentParser, ArgumentTypeError
from typing import Any


def add_mapping_argument(parser: ArgumentParser, help: str) -> None:
    parser.add_argument(
        "--map", type=_pair, action="append", default=[], metavar="FROM=TO", help=help
    )


def _pair(text: str) -> tuple[str, str]:
    label, equals, target = text.rpartition("=")
    if not (label and equals):
        raise ArgumentTypeError(f"expected FROM=TO, not {text!r}")
    return label, target


def remark_lines(kind: str, remarks: list[dict[str, Any]]) -> list[str]:
    return [f"{kind}: {row['what']}: {row['count']:,} (first: {row['first']})" for row in remarks]
