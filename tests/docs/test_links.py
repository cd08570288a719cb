"""The docs point only at what exists."""

import re
from pathlib import Path

import pytest

from server.cli import usage

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), flags=re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(link, page):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_resolves(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page))
    assert [link for link in links if not resolves(link, page)] == []


def test_the_code_that_is_credited_to_the_papers_exists():
    paths = re.findall(r"`(\w+/[\w/.]*)`", prose(ROOT / "docs/papers.md"))
    places = ROOT / "annotator_app", ROOT
    assert len(paths) > 20
    assert [path for path in paths if not any((place / path).exists() for place in places)] == []


def test_every_command_is_listed():
    listed = prose(ROOT / "docs/api.md").partition("## The command line")[2]
    commands = re.findall(r"^  (\S+)", usage(), flags=re.M)
    assert commands
    assert [name for name in commands if not re.search(f"`{name}[ `]", listed)] == []
