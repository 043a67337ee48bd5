"""Reads the manual's pages: their sections, code blocks, tables and links."""

import re

from harness.control_plane import ROOT

DOCS = ROOT / "docs"
FENCE = re.compile(r"^```(\w*)\n(.*?)^```\n", re.M | re.S)


def anchor(heading):
    """The name that GitHub gives a heading."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def sections(page):
    """Each heading's anchor, with the text from there to the next heading."""
    found, name, fenced = {}, "", False
    for line in page.read_text().splitlines(keepends=True):
        fenced ^= line.startswith("```")
        if not fenced and (heading := re.match(r"#+ (.*)", line)):
            name = anchor(heading[1])
        found[name] = found.get(name, "") + line
    return found


def blocks(text, language):
    return [body for kind, body in FENCE.findall(text) if kind == language]


def tables(text):
    """Each is a list of rows without the header, and a row is a list of cells."""
    return [
        [[cell.strip() for cell in line[1:-1].split("|")] for line in table.splitlines()[2:]]
        for table in re.findall(r"(?:^\|.*\|\n)+", text, re.M)
    ]


def names(text):
    """What is written as code."""
    return re.findall(r"`([^`]+)`", text)


def links(page):
    prose = FENCE.sub("", page.read_text())
    return re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose))
