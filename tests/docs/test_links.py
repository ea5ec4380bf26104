"""The links between the project's pages, as GitHub follows them. No web address is fetched."""

import re
from collections import Counter
from functools import cache
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest
from helpers import ROOT
from markdown_it import MarkdownIt

MANUAL = sorted(ROOT.glob("docs/**/*.md"))
PAGES = sorted({*ROOT.glob("*.md"), *ROOT.glob("[!.]*/README.md"), *MANUAL})
MARKDOWN = MarkdownIt().enable("table")


@cache
def tokens_in(page):
    return MARKDOWN.parse(page.read_text("utf-8"))


@cache
def anchors_in(page):
    """The anchors that GitHub gives to a page's headings. It numbers those that are repeated."""
    tokens, seen, anchors = tokens_in(page), Counter(), set()
    for opening, heading in pairwise(tokens):
        if opening.type == "heading_open":
            title = "".join(part.content for part in heading.children)
            anchor = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            anchors.add(f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor)
            seen[anchor] += 1
    return anchors


def links_in(page):
    """Yield each link or image within the project: as written, its file, and its anchor."""
    for part in (part for token in tokens_in(page) for part in token.children or ()):
        address = unquote(part.attrs.get("href") or part.attrs.get("src") or "")
        if address and not (link := urlsplit(address)).scheme:
            yield address, (page.parent / link.path).resolve() if link.path else page, link.fragment


def broken_links(page):
    return [
        address
        for address, file, anchor in links_in(page)
        if not file.exists() or (anchor and anchor not in anchors_in(file))
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_leads_to_a_file_and_a_heading(page):
    assert broken_links(page) == []


def test_broken_links_are_found(tmp_path):
    (tmp_path / "other.md").write_text("# Guo's `world`, 2\n# Twice\n# Twice\n```\n# Code\n```\n")
    good = ["other.md", "other.md#guos-world-2", "other.md#twice-1", "#here"]
    bad = ["none.md", "other.md#twice-2", "other.md#code", "#twice"]
    links = " ".join(f"[a\nlink]({address})" for address in good + bad)
    (page := tmp_path / "page.md").write_text(f"# Here\n{links} ![a figure](none.png)\n")
    assert broken_links(page) == [*bad, "none.png"]


def test_the_contents_list_every_page_of_the_manual():
    contents = ROOT / "docs/README.md"
    listed = {file for _, file, _ in links_in(contents)}
    assert {page.resolve() for page in MANUAL if page != contents} - listed == set()


def test_the_readmes_scores_are_those_of_the_results():
    readme, results = (
        (ROOT / name).read_text("utf-8") for name in ("README.md", "docs/results.md")
    )
    rows = re.findall(r"(?m)^\| \[?(`\w+`).*?\| ([\d./]+) \| ([\d./]*)", readme)
    assert len(rows) == 4
    for system, *scores in rows:
        assert re.search(r"[^`]*".join(map(re.escape, [system, *scores])), results), system
