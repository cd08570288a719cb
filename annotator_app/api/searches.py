"""Searches and fixed lists."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotator_app.api.base import ApiView
from annotator_app.api.search_shapes import (
    NewListSerializer,
    NewSearchSerializer,
    SearchSerializer,
    TreeSerializer,
)
from annotator_app.core.errors import InputError
from annotator_app.models.projects import Role
from annotator_app.models.searches import Search
from annotator_app.models.studies import Study
from annotator_app.selectors.nodes import tree_nodes
from annotator_app.selectors.studies import searches_in, with_totals
from annotator_app.services.studies import searches as service
from annotator_app.services.studies.clip_lists import create_list_of_videos


def search_answer(search: Search, status: int = 200) -> Response:
    return Response(
        SearchSerializer(with_totals(Search.objects.all()).get(pk=search.pk)).data, status
    )


class SearchList(ApiView):
    @extend_schema(responses=SearchSerializer(many=True))
    def get(self, request: Request, study_id: int) -> Response:
        """The study's searches, confirmations, probes and lists."""
        return self.page(searches_in(self.find(Study, study_id)), SearchSerializer)

    @extend_schema(request=NewSearchSerializer, responses={201: SearchSerializer})
    def post(self, request: Request, study_id: int) -> Response:
        """Search for a minimal video, from a square of 2 to 5 frames."""
        study = self.find(Study, study_id, Role.REVIEWER)
        data = self.parse(NewSearchSerializer)
        video = study.project.videos.filter(pk=data.pop("video")).first()
        if not video:
            raise InputError("This project has no such video.")
        return search_answer(service.create_search(study=study, video=video, **data), 201)


class NewList(ApiView):
    @extend_schema(request=NewListSerializer, responses={201: SearchSerializer})
    def post(self, request: Request, study_id: int) -> Response:
        """Put each of these clips to a panel of its own."""
        study = self.find(Study, study_id, Role.REVIEWER)
        return search_answer(
            create_list_of_videos(study=study, **self.parse(NewListSerializer)), 201
        )


class SearchDetail(ApiView):
    serializer_class = SearchSerializer

    def get(self, request: Request, search_id: int) -> Response:
        """A search's settings, status and totals."""
        return search_answer(self.find(Search, search_id))

    def delete(self, request: Request, search_id: int) -> Response:
        """Delete a search that nobody has seen."""
        service.delete_search(search=self.find(Search, search_id, Role.REVIEWER))
        return Response(status=204)


class SearchTree(ApiView):
    serializer_class = TreeSerializer

    def get(self, request: Request, search_id: int) -> Response:
        """Every node with its counts and rate."""
        search = self.find(Search, search_id)
        return Response({"search": search_answer(search).data, "nodes": tree_nodes(search)})


class SearchPause(ApiView):
    @extend_schema(request=None, responses=SearchSerializer)
    def post(self, request: Request, search_id: int) -> Response:
        """Deal no more of its stimuli."""
        search = self.find(Search, search_id, Role.REVIEWER)
        service.pause_search(search=search)
        return search_answer(search)


class SearchResume(ApiView):
    @extend_schema(request=None, responses=SearchSerializer)
    def post(self, request: Request, search_id: int) -> Response:
        """Deal its stimuli again."""
        search = self.find(Search, search_id, Role.REVIEWER)
        service.resume_search(search=search)
        return search_answer(search)


urlpatterns = [
    path("studies/<int:study_id>/searches/", SearchList.as_view()),
    path("studies/<int:study_id>/lists/", NewList.as_view()),
    path("searches/<int:search_id>/", SearchDetail.as_view(), name="search"),
    path("searches/<int:search_id>/tree/", SearchTree.as_view(), name="tree"),
    path("searches/<int:search_id>/pause/", SearchPause.as_view()),
    path("searches/<int:search_id>/resume/", SearchResume.as_view()),
]
