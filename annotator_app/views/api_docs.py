"""The OpenAPI schema, and a page that shows it with no network."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path


def page(request: HttpRequest) -> HttpResponse:
    return render(request, "api_docs.html")


urlpatterns = [path("api/docs/", page, name="api-docs")]
