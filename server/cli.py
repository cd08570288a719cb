"""The `praxino` command. It loads Django only once there is something to run."""

import ast
import os
import sys
from pathlib import Path

COMMANDS = Path(__file__).parent / "management" / "commands"


def usage() -> str:
    """Each command, with the first line of its module's docstring."""
    lines = ["usage: praxino [COMMAND] [--help]", "", "With no command, Praxino starts.", ""]
    for path in sorted(COMMANDS.glob("[!_]*.py")):
        summary = ast.get_docstring(ast.parse(path.read_bytes())) or ""
        lines.append(f"  {path.stem.replace('_', '-'):<17}{summary.splitlines()[0]}")
    return "\n".join(lines)


def main() -> None:
    arguments = sys.argv[1:]
    if arguments in (["-h"], ["--help"], ["help"]):
        print(usage())
        return
    if arguments == ["--version"]:
        from importlib.metadata import version

        print(version("praxino"))
        return
    if not arguments or arguments[0].startswith("-"):
        arguments.insert(0, "serve")
    os.environ["DJANGO_SETTINGS_MODULE"] = "server.settings"

    from django.core.management import execute_from_command_line

    execute_from_command_line(["praxino", arguments[0].replace("-", "_"), *arguments[1:]])
