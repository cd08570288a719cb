"""The REST API. Each module that declares `urlpatterns` is served under /api/v1/."""
