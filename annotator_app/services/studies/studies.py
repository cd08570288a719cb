"""Starting and stopping studies."""

from typing import Any

from annotator_app.core.errors import ConflictError
from annotator_app.models.projects import Project
from annotator_app.models.searches import Search
from annotator_app.models.studies import Study


def create_study(*, project: Project, name: str, **settings: Any) -> Study:
    return Study.objects.create(project=project, name=name, **settings)


def update_study(*, study: Study, **settings: Any) -> None:
    for name, value in settings.items():
        setattr(study, name, value)
    study.save(update_fields=list(settings))


def set_study_status(*, study: Study, status: str) -> None:
    """Only a live study deals stimuli. Whoever has one on screen may still answer it."""
    if status == Study.Status.LIVE and study.kind == Study.Kind.RECOGNITION:
        for_people = study.searches.filter(crowd=Search.Crowd.PEOPLE)
        if not for_people.exclude(status=Search.Status.FAILED).exists():
            raise ConflictError("Add a search or a list of clips before opening the study.")
    update_study(study=study, status=status)
