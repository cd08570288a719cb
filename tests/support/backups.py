"""Reading backups, and the data folders that are kept from each version."""

import json
import zipfile

from tests.support.servers import ROOT

KEPT = sorted((ROOT / "tests/data").glob("folder-*.zip"))


def unpack(kept, home):
    with zipfile.ZipFile(kept) as archive:
        archive.extractall(home)


def manifest_of(backup):
    return json.loads(zipfile.Path(backup, "manifest.json").read_text())


def rows_in(backup):
    """Each table's rows as dictionaries, by the model's name in lower case."""
    with zipfile.ZipFile(backup) as archive:
        return {
            name.removeprefix("annotator_app_"): [
                dict(zip(table["columns"], json.loads(line), strict=True))
                for line in archive.open(f"tables/{name}.jsonl")
            ]
            for name, table in manifest_of(backup)["tables"].items()
        }
