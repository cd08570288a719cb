"""Stop recruiting for every study. People at work may finish, and are paid."""

from typing import Any

from django.core.management.base import CommandError

from annotator_app.models.recruiting import Campaign
from annotator_app.models.studies import Study
from annotator_app.services.crowds.steering import steer
from annotator_app.services.crowds.stopping import stop_now
from server.management.base import PraxinoCommand


class Command(PraxinoCommand):
    help = __doc__

    def handle(self, *args: Any, **options: Any) -> None:
        stopped, problems = stop_now(Study.objects.all())
        for campaign in Campaign.objects.filter(study__in=stopped, due_at__isnull=False):
            steer(campaign.pk)
        for study in stopped:
            self.stdout.write(f"Stopped: {study.name}")
        if problems:
            advice = "Run this again, or close them on the provider's site."
            raise CommandError("\n".join(["These may still be open.", *problems, advice]))
        if Campaign.objects.filter(reserved__gt=0).exists():
            self.stdout.write("Keep Praxino running, so that those at work can finish and be paid.")
        elif not stopped:
            self.stdout.write("Nothing was recruiting.")
