from annotator_app.models.webhooks import Webhook
from annotator_app.services.webhook_sending import send_owed
from worker_tasks.runner import RunningJob


def send(job: RunningJob, *, webhook_id: int) -> None:
    if webhook := Webhook.objects.filter(pk=webhook_id).first():
        send_owed(webhook=webhook)
