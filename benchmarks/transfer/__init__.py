"""Data in and out: each task on a small and a large generated input, and every command's start."""

import tempfile
from functools import partial
from pathlib import Path

from annotator_app.core.formats.registry import FORMATS
from benchmarks.growth import Growth, Row, seconds
from benchmarks.harness import Server, chromium
from benchmarks.report import Report
from benchmarks.transfer import formats, ingest
from benchmarks.transfer.run import Run
from benchmarks.transfer.shapes import SHAPES
from server.cli import COMMANDS

SCALES = (1, 10)


def main() -> int:
    report = Report()
    with (
        tempfile.TemporaryDirectory() as folder,
        # Seekable copies are made in the background, and would be timed with the next task.
        Server(Path(folder, "home"), PRAXINO_SEEK_COPY_GB="0") as server,
        chromium() as browser,
    ):
        _starts(server, report)
        page = browser.new_page(base_url=server.url)
        page.goto(server.printed_link)
        new_run = partial(Run, server, server.client(), page, Path(folder))
        formats.measure(new_run(1), ["many vertices"])  # Loads the server's libraries.
        small, large = map(new_run, SCALES)
        for run in small, large:
            print(f"Timing inputs of {run.scale} times the small size.", flush=True)
            ingest.measure(run)
            formats.measure(run, SHAPES)
            _upkeep(run)
    tasks, by_shape = Growth(report), Growth(report)
    for name, unit in large.times:
        growth = by_shape if name.endswith(tuple(SHAPES)) else tasks
        growth.judge(name, unit, dict([small.times[name, unit], large.times[name, unit]]))
    tasks.print_table()
    _print_formats(by_shape.rows)
    return report.exit_code


def _starts(server: Server, report: Report) -> None:
    def best(*arguments: str) -> float:
        return min(seconds(lambda: server.run(*arguments)) for _ in range(2))

    report.figure("praxino --help", best("--help"), "s", at_most=0.3)
    report.figure("praxino token", best("token"), "s", at_most=1)
    for path in sorted(COMMANDS.glob("[!_]*.py")):
        name = path.stem.replace("_", "-")
        report.figure(f"praxino {name} --help", best(name, "--help"), "s", at_most=1)


def _upkeep(run: Run) -> None:
    """Of everything that has been added so far."""
    home, backup = run.server.home, run.folder / "backup.zip"
    stored = [home / "praxino.sqlite3", *(home / "files").rglob("*")]
    megabytes = sum(path.stat().st_size for path in stored if path.is_file()) // 10**6
    with run.timing("backup", megabytes, "MB"):
        run.server.run("backup", backup)
    with run.timing("verify", megabytes, "MB"):
        run.server.run("verify")
    with run.timing("restore", megabytes, "MB"):
        Server(run.folder / f"restored-{run.scale}").run("restore", backup)


def _print_formats(rows: list[Row]) -> None:
    """Seconds to export and to import each large input, as the table that the manual shows."""
    by_name = {row.name: row for row in rows}
    heads = [f"{shape.small * SCALES[-1]:,} {shape.unit}" for shape in SHAPES.values()]
    print(f"\n| Format | {' | '.join(heads)} | Most growth |\n|---|{'--:|' * (len(heads) + 1)}")
    for format in FORMATS:
        cells, growths = [], []
        for shape in SHAPES:
            names = [formats.task_name(verb, format, shape) for verb in ("export", "import")]
            both = [by_name[name] for name in names if name in by_name]
            cells.append("; ".join(f"{row.times[1]:.2f}" for row in both))
            growths += [row.growth for row in both]
        print(f"| `{format}` | {' | '.join(cells)} | {max(growths):.2f} |")
