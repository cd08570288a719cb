"""Pages. Each module that declares `urlpatterns` is served."""
