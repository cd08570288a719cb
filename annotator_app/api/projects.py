"""Projects."""

import django_filters
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app.api.base import ApiView
from annotator_app.api.taxonomy import TaxonomySerializer
from annotator_app.core.taxonomy import A2D, Taxonomy
from annotator_app.models.projects import Project, Role
from annotator_app.selectors.access import projects_of
from annotator_app.services.workspace.bin import move_to_bin
from annotator_app.services.workspace.projects import create_project, rename_project


class ProjectSerializer(serializers.ModelSerializer[Project]):
    role = serializers.CharField(source="my_role", read_only=True)

    class Meta:
        model = Project
        fields = ["id", "name", "role", "generated", "created_at"]
        read_only_fields = ["generated"]


class NewProjectSerializer(serializers.Serializer[Project]):
    name = serializers.CharField(max_length=200)
    taxonomy = TaxonomySerializer(required=False, help_text="A2D's, if not given.")


class ProjectFilter(django_filters.FilterSet):
    search = django_filters.CharFilter("name", "icontains")


class ProjectList(ApiView):
    queryset = Project.objects.none()
    filterset_class = ProjectFilter

    @extend_schema(responses=ProjectSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The projects that you are a member of, newest first."""
        return self.page(projects_of(self.user), ProjectSerializer)

    @extend_schema(request=NewProjectSerializer, responses={201: ProjectSerializer})
    def post(self, request: Request) -> Response:
        """Make a project, with you as its owner."""
        data = self.parse(NewProjectSerializer)
        taxonomy = Taxonomy.from_json(data["taxonomy"]) if "taxonomy" in data else A2D
        project = create_project(name=data["name"], user=self.user, taxonomy=taxonomy)
        return Response(ProjectSerializer(self.find(Project, project.pk)).data, status=201)


class ProjectDetail(ApiView):
    serializer_class = ProjectSerializer

    def get(self, request: Request, project_id: int) -> Response:
        """One of your projects."""
        return Response(ProjectSerializer(self.find(Project, project_id)).data)

    def patch(self, request: Request, project_id: int) -> Response:
        """Rename the project."""
        project = self.find(Project, project_id, Role.OWNER)
        rename_project(project=project, name=self.parse(ProjectSerializer)["name"])
        return Response(ProjectSerializer(project).data)

    def delete(self, request: Request, project_id: int) -> Response:
        """Move the project to the bin."""
        move_to_bin(row=self.find(Project, project_id, Role.OWNER))
        return Response(status=204)


urlpatterns = [
    path("projects/", ProjectList.as_view(), name="projects"),
    path("projects/<int:project_id>/", ProjectDetail.as_view(), name="project"),
]
