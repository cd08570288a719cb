"""What reads or changes a whole project."""

import orjson

from annotator_app.models.ledger import LedgerEntry
from annotator_app.models.projects import Project
from benchmarks.features.bench import Bench
from benchmarks.scale.data import SIZES


def measure(bench: Bench) -> None:
    projects = {videos: Project.objects.get(name=name) for name, (videos, _) in SIZES.items()}
    ids = {p: list(p.videos.values_list("pk", flat=True)) for p in projects.values()}
    api = {project: f"projects/{project.pk}" for project in ids}

    def rename(project: Project) -> None:
        """The commonest actor, and an action that five actors share."""
        text = project.taxonomy_json.replace('"adult"', '"person"').replace("walking", "strolling")
        names = {"renamed_actors": {"adult": "person"}, "renamed_actions": {"walking": "strolling"}}
        bench.call("PUT", f"{api[project]}/taxonomy/", orjson.loads(text) | names)

    def assign(project: Project) -> None:
        team = [f"{project.name}-{number}" for number in range(10)]
        body = {"usernames": team, "videos": ids[project], "copies": 3}
        bench.call("POST", f"{api[project]}/assignments/", body)

    def make_batch(project: Project) -> None:
        body = {"name": "All", "videos": ids[project], "without_gold": True}
        bench.call("POST", f"{api[project]}/batches/", body)

    def start_purge(project: Project) -> int:
        return int(bench.call("DELETE", f"bin/{api[project]}/")["id"])

    reads = {
        "dataset statistics, REST": lambda p: bench.call("GET", f"{api[p]}/statistics/"),
        "dataset statistics, page": lambda p: bench.open(f"/{api[p]}/dataset/"),
        "dataset figure, PDF": lambda p: bench.call("GET", f"{api[p]}/statistics/pairs.pdf"),
        "review queue, page": lambda p: bench.open(f"/{api[p]}/review/"),
    }
    for name, task in reads.items():
        bench.time_read(name, "videos", projects, task)

    writes = {
        "split afresh": lambda p: bench.call("POST", f"{api[p]}/split/", {"afresh": True}),
        "assign each video to three people": assign,
        "make a crowd batch": make_batch,
        "rename two labels": rename,
    }
    with bench.beside_an_annotator():
        for name, task in writes.items():
            bench.time(name, "videos", projects, task)

    for project in projects.values():
        project.studies.update(status="closed")
        bench.call("DELETE", f"{api[project]}/")
    LedgerEntry.objects.all().delete()  # A project with payments cannot be deleted for good.
    with bench.beside_an_annotator():
        bench.cancel("deleting a project", start_purge(projects[max(projects)]))
        name = "delete for good, with its answers (job)"
        bench.time(name, "videos", projects, lambda p: bench.follow(start_purge(p)), at_most=None)
