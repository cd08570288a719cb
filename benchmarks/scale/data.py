"""The benchmark's two projects: `python -m benchmarks.scale.data` writes them to PRAXINO_HOME."""

import django

SIZES = {"large": (38_000, 50), "small": (380, 1)}  # Videos, and searches of each action type.


def fill(name: str, videos: int, searches_per_type: int) -> None:
    from django.db import transaction

    from annotator_app.services.workspace.accounts import ensure_owner
    from benchmarks.scale.project import make_project
    from benchmarks.scale.study import make_batch, make_study

    with transaction.atomic():
        project = make_project(name, ensure_owner(), videos)
        make_study(project, searches_per_type)
        make_batch(project)


if __name__ == "__main__":
    django.setup()
    from server.prepare import prepare

    prepare()
    for project_name, size in SIZES.items():
        fill(project_name, *size)
