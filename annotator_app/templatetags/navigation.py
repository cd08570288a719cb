from django import template
from django.urls import reverse

from annotator_app.models.projects import Project

register = template.Library()

TABS = {
    "project": "Videos",
    "review-queue": "Review",
    "dataset": "Dataset",
    "transfer": "Import and export",
    "studies": "Studies",
    "baselines": "Baselines",
    "compare": "Models and people",
    "jobs": "Jobs",
    "settings": "Settings",
}


@register.simple_tag
def project_tabs(project: Project) -> list[tuple[str, str, str]]:
    """Each tab's view name, label and address."""
    return [(name, label, reverse(name, args=[project.pk])) for name, label in TABS.items()]
