"""A project's actors, actions and valid pairs."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app.api.base import ApiView
from annotator_app.core.taxonomy import MAX_NAME, MAX_PAIRS, Taxonomy
from annotator_app.models.projects import Project, Role
from annotator_app.services.workspace.taxonomy import change_taxonomy


def _name() -> serializers.CharField:
    return serializers.CharField(max_length=MAX_NAME)


class PairSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(min_value=1, required=False)
    actor = _name()
    action = _name()
    rgb = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=255),
        min_length=3,
        max_length=3,
        required=False,
    )


class TaxonomySerializer(serializers.Serializer[Any]):
    actors = serializers.ListField(child=_name(), max_length=MAX_PAIRS)
    actions = serializers.ListField(child=_name(), max_length=MAX_PAIRS)
    pairs = PairSerializer(many=True)


class TaxonomyChangeSerializer(TaxonomySerializer):
    renamed_actors = serializers.DictField(child=_name(), default=dict, help_text="Old name: new.")
    renamed_actions = serializers.DictField(child=_name(), default=dict, help_text="Old name: new.")


class ProjectTaxonomy(ApiView):
    serializer_class = TaxonomySerializer

    def get(self, request: Request, project_id: int) -> Response:
        """The project's actors, actions and valid pairs."""
        return Response(self.find(Project, project_id).taxonomy.to_json())

    @extend_schema(request=TaxonomyChangeSerializer)
    def put(self, request: Request, project_id: int) -> Response:
        """Replace the taxonomy. Labels follow a renaming; one that finished work uses cannot go."""
        project = self.find(Project, project_id, Role.OWNER)
        data = self.parse(TaxonomyChangeSerializer)
        change_taxonomy(
            project=project,
            taxonomy=Taxonomy.from_json(data),
            renamed_actors=data["renamed_actors"],
            renamed_actions=data["renamed_actions"],
        )
        return Response(project.taxonomy.to_json())


urlpatterns = [
    path("projects/<int:project_id>/taxonomy/", ProjectTaxonomy.as_view(), name="taxonomy")
]
