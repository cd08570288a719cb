from django.apps import AppConfig


class ServerConfig(AppConfig):
    name = "server"

    def ready(self) -> None:
        from annotator_app.services.jobs import job_waiting
        from worker_tasks.waking import on_job_waiting

        job_waiting.connect(on_job_waiting)
