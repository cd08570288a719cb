"""Markup, a formula, quotes and a path in every name, label, comment and answer stay text."""

import csv
import io
import zipfile
from email.message import Message
from xml.etree import ElementTree

from django.db.models import CharField, TextField, Value
from django.db.models.functions import Cast, Concat, Right

from annotator_app.core.formats.registry import FORMATS
from annotator_app.models.jobs import Job
from benchmarks.routes import routes
from tests.support.everything import everything, tables
from tests.support.factories import api_for
from tests.support.tour import content_of, paths_of, secrets_in, values_in

LABEL = "=1+1\"'></script></textarea><i id=boom>&amp;"
TEXT = f"{LABEL}/../..\\$^$\r\nBoom: 1"
TYPED = {
    *("name", "username", "author_name", "filename", "title", "label", "part", "text"),
    *("object_text", "action_text", "consent", "instructions", "debrief", "description"),
    *("reason", "note", "message", "error", "problem", "paused_because"),
    *("worker_id", "assignment_id"),
}


def spoil(project, owner):
    taxonomy = project.taxonomy.to_json()
    renames = {"renamed_actors": {"dog": LABEL}, "renamed_actions": {"running": LABEL + "!"}}
    for kind, (old, new) in {"actor": ("dog", LABEL), "action": ("running", LABEL + "!")}.items():
        taxonomy[f"{kind}s"] = [new if name == old else name for name in taxonomy[f"{kind}s"]]
        taxonomy["pairs"] = [p | {kind: new} if p[kind] == old else p for p in taxonomy["pairs"]]
    answer = api_for(owner).put(f"/api/v1/projects/{project.pk}/taxonomy/", taxonomy | renames)
    assert answer.status_code == 200, answer.content
    for table in tables():
        for field in table._meta.fields:
            is_typed = field.name in TYPED and isinstance(field, CharField | TextField)
            if is_typed and (room := (field.max_length or 999) - len(TEXT)) > 0:
                text = Concat(Value(TEXT), Right(Cast("pk", CharField()), room))
                table._base_manager.update(**{field.name: text})


def faults_in_file(name, content):
    """Gives "" for each place where the text was found, and was still text."""
    if name.endswith(".zip"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        for member in archive.namelist():
            if {"..", ""} & set(member.split("/")) or set(member) & set('\\<>"\r\n'):
                yield f"file name {member!r}"
            yield from faults_in_file(member, archive.read(member))
    elif name.endswith(".csv"):
        for row in csv.reader(io.StringIO(content.decode(), newline="")):
            yield from (f"formula in {name}" * (cell[0] == "=") for cell in row if "=1+1" in cell)
    elif name.endswith((".xml", ".svg")) and b"=1+1" in content:
        yield f"markup in {name}" * (ElementTree.fromstring(content).find(".//{*}i") is not None)


def test_users_text_stays_text(transactional_db, owner, request):
    project = everything()
    spoil(project, owner)
    Job.objects.filter(ended_at=None).delete()  # Its provider and its webhook's receiver are gone.
    values = values_in(project) | secrets_in(project)
    reads = [route for route in routes() if "get" in route.methods]
    paths = {path for route in reads for path in paths_of(route, values, project)}
    paths |= {f"/api/v1/projects/{project.pk}/export/{name}/" for name in FORMATS}
    pages = sorted(path for path in paths if not path.startswith("/api/"))

    api, found = api_for(owner), []
    for path in paths.difference(pages):
        response = api.get(path)
        assert not any("\n" in value for value in response.headers.values()), path
        header = Message()
        header["Content-Disposition"] = response.get("Content-Disposition", "")
        if name := header.get_filename():
            assert not set(name) & set('/\\"\r\n'), path
            found += [
                fault and (path, fault) for fault in faults_in_file(name, content_of(response))
            ]
    assert set(found) == {""}

    page, showing = request.getfixturevalue("page"), 0  # Its workers start only now.
    for path in pages:
        if "<html" in page.request.get(path).body().decode(errors="replace"):
            page.goto(path, wait_until="networkidle")
            assert page.locator("#boom").count() == 0, path
            showing += LABEL in page.locator("body").text_content()
    assert showing > 25
