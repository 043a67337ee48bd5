"""Whatever points at a page of the manual finds it."""

import re

import pytest
from harness.control_plane import ROOT
from manual import DOCS, links, sections

PAGES = [ROOT / "README.md", ROOT / "deploy/examples/README.md", *sorted(DOCS.rglob("*.md"))]


def resolves(page, link):
    path, _, name = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not name or name in sections(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_each_link_finds_its_file_and_its_heading(page):
    local = [link for link in links(page) if "://" not in link]
    assert [link for link in local if not resolves(page, link)] == []


@pytest.mark.parametrize(
    ("index", "folder"), [("README.md", "docs"), ("docs/development/README.md", "docs/development")]
)
def test_each_page_is_in_its_index(index, folder):
    index = ROOT / index
    listed = {(index.parent / link).resolve() for link in links(index)}
    assert set((ROOT / folder).glob("*.md")) - listed - {index} == set()


def test_the_pages_that_the_code_names_exist():
    named = {
        (str(file.relative_to(ROOT)), link)
        for folder in ("src", "include", "charts", "deploy", "hack", "test/cel", "test/e2e")
        for file in (ROOT / folder).rglob("*")
        if file.is_file() and file.suffix != ".pyc"
        for link in re.findall(r"docs/[\w/-]+\.md(?:#[\w-]+)?", file.read_text(errors="replace"))
    }
    assert named
    assert {(file, link) for file, link in named if not resolves(ROOT / "README.md", link)} == set()
