"""Run a model on a study's minimal videos, beside people's rates."""

from pathlib import Path
from typing import Any

import orjson
from django.core.management.base import CommandError, CommandParser

from annotator_app.api.model_runs import ModelRunOptionsSerializer, ModelRunSerializer
from annotator_app.core.formats.archives import Entry, zip_chunks
from annotator_app.core.formats.sources import open_source
from annotator_app.core.nets import catalogue
from annotator_app.core.nets.outside import clip_files
from annotator_app.core.nets.wording import conclusions
from annotator_app.models.comparisons import ModelRun
from annotator_app.models.projects import Project
from annotator_app.selectors.model_material import studies_with_families
from annotator_app.services.compare.model_runs import material_of, start_model_run, upload_scores
from server.management.base import PraxinoCommand


class Command(PraxinoCommand):
    help = __doc__

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("project", metavar="PROJECT")
        add("model", metavar="MODEL", help=f"one of {', '.join(catalogue.catalogue())}")
        add("--study", help="its name; by default the newest with minimal videos")
        add("--name", help="the model's name on the dashboard")
        add("--action", help="the action of test 2; by default the study's commonest")
        add("--negatives", type=int, help="how many to cut, up to 10000; 0 leaves out test 2")
        add("--positives", type=Path, help="a folder or zip of more positives, as GIFs")
        add("--supplied", type=Path, help="a folder or zip of negatives to test on, as GIFs")
        add("--classes", type=Path, help="a file with one class name on each line")
        add("--top-k", type=int)
        add("--seed", type=int)
        add("--no-searches", dest="searches", action="store_false")
        add("--clips", type=Path, metavar="ZIP", help="also save the run's clips")
        add("--scores", type=Path, metavar="CSV", help="finish the newest run that waits for them")
        add("--json", action="store_true", help="print every figure")

    def handle(self, *args: Any, **options: Any) -> None:
        project = self.project(options["project"])
        try:
            run = (self.upload if options["scores"] else self.start)(project, options)
            assert run.job
            self.finish(run.job, run.title)
            run.refresh_from_db()
            if options["clips"]:
                with options["clips"].open("wb") as out:
                    out.writelines(zip_chunks(clip_files(material_of(run))))
        except (OSError, UnicodeDecodeError) as error:
            raise CommandError(str(error)) from error
        if options["json"]:
            self.stdout.write(orjson.dumps(ModelRunSerializer(run).data).decode())
        elif run.result is None:
            self.stdout.write("The clips are cut. Score them, then run this again with --scores.")
        else:
            self.stdout.write("\n".join(conclusions(run.result).values()))

    def start(self, project: Project, options: dict[str, Any]) -> ModelRun:
        studies = studies_with_families(project)
        study = (
            studies.filter(name__iexact=options["study"]) if options["study"] else studies
        ).first()
        if study is None:
            raise CommandError("The project has no such study with searches or published families.")
        if options["classes"]:
            options["classes"] = options["classes"].read_text("utf-8-sig")
        given = ModelRunOptionsSerializer(data={k: v for k, v in options.items() if v is not None})
        if not given.is_valid():
            raise CommandError(" ".join(f"--{k}: {v[0]}" for k, v in given.errors.items()))
        uploads = {k: _zipped(options[k]) for k in ("positives", "supplied") if options[k]}
        return start_model_run(
            study=study, user=self.owner, uploads=uploads, **given.validated_data
        )

    def upload(self, project: Project, options: dict[str, Any]) -> ModelRun:
        waiting = project.modelruns.filter(model=catalogue.UPLOADED, result__isnull=True)
        if not (run := waiting.order_by("pk").last()):
            raise CommandError("No run is waiting for scores. Start one with --clips.")
        path = options["scores"]
        upload_scores(run=run, user=self.owner, data=path.read_bytes(), filename=path.name)
        return run


def _zipped(path: Path) -> bytes:
    with open_source([path]) as source:
        return b"".join(zip_chunks(Entry(str(file), file.read()) for file in source.ending(".gif")))
