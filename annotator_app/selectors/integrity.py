"""Whether the stored files and the rows agree with each other. Each problem is a sentence."""

import hashlib
import zlib
from collections.abc import Callable, Iterator
from zipfile import BadZipFile, ZipFile

from django.db import IntegrityError, connection
from django.db.models import Count, F, OuterRef, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce

from annotator_app import storage
from annotator_app.core.errors import UserError
from annotator_app.core.labels.checks import check_labelling
from annotator_app.models.annotations import Annotation
from annotator_app.models.baselines import RunVideo
from annotator_app.models.imports import Import
from annotator_app.models.ledger import LedgerEntry
from annotator_app.models.projects import Project, Role
from annotator_app.models.recruiting import Campaign
from annotator_app.models.searches import Node, Search
from annotator_app.models.video_files import Upload
from annotator_app.models.videos import Video, VideoStatus
from annotator_app.models.visits import Exposure, Response
from annotator_app.selectors.annotations import labellings
from annotator_app.selectors.baselines import recorded_name
from annotator_app.selectors.frames import index_name, original_name


def needed_files() -> dict[str, str]:
    """Each file that a row cannot do without, and what needs it."""
    needed = {}
    videos = Video.with_binned.exclude(status=VideoStatus.FAILED)
    for pk, name, sha256, status in videos.values_list("pk", "name", "sha256", "status"):
        needed[original_name(sha256)] = f"video {pk} (“{name}”)"
        if status == VideoStatus.READY:
            needed[index_name(sha256)] = f"video {pk} (“{name}”)"
    for upload in Upload.objects.filter(video=None):
        chunks = (f"{upload.folder}/{number}" for number in range(upload.chunks_received))
        needed |= dict.fromkeys(chunks, f"upload {upload.pk}")
    for pk, name in Import.objects.exclude(upload="").values_list("pk", "upload"):
        needed[name] = f"import {pk}"
    labelled = RunVideo.objects.filter(annotation_version__gt=0).select_related("run")
    for row in labelled.only("video", "run__project", "run__created_at").iterator():
        needed[recorded_name(row.run, row.video_id)] = row.run.name
    return needed


def file_problem(name: str) -> str:
    """An original is named by its SHA-256. Archives and compressed files carry checksums."""
    try:
        with storage.open_file(name) as file:
            if name.endswith("/original"):
                digest = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
                return "" if name == original_name(digest) else "does not match its hash"
            if name.endswith(".npz") and ZipFile(file).testzip():
                return "is damaged"
            if name.endswith(".zlib"):
                zlib.decompress(file.read())
    except FileNotFoundError:
        return "is missing"
    except (BadZipFile, zlib.error, EOFError):
        return "is damaged"
    return ""


def row_problems(progress: Callable[[float], None] = lambda share: None) -> Iterator[str]:
    try:
        connection.check_constraints()
    except IntegrityError as error:
        yield str(error)
    rules, annotations = list(_rules()), Annotation.with_binned.all()
    for done, (rows, problem) in enumerate(rules):
        progress(done / len(rules) / 4)
        for pk in rows.values_list("pk", flat=True):
            yield f"{rows.model.__name__} {pk} {problem}."
    total = annotations.count()
    for done, (annotation, labelling) in enumerate(labellings(annotations)):
        progress((1 + 3 * done / total) / 4)
        try:
            check_labelling(labelling, annotation.video)
        except UserError as error:
            yield f"Annotation {annotation.pk} does not fit its video: {error}"


def _rules() -> Iterator[tuple[QuerySet, str]]:
    """The rows that break each rule."""
    yield Project.with_binned.exclude(memberships__role=Role.OWNER), "has no owner"

    entries = LedgerEntry.objects.all()
    books = {name: _total(entries, "campaign", Sum(name)) for name in ("reserved", "paid")}
    yield Campaign.objects.exclude(**books), "has totals that differ from its ledger"

    counted = Response.objects.filter(excluded="")
    tallies = {
        name: _total(counted.filter(phrase__verdict=verdict), "node", Count("pk"))
        for name, verdict in {"right": True, "wrong": False, "ungraded": None}.items()
    }
    looking = _total(Exposure.objects.filter(state=Exposure.State.SHOWN), "node", Count("pk"))
    nodes = Node.objects.filter(search__crowd=Search.Crowd.PEOPLE)
    yield nodes.exclude(**tallies), "has counts that differ from its answers"
    taken = F("right") + F("wrong") + F("ungraded") + looking
    yield nodes.exclude(taken=taken), "has places taken by nobody"
    yield Node.objects.filter(clip=None), "has no clip"
    yield Response.objects.exclude(exposure__node=F("node")), "is not about the clip that was shown"


def _total(rows: QuerySet, owner: str, total: Sum | Count) -> Coalesce:
    own = rows.filter(**{owner: OuterRef("pk")}).order_by().values(owner)
    return Coalesce(Subquery(own.annotate(total=total).values("total")), 0)
